"""Counts of keys that can be taken in parts and added up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel, unsigned
from burstline.kernels.hashing import number


class Counts(NamedTuple):
    keys: Array  # distinct
    counts: Array
    total: float  # of the words or posts that were counted in


def count_repeats(kinds: Sequence[Array], total: int) -> Counts:
    """Count the keys that occur more than once. The others are most of them, and say next to nothing.

    No key is in two of the arrays, which are used up.
    """
    found = []
    for keys in kinds:
        keys.sort()
        counts = np.empty(len(keys) // 2 + 1, np.float32)
        repeated = _gather_repeats(keys, counts)
        found.append((keys[:repeated], counts[:repeated]))
    keys, counts = map(np.concatenate, zip(*found, strict=True))
    return Counts(keys, counts, total)


@kernel
def _gather_repeats(keys: Array, counts: Array) -> int:
    found, run = 0, 1
    for i in range(len(keys)):
        ends = i + 1 == len(keys) or keys[i + 1] != keys[i]
        keys[unsigned(found)], counts[unsigned(found)] = keys[i], run
        found += ends & (run > 1)
        run = run * (not ends) + 1
    return found


def add_up(parts: Sequence[Counts]) -> Counts:
    keys = np.concatenate([np.empty(0, np.uint64), *(part.keys for part in parts)])
    counts = np.concatenate([np.empty(0, np.float32), *(part.counts for part in parts)])
    rows, first = number(keys)
    return Counts(keys[first], np.bincount(rows, counts).astype(np.float32), sum(p.total for p in parts))
