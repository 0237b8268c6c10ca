"""Counting what rows of ids hold, such as the segments of posts."""

import numpy as np

from burstline.arrays import Array
from burstline.compiled import kernel


def renumber(ids: Array) -> tuple[Array, Array]:
    """Number ids from 0 as they appear, keeping -1: each one's number, and each number's first position."""
    numbers, first = np.empty(len(ids), np.int32), np.empty(len(ids) + 1, np.int32)
    count = _renumber(ids, np.zeros(ids.max(initial=0) + 1, np.int32), numbers, first)
    return numbers, first[:count]


def count_holders(offsets: Array, ids: Array, size: int, groups: Array | None = None) -> Array:
    """For each id below `size`: how many rows hold it or, given each row's group, how many groups do."""
    rows = np.arange(len(offsets) - 1) if groups is None else np.argsort(groups)
    tally = np.zeros((size, 2), np.int32)
    _count_holders(offsets, ids, rows, (rows if groups is None else groups).astype(np.int32), tally)
    return tally[:, 0]


@kernel
def _renumber(ids: Array, seen: Array, numbers: Array, first: Array) -> int:
    count = 0
    for i in range(len(ids)):
        if ids[i] < 0:
            numbers[i] = -1
            continue
        new = seen[ids[i]] == 0
        first[count] = i
        count += new
        seen[ids[i]] += new * count
        numbers[i] = seen[ids[i]] - 1
    return count


@kernel
def _count_holders(offsets: Array, ids: Array, rows: Array, groups: Array, tally: Array) -> None:
    """The rows of a group come together, so an id need only remember the last group that held it."""
    for row in rows:
        for i in range(offsets[row], offsets[row + 1]):
            if ids[i] >= 0:
                tally[ids[i], 0] += tally[ids[i], 1] != groups[row] + 1
                tally[ids[i], 1] = groups[row] + 1
