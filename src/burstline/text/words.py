"""The words of posts, as every method sees them: hashtags split, grammar dropped, frequencies attached."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, joined_offsets
from burstline.kernels.compiled import inner, kernel, signed, unsigned
from burstline.kernels.hashing import expect
from burstline.posts import FEW
from burstline.text.characters import DIGIT, Alphabet, alphabet
from burstline.text.hashtags import Splitter, key_of, split
from burstline.text.languages import chosen_language, infer, new_history
from burstline.text.lexicon import GLUE_FREQUENCY, WEAK_FREQUENCY, Lexicon, frequency, lexicon_for
from burstline.text.stems import Uses, stems_of
from burstline.text.tokens import (
    GLUE,
    HASHTAG,
    LINK,
    MENTION,
    NUMBER,
    STARTS,
    UNLISTED,
    WEAK,
    Tokens,
    tokenise,
)

NOT_CONTENT = WEAK | MENTION | LINK
_AT_ONCE = 8192  # posts, whose tokens stay in the processor's cache
_QUOTES = (ord("'"), "’".encode()[-1])  # the last byte of an apostrophe


class Words(NamedTuple):
    offsets: Array  # post i has the words offsets[i]:offsets[i + 1]
    keys: Array
    flags: Array  # those of tokens
    frequencies: Array  # in the language at large
    stems: Array  # short keys, shared by a word and its inflections; kept only if asked for
    spans: Array  # the bytes of each word, as (start, end); kept only for spelling
    languages: Array  # by post
    reposts: Array  # by post


class _Word(NamedTuple):
    key: np.uint64
    flags: int
    start: int
    end: int


class WordReader:
    """Reads the batches of one stream in order, learning its language as it goes."""

    def __init__(self, lang: str | None = None, *, stems: bool = True) -> None:
        self._stems = stems
        self._language = None if lang is None else chosen_language(lang)
        self.history = new_history()

    def read(self, texts: pl.Series, tags: pl.Series | None = None) -> Words:
        parts = []
        for first in range(0, max(len(texts), 1), _AT_ONCE):
            tokens = tokenise(texts.slice(first, _AT_ONCE))
            languages = self._languages(tokens, None if tags is None else tags.slice(first, _AT_ONCE))
            parts.append(words_of(tokens, languages, stems=self._stems))
        if len(parts) == 1 and len(texts) < FEW:  # joining also frees the room to spare
            return parts[0]
        offsets, *columns = zip(*parts, strict=True)
        return Words(joined_offsets(offsets), *map(np.concatenate, columns))

    def _languages(self, tokens: Tokens, tags: pl.Series | None) -> Array:
        if self._language is None:
            return infer(tokens, tags, self.history)
        return np.full(len(tokens.reposts), self._language, np.int8)


def words_of(tokens: Tokens, languages: Array, spans: bool = False, stems: bool = False) -> Words:
    tagged = np.flatnonzero(tokens.flags & HASHTAG != 0)
    room = len(tokens.keys) + int((tokens.ends[tagged] - tokens.starts[tagged]).sum()) + 1
    offsets = np.zeros(len(languages) + 1, np.int64)
    columns = [np.empty(room, kind) for kind in (np.uint64, np.uint8, np.float32)]
    columns.append(np.empty(0, np.uint32))
    columns.append(np.empty((room if spans or stems else 0, 2), np.uint32))
    out = Words._make([offsets, *columns, languages, tokens.reposts])
    _look_up(tokens, alphabet(), lexicon_for(languages), _turkish(), Splitter.new(), out)
    words = Words._make([offsets, *(column[: offsets[-1]] for column in columns), languages, tokens.reposts])
    if not stems:
        return words
    uses = Uses(tokens.text, offsets, words.keys, words.flags, words.spans, languages)
    return words._replace(stems=stems_of(uses), spans=words.spans if spans else words.spans[:0].copy())


@cache
def _turkish() -> int:
    return chosen_language("tr")


@kernel
def _look_up(
    tokens: Tokens, letters: Alphabet, lexicon: Lexicon, turkish: int, space: Splitter, out: Words
) -> None:
    count = 0
    for post in range(len(out.languages)):
        language, opening = out.languages[post], 0
        for i in range(unsigned(tokens.offsets[post]), unsigned(tokens.offsets[post + 1])):
            expect(lexicon.indexes[language], tokens.keys, i)
            token = _Word(
                tokens.keys[i],
                signed(tokens.flags[i]),
                signed(tokens.starts[i]),
                signed(tokens.ends[i]),
            )
            if language == turkish and _is_suffix(tokens, signed(i)):
                continue
            length = 0
            if token.flags & HASHTAG:
                length = split(tokens.text, token.start, token.end, letters, lexicon, language, space)
            if not length:
                count, opening = _add(token, opening, tokens.text, lexicon, language, count, out)
            first = 0
            while first < length:
                part = _part(space, first, token.flags, letters)
                count, opening = _add(part, opening, tokens.text, lexicon, language, count, out)
                first = space.ends[first]
        out.offsets[post + 1] = count


@inner
def _is_suffix(tokens: Tokens, i: int) -> bool:
    """Whether only an apostrophe parts this token from the one before, as in İzmir'deki."""
    if tokens.flags[i] & STARTS:
        return False
    gap, last = tokens.starts[i] - tokens.ends[i - 1], tokens.text[tokens.starts[i] - 1]
    return bool((gap == 1 and last == _QUOTES[0]) or (gap == 3 and last == _QUOTES[1]))


@inner
def _part(space: Splitter, first: int, flags: int, letters: Alphabet) -> _Word:
    """The word that starts at this character of a split hashtag."""
    last, flags = space.ends[first], HASHTAG | (flags & STARTS if first == 0 else 0)
    if letters.classes[space.codes[first]] == DIGIT:
        flags |= NUMBER | WEAK
    elif last == first + 1:
        flags |= GLUE
    return _Word(key_of(space, first, last, letters), flags, space.starts[first], space.starts[last])


@inner
def _add(
    word: _Word, opening: int, text: Array, lexicon: Lexicon, language: int, count: int, out: Words
) -> tuple[int, int]:
    """Keep a word unless it is glue, which hands any break on. Return the new count and that break."""
    flags, size, row = word.flags | opening, word.end - word.start, unsigned(count)
    share = frequency(lexicon, language, word.key)
    if flags & NUMBER:  # wordfreq pools numbers; each digit makes one about ten times as rare
        share = np.float32(5e-4 if size == 1 else 5e-5 if size == 2 else 5e-6)
    elif flags & UNLISTED:  # short words are the common ones: each letter, of three bytes, halves the guess
        share = np.float32(2 * WEAK_FREQUENCY / (1 << min(size // 3, 10)))
    out.keys[row], out.frequencies[row], out.flags[row] = (
        word.key,
        share,
        flags | WEAK * (share >= WEAK_FREQUENCY),
    )
    if len(out.spans):
        out.spans[row, 0], out.spans[row, 1] = word.start, word.end
    kept = int((share < GLUE_FREQUENCY) & (flags & GLUE == 0))
    return count + kept, flags & STARTS * (1 - kept)
