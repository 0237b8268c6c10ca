"""The words of posts, as every method sees them: hashtags split, grammar dropped, frequencies attached."""

from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.arrays import Array
from burstline.compiled import kernel
from burstline.text.characters import DIGIT, Alphabet, alphabet
from burstline.text.hashtags import Splitter, key_of, split
from burstline.text.languages import chosen_language, infer, new_history
from burstline.text.lexicon import GLUE_FREQUENCY, WEAK_FREQUENCY, Lexicon, frequency, lexicon_for
from burstline.text.stems import stem_key
from burstline.text.tokens import GLUE, HASHTAG, LINK, MENTION, NUMBER, STARTS, WEAK, Tokens, tokenise

NOT_CONTENT = WEAK | MENTION | LINK
_LETTER_PAIR = 5e-4  # no list covers pairs of letters, but an alphabet has so few that none is rare


class Words(NamedTuple):
    offsets: Array  # post i has the words offsets[i]:offsets[i + 1]
    keys: Array
    flags: Array  # those of tokens
    frequencies: Array  # in the language at large
    stems: Array  # short keys, shared by a word and its inflections; kept only if asked for
    spans: Array  # the bytes of each word, as (start, end); kept only for spelling
    languages: Array  # by post
    reposts: Array  # by post


class WordReader:
    """Reads the batches of one stream in order, learning its language as it goes."""

    def __init__(self, lang: str | None = None, *, stems: bool = True) -> None:
        self._stems = stems
        self._language = None if lang is None else chosen_language(lang)
        self.history = new_history()

    def read(self, texts: pl.Series, tags: pl.Series | None = None) -> Words:
        tokens = tokenise(texts)
        return words_of(tokens, self.languages(tokens, tags), stems=self._stems)

    def languages(self, tokens: Tokens, tags: pl.Series | None = None) -> Array:
        if self._language is None:
            return infer(tokens, tags, self.history)
        return np.full(len(tokens.reposts), self._language, np.int8)


def words_of(tokens: Tokens, languages: Array, spans: bool = False, stems: bool = False) -> Words:
    tagged = np.flatnonzero(tokens.flags & HASHTAG)
    room = len(tokens.keys) + int((tokens.ends[tagged] - tokens.starts[tagged]).sum()) + 1
    offsets = np.zeros(len(languages) + 1, np.int64)
    columns = [np.empty(room, kind) for kind in (np.uint64, np.uint8, np.float32)]
    columns.append(np.empty(room if stems else 0, np.uint32))
    columns.append(np.empty((room if spans else 0, 2), np.uint32))
    out = Words._make([offsets, *columns, languages, tokens.reposts])
    _look_up(tokens, alphabet(), lexicon_for(languages), Splitter.new(), out)
    return Words._make([offsets, *(column[: offsets[-1]] for column in columns), languages, tokens.reposts])


@kernel
def _look_up(tokens: Tokens, letters: Alphabet, lexicon: Lexicon, space: Splitter, out: Words) -> None:
    count = 0
    for post in range(len(out.languages)):
        language, opening = out.languages[post], 0
        for i in range(tokens.offsets[post], tokens.offsets[post + 1]):
            flags, key = int(np.int64(tokens.flags[i])), tokens.keys[i]
            start, end = int(np.int64(tokens.starts[i])), int(np.int64(tokens.ends[i]))
            length = (
                split(tokens.text, start, end, letters, lexicon, language, space) if flags & HASHTAG else 0
            )
            first = 0
            while True:  # once for a word, and once for each part of a hashtag
                own, last = flags | opening, 0
                if length:
                    last = space.ends[first]
                    own = HASHTAG | opening | (flags & STARTS if first == 0 else 0)
                    if letters.classes[space.codes[first]] == DIGIT:
                        own |= NUMBER | WEAK
                    elif last == first + 1:
                        own |= GLUE
                    key, start, end = (
                        key_of(space, first, last, letters),
                        space.starts[first],
                        space.starts[last],
                    )
                share = frequency(lexicon, language, key)
                if own & NUMBER:  # wordfreq pools numbers; each digit makes one about ten times as rare
                    share = np.float32(5e-4 if end - start == 1 else 5e-5 if end - start == 2 else 5e-6)
                elif end - start == 6 and 0xE0 <= tokens.text[start] <= 0xE1:  # Thai and its kin
                    share = max(share, np.float32(_LETTER_PAIR))
                kept = bool((share < GLUE_FREQUENCY) & (own & GLUE == 0))
                out.keys[count], out.frequencies[count] = key, share
                if len(out.stems):
                    whole = own & (NUMBER | MENTION | LINK)
                    stem = key if whole else stem_key(key, tokens.text, start, end, letters)
                    out.stems[count] = stem >> np.uint64(32)
                out.flags[count] = own | WEAK * (share >= WEAK_FREQUENCY)
                if len(out.spans):
                    out.spans[count, 0], out.spans[count, 1] = start, end
                count, opening = count + kept, own & STARTS * (1 - kept)  # glue hands its break on
                if last == length:
                    break
                first = last
        out.offsets[post + 1] = count
