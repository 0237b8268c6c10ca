"""The stems of words, as keys. Each distinct word is stemmed once, and then remembered in a fixed table.

A stem depends only on the word's key and language, so it does not matter which spelling came first, nor
what the table has forgotten. Its key is the one that it would have as a word, in any language.
"""

import threading
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, kernel, prefetch, signed, unsigned
from burstline.kernels.hashing import SEED, expect, find, number, seal
from burstline.text.accents import ENDING
from burstline.text.characters import DIGIT, Alphabet, add_letter, alphabet, read
from burstline.text.frequencies import known_languages
from burstline.text.lexicon import Lexicon, lexicon_for, usual_endings
from burstline.text.stemmers import is_stemmed, stemmer_for
from burstline.text.tokens import LINK, MENTION, NUMBER

_SLOTS = 2**19  # words remembered, at 16 bytes each
_AHEAD = 16  # how many words ahead the loop asks for memory
_LONGEST = 64  # letters; anything longer stays whole
_HALF = np.uint64(32)
_PER_LANGUAGE = np.uint64(2**32 + 1)  # moves both halves of a key, since an index compares only the high one


class Uses(NamedTuple):
    """The words to stem. The fields are those of `Words`, and `spans` are bytes of `text`."""

    text: Array
    offsets: Array
    keys: Array
    flags: Array
    spans: Array
    languages: Array


_stemming = threading.Lock()


@cache
def _memory() -> Array:
    """Rows of (a word's key moved by its language, its stem). A new word takes the place of an old one."""
    return aligned_zeros((_SLOTS, 2), np.uint64)


@cache
def _stemmed_languages() -> Array:
    return np.array([is_stemmed(language) for language in known_languages()])


def stems_of(uses: Uses) -> Array:
    stems = np.empty(len(uses.keys), np.uint32)
    missed, languages = np.empty(len(stems), np.int64), np.empty(len(stems), np.uint8)
    with _stemming:
        memory = _memory()
        if count := _recall(uses, _stemmed_languages(), memory, stems, missed, languages):
            order = np.argsort(languages[:count], kind="stable")
            missed, languages = missed[order], languages[order]
            names = uses.keys[missed] + languages.astype(np.uint64) * _PER_LANGUAGE
            rows, first = number(names)
            found = _stem(uses, missed[first], languages[first]) >> _HALF
            memory[names[first] % np.uint64(len(memory))] = np.column_stack([names[first], found])
            stems[missed] = found[rows]
    return stems


def _stem(uses: Uses, positions: Array, languages: Array) -> Array:
    """The keys of the stems of these words, which are in order of language."""
    codes, listed = np.empty(len(positions) * (_LONGEST + 4), np.uint32), np.empty(len(positions), np.bool_)
    starts = np.zeros(len(positions) + 1, np.int64)
    keys, spans = uses.keys[positions], uses.spans.take(positions, axis=0)
    _spell_all(uses.text, keys, spans, languages, alphabet(), lexicon_for(languages), listed, starts, codes)
    stems: list[str] = []
    for language, count in zip(known_languages(), np.bincount(languages).tolist(), strict=False):
        if count:
            first, stop = len(stems), len(stems) + count
            text = codes[starts[first] : starts[stop] - 1].tobytes().decode("utf-32-le")
            words = unicodedata.normalize("NFC", text).split("\0")
            stems += stemmer_for(language)(_with_accents(words, listed[first:stop], language))
    _hash_stems(np.frombuffer("\0".join(stems).encode("utf-32-le"), np.uint32), alphabet(), keys)
    return keys


def _with_accents(words: list[str], listed: Array, language: str) -> list[str]:
    """Give each unlisted word the accents that its ending usually has."""
    endings = usual_endings(language)
    for i in np.flatnonzero(~listed).tolist():
        if ending := endings.get(words[i][-ENDING:]):
            words[i] = words[i][:-ENDING] + ending
    return words


@kernel
def _recall(uses: Uses, stemmed: Array, memory: Array, stems: Array, missed: Array, languages: Array) -> int:
    """Fill in the stems that are known. List the other words' positions and languages, and count them."""
    count, mask, last = 0, np.uint64(len(memory) - 1), len(stems) - 1
    for post in range(len(uses.languages)):
        language = np.uint64(uses.languages[post])
        shift, whole = language * _PER_LANGUAGE, not stemmed[language]
        for i in range(unsigned(uses.offsets[post]), unsigned(uses.offsets[post + 1])):
            soon = uses.keys[unsigned(min(signed(i) + _AHEAD, last))] + shift
            prefetch(memory, (soon & mask) * np.uint64(2))
            name = uses.keys[i] + shift
            if (uses.flags[i] & (NUMBER | MENTION | LINK) != 0) | whole:
                stems[i] = uses.keys[i] >> _HALF
            elif memory[name & mask, 0] == name:
                stems[i] = memory[name & mask, 1]
            else:
                missed[count], languages[count] = i, language
                count += 1
    return count


@kernel
def _spell_all(
    written: Array,
    keys: Array,
    spans: Array,
    languages: Array,
    letters: Alphabet,
    lexicon: Lexicon,
    listed: Array,
    starts: Array,
    codes: Array,
) -> None:
    """Write each word and a zero: as its list spells it, or else folded."""
    size = 0
    for i in range(len(keys)):
        language, key, span = languages[i], keys[i], spans[i]
        expect(lexicon.indexes[language], keys, i)
        row = find(lexicon.indexes[language], key)
        listed[i] = row >= 0
        offsets = lexicon.spelling_offsets[language]
        accented = bool(row >= 0 and offsets[row] < offsets[row + 1])
        text = lexicon.spellings if accented else written
        at, stop = (offsets[row], offsets[row + 1]) if accented else (span[0], span[1])
        size = _spell(key, text, signed(at), signed(stop), accented, letters, size, codes)
        codes[size] = 0
        starts[i + 1] = size = size + 1


@inner
def _spell(
    key: np.uint64,
    text: Array,
    at: int,
    stop: int,
    accented: bool,
    letters: Alphabet,
    size: int,
    codes: Array,
) -> int:
    """Add the letters that make up this key, so no 's, and return the new size.

    Nothing is added for what is not a plain word, such as 7.1km or a word in Chinese.
    """
    state, end = SEED, size
    while at < stop and end - size < _LONGEST:
        code, at = read(text, at, letters)
        if letters.classes[code] <= DIGIT:
            for i in range(1 if accented else 3):  # a character folds to three letters at most
                codes[end] = code if accented else letters.folded[code, i]
                end += codes[end] != 0
            state = add_letter(state, code, letters)
            if seal(state) == key:
                return end
    return size


@kernel
def _hash_stems(codes: Array, letters: Alphabet, keys: Array) -> None:
    """Replace each word's key with its stem's, unless that is empty. Zeros part the stems."""
    state, word = SEED, 0
    for code in codes:
        if code:
            state = add_letter(state, code, letters)
            keys[word] = seal(state)
        else:
            state, word = SEED, word + 1
