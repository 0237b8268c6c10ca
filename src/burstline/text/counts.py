"""Counts of keys that can be taken in parts and added up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.arrays import Array
from burstline.hashing import number


class Counts(NamedTuple):
    keys: Array  # distinct
    counts: Array
    total: float  # of the words or posts that were counted in


def count_repeats(keys: Array, total: int) -> Counts:
    """Count the keys that occur more than once. The others are most of them, and say next to nothing."""
    keys = np.sort(keys)
    repeats = keys[1:][keys[1:] == keys[:-1]]
    first = np.flatnonzero(np.append(True, repeats[1:] != repeats[:-1])[: len(repeats)])
    return Counts(repeats[first], np.diff(first, append=len(repeats)).astype(np.float32) + 1, total)


def add_up(parts: Sequence[Counts]) -> Counts:
    keys = np.concatenate([np.empty(0, np.uint64), *(part.keys for part in parts)])
    counts = np.concatenate([np.empty(0, np.float32), *(part.counts for part in parts)])
    rows, first = number(keys)
    return Counts(keys[first], np.bincount(rows, counts).astype(np.float32), sum(p.total for p in parts))
