"""Looking a word up in its post's language. A language is loaded when a post first needs it."""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline import progress
from burstline.arrays import Array
from burstline.cache import cached_arrays
from burstline.compiled import inner
from burstline.hashing import empty_index, find, find_all, index_of
from burstline.text.frequencies import known_languages, listed_words, token_frequencies
from burstline.text.tokens import tokenise

# Stop words are simply the commonest ones: public lists hold "world" and "fire".
GLUE_FREQUENCY = 2e-3  # about 60 words of a language: of, with, would
WEAK_FREQUENCY = 8e-4  # about 70 more: new, first, day
UNLISTED_FREQUENCY = 5e-8

_SIZE = 150_000  # words of a language
_STEM_LETTERS = 6
_HALF = np.uint64(32)

_ENTRY = np.dtype([("frequency", np.float32), ("stem", np.uint32)])


class Lexicon(NamedTuple):
    """Each array has a row for each language."""

    loaded: Array
    indexes: Array
    entries: Array


_loading = threading.Lock()


@cache
def _lexicon() -> Lexicon:
    count = len(known_languages())  # rows take no memory until they are written
    return Lexicon(
        np.zeros(count, np.bool_),
        np.zeros((count, len(empty_index(_SIZE))), np.uint64),
        np.zeros((count, _SIZE), _ENTRY),
    )


def lexicon_for(languages: Array) -> Lexicon:
    with _loading:
        lexicon = _lexicon()
        for language in np.flatnonzero(np.bincount(languages)):
            if not lexicon.loaded[language]:
                lexicon.indexes[language], lexicon.entries[language] = _load(known_languages()[language])
                lexicon.loaded[language] = True
    return lexicon


def _load(language: str) -> list[Array]:
    def build() -> list[Array]:
        progress.report("Preparing word lists (first run only)")
        words, shares = listed_words(language, 2 * UNLISTED_FREQUENCY)
        keys, frequencies = token_frequencies(words, shares)
        commonest = np.argsort(-frequencies, kind="stable")[:_SIZE]
        index, entries = index_of(keys[commonest], room=_SIZE), np.zeros(_SIZE, _ENTRY)
        entries["frequency"][: len(commonest)] = frequencies[commonest]
        entries["stem"][: len(commonest)] = keys[commonest] >> _HALF
        whole, stems = _stems(words)
        rows = find_all(index, whole)
        entries["stem"][rows[rows >= 0]] = stems[rows >= 0] >> _HALF
        return [index, entries]

    return cached_arrays(f"lexicon-{language}", build)


def _stems(words: pl.Series) -> tuple[Array, Array]:
    """The keys of words, and of their stems. Cutting words short suits most languages about equally."""
    words = words.filter(words.str.contains(r"^[\p{L}\p{M}]{4,}$"))
    whole, cut = tokenise(words), tokenise(words.str.strip_suffix("s").str.head(_STEM_LETTERS))
    single = (np.diff(whole.offsets) == 1) & (np.diff(cut.offsets) == 1)
    return whole.keys[whole.offsets[:-1][single]], cut.keys[cut.offsets[:-1][single]]


@inner
def look_up(lexicon: Lexicon, language: int, key: np.uint64) -> tuple[np.float32, np.uint32]:
    """The share of the language's running words that are this word, and a short key for its stem."""
    row = find(lexicon.indexes[language], key)
    if row < 0:
        return np.float32(UNLISTED_FREQUENCY), np.uint32(key >> _HALF)
    entry = lexicon.entries[language, row]
    return entry["frequency"], entry["stem"]


@inner
def frequency(lexicon: Lexicon, language: int, key: np.uint64) -> np.float32:
    return look_up(lexicon, language, key)[0]
