"""Rows of ids, such as the segments of posts, and counting what they hold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array, joined_offsets
from burstline.kernels.compiled import kernel, prefetch, unsigned

_AHEAD = 32  # ids
_ROWS_AHEAD = 8


class Rows(NamedTuple):
    """For each post, some ids."""

    offsets: Array
    ids: Array

    def part(self, first: int, stop: int) -> "Rows":
        if stop - first == len(self.offsets) - 1:
            return self
        offsets = self.offsets[first : stop + 1]
        return Rows(offsets - offsets[0], self.ids[offsets[0] : offsets[-1]])

    def where(self, wanted: Array) -> "Rows":
        """Only the ids at these places."""
        out = Rows(np.zeros_like(self.offsets), np.empty(np.count_nonzero(wanted) + 1, np.int32))
        _select(self, wanted, out)
        return Rows(out.offsets, out.ids[:-1])


class Tally(NamedTuple):
    """Ids numbered from 0 as they appear."""

    rows: Rows  # with numbers in place of ids
    # By number:
    ids: Array
    firsts: Array  # where it first appears in the rows
    holders: Array  # the rows that hold it


def tally(parts: Sequence[Rows]) -> Tally:
    """Of some runs of rows, put end to end. No id may be negative."""
    offsets = joined_offsets([part.offsets for part in parts])
    size = max(int(part.ids.max(initial=0)) for part in parts) + 1
    numbered = Rows(offsets, np.empty(offsets[-1], np.int32))
    seen, (ids, firsts) = np.zeros(size, np.int32), np.empty((2, min(size, offsets[-1]) + 1), np.int32)
    count = done = 0
    for part in parts:
        count = _renumber(part.ids, done, count, seen, numbered.ids, ids, firsts)
        done += len(part.ids)
    return Tally(numbered, ids[:count], firsts[:count], count_holders(numbered, count))


def count_holders(rows: Rows, size: int, groups: Array | None = None) -> Array:
    """How many rows hold each id or, given each row's group, how many groups do.

    Every id must be in range(size).
    """
    if groups is None:
        order = marks = np.arange(len(rows.offsets) - 1, dtype=np.uint32)
    else:  # sorting is much faster than argsort, so each row is packed beside its group
        pairs = np.sort(groups.astype(np.uint64) << np.uint64(32) | np.arange(len(groups), dtype=np.uint64))
        order, marks = pairs.astype(np.uint32), (pairs >> np.uint64(32)).astype(np.uint32)
    counts = np.zeros((size, 2), np.int32)
    _count_holders(rows, order, marks, counts)
    return counts[:, 0]


@kernel
def _select(rows: Rows, wanted: Array, out: Rows) -> None:
    count = unsigned(0)
    for row in range(len(rows.offsets) - 1):
        for i in range(unsigned(rows.offsets[row]), unsigned(rows.offsets[row + 1])):
            out.ids[count] = rows.ids[i]
            count += unsigned(wanted[i])
        out.offsets[row + 1] = count


@kernel
def _renumber(
    given: Array, done: int, count: int, seen: Array, numbers: Array, ids: Array, firsts: Array
) -> int:
    for i in range(len(given)):
        prefetch(seen, given[unsigned(min(i + _AHEAD, len(given) - 1))])
        own = np.uint32(given[i])
        if not seen[own]:
            ids[count], firsts[count], seen[own] = own, done + i, count + 1
            count += 1
        numbers[unsigned(done + i)] = seen[own] - 1
    return count


@kernel
def _count_holders(rows: Rows, order: Array, groups: Array, counts: Array) -> None:
    """The rows of a group come together, so an id need only remember the last group that held it."""
    for at in range(len(order)):
        prefetch(rows.offsets, order[min(at + 2 * _ROWS_AHEAD, len(order) - 1)])
        prefetch(rows.ids, rows.offsets[order[min(at + _ROWS_AHEAD, len(order) - 1)]])
        row, mark = order[at], groups[at] + 1
        for i in range(unsigned(rows.offsets[row]), unsigned(rows.offsets[row + 1])):
            own = counts[np.uint32(rows.ids[i])]
            own[0] += own[1] != mark
            own[1] = mark
