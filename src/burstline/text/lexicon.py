"""Looking a word up in its post's language. A language is loaded when a post first needs it."""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, aligned_zeros, row_of_items
from burstline.kernels.cache import cached_arrays
from burstline.kernels.compiled import inner
from burstline.kernels.hashing import fill, find, index_shape, number
from burstline.system import progress
from burstline.text.accents import accented_endings, accented_spellings
from burstline.text.frequencies import known_languages, listed_words
from burstline.text.tokens import share_in_runs, tokenise

# Stop words are simply the commonest ones: public lists hold "world" and "fire".
GLUE_FREQUENCY = 2e-3  # about 60 words of a language: of, with, would
WEAK_FREQUENCY = 8e-4  # about 70 more: new, first, day
UNLISTED_FREQUENCY = 5e-8

_WITH_RUNS = ("ja", "ko", "zh")  # other lists have only strays from the scripts without spaces
_SIZE = 150_000  # words of a language
_SPELLING_BYTES = 16 * _SIZE  # for each language, several times what accented words take on average


class Lexicon(NamedTuple):
    """Each array but `spellings` has a row for each language."""

    loaded: Array
    indexes: Array
    frequencies: Array
    spellings: Array  # the UTF-8 of the words that have accents, in the order of loading
    spelling_offsets: Array


_loading = threading.Lock()
_endings: dict[str, dict[str, str]] = {}


@cache
def _lexicon() -> Lexicon:
    count = len(known_languages())  # rows take no memory until they are written
    return Lexicon(
        np.zeros(count, np.bool_),
        aligned_zeros((count, *index_shape(_SIZE)), np.uint32),
        np.zeros((count, _SIZE + 1), np.float32),
        np.zeros(count * _SPELLING_BYTES, np.uint8),
        np.zeros((count, _SIZE + 1), np.uint32),
    )


def lexicon_for(languages: Array) -> Lexicon:
    with _loading:
        lexicon = _lexicon()
        for language in np.flatnonzero(np.bincount(languages)):
            if not lexicon.loaded[language]:
                name = known_languages()[language]
                keys, frequencies, spellings, offsets, endings = _load(name)
                fill(lexicon.indexes[language], keys)
                lexicon.frequencies[language, : len(keys)] = frequencies
                lexicon.frequencies[language, -1] = UNLISTED_FREQUENCY
                used = lexicon.spelling_offsets[lexicon.loaded, -1].max(initial=0)
                lexicon.spellings[used : used + len(spellings)] = spellings
                lexicon.spelling_offsets[language, : len(offsets)] = used + offsets
                lexicon.spelling_offsets[language, -1] = used + offsets[-1]
                _endings[name] = dict(endings.tolist())
                lexicon.loaded[language] = True
    return lexicon


def usual_endings(language: str) -> dict[str, str]:
    """How a loaded language writes the endings that usually have accents, by their folded form."""
    return _endings[language]


def _load(language: str) -> list[Array]:
    def build() -> list[Array]:
        progress.report("Preparing word lists (first run only)")
        keys, frequencies, words = listed_tokens(
            language, 2 * UNLISTED_FREQUENCY, runs=language in _WITH_RUNS
        )
        commonest = np.argsort(-frequencies, kind="stable")[:_SIZE]
        words = words.gather(commonest)
        accents = [*accented_spellings(words), accented_endings(words)]
        return [keys[commonest], frequencies[commonest].astype(np.float32), *accents]

    return cached_arrays(f"lexicon-{language}", build)


def listed_tokens(language: str, least: float, *, runs: bool) -> tuple[Array, Array, pl.Series]:
    """The keys of a language's tokens, their frequencies, and their commonest spellings.

    Spellings of one token are added up. A token that is first listed as part of a word has an empty spelling.
    Entries in scripts without spaces need kernels of their own, so they are read only with `runs`. Those that
    mix scripts are never read, so that the other words are the same either way.
    """
    words, frequencies = listed_words(language, least)
    wanted = np.isin(share_in_runs(words), (0, int(runs)))
    words, frequencies = words.filter(wanted), frequencies[wanted]
    tokens = tokenise(words)
    rows, first = number(tokens.keys)
    entries = row_of_items(tokens.offsets)
    alone = np.diff(tokens.offsets)[entries[first]] == 1
    spellings = words.gather(entries[first]).set(pl.Series(~alone), "")
    return tokens.keys[first], np.bincount(rows, frequencies[entries]), spellings


@inner
def frequency(lexicon: Lexicon, language: int, key: np.uint64) -> np.float32:
    """The share of the language's running words that are this word."""
    return np.float32(lexicon.frequencies[language, find(lexicon.indexes[language], key)])
