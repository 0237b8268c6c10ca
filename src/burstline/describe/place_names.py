"""Finding the gazetteer's names in runs of tokens."""

import threading
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from isal.isal_zlib import crc32

from burstline.describe.gazetteer import CODE, NAMES
from burstline.kernels.arrays import Array, offsets_of
from burstline.kernels.cache import cached_arrays
from burstline.kernels.hashing import find_all, index_of, number, spread
from burstline.text.frequencies import known_languages
from burstline.text.tokens import tokenise

_LONGEST = 5  # tokens
_loading = threading.Lock()


class Names(NamedTuple):
    """A name is a row of `lookup`. So is the beginning of one, which has no senses."""

    lookup: Array
    goes_on: Array  # by row: does a longer name begin so?
    offsets: Array  # name i has the senses offsets[i]:offsets[i + 1], the best known first
    # By sense, as in the gazetteer:
    places: Array
    roles: Array
    fames: Array
    common_in: Array  # a bit for each language


def names() -> Names:
    with _loading:
        return _names()


@cache
def _names() -> Names:
    return Names(*cached_arrays(f"places-{crc32(NAMES.read_bytes()):08x}", _build))


def _build() -> list[Array]:
    senses = pl.read_parquet(NAMES).filter(pl.col("role") != CODE).sort("fame", "place", descending=True)
    tokens = tokenise(senses["name"])
    lengths = np.diff(tokens.offsets)
    keys, beginnings = np.zeros(len(senses), np.uint64), []
    for length in range(_LONGEST):
        rows = np.flatnonzero(lengths > length)
        keys[rows] = _longer(keys[rows], tokens.keys[tokens.offsets[rows] + length])
        beginnings.append(keys[lengths > length + 1])
    kept = np.flatnonzero((lengths > 0) & (lengths <= _LONGEST))
    every = np.concatenate([keys[kept], *beginnings])
    rows, first = number(every)
    goes_on = np.zeros(len(first) + 1, np.bool_)
    goes_on[rows[len(kept) :]] = True
    offsets = offsets_of(np.bincount(rows[: len(kept)], minlength=len(first))).astype(np.int32)
    senses = senses[kept[np.argsort(rows[: len(kept)], kind="stable")]]
    bits = {listed: language_bits(listed) for listed in senses["common_in"].unique()}
    return [
        index_of(every[first]),
        goes_on,
        offsets,
        senses["place"].to_numpy(),
        senses["role"].to_numpy().astype(np.int8),
        senses["fame"].to_numpy().astype(np.int8),
        senses["common_in"].replace_strict(bits, return_dtype=pl.Int64).to_numpy(),
    ]


def language_bits(listed: str) -> int:
    return sum(1 << i for i, language in enumerate(known_languages()) if language in listed.split())


def _longer(runs: Array, keys: Array) -> Array:
    return spread(runs) ^ keys


def find_names(keys: Array, breaks: Array) -> tuple[Array, Array, Array]:
    """The first token, the last token and the row of each name that is not part of a longer one.

    No name reaches back past a token that is marked in `breaks`.
    """
    table, breaks = names(), np.append(breaks, True)
    rows = find_all(table.lookup, keys)
    firsts = np.flatnonzero(rows >= 0)
    lasts, found = firsts.copy(), np.full(len(firsts), -1)
    going, runs, rows = np.arange(len(firsts)), keys[firsts], rows[firsts]
    for more in range(_LONGEST):
        whole = (rows >= 0) & (table.offsets[rows + 1] > table.offsets[rows])
        found[going[whole]], lasts[going[whole]] = rows[whole], firsts[going[whole]] + more
        on = table.goes_on[rows] & ~breaks[firsts[going] + more + 1]
        going = going[on]
        runs = _longer(runs[on], keys[firsts[going] + more + 1])
        rows = find_all(table.lookup, runs)
    firsts, lasts, found = (column[found >= 0] for column in (firsts, lasts, found))
    free = firsts > np.append(-1, np.maximum.accumulate(lasts))[:-1]
    return firsts[free], lasts[free], found[free]
