"""Every page's views over the last hours, held sparsely, with running sums for the spike test.

A page's level in an hour is the log of its share of all views. It is the hour's base level, that of the
smallest count, plus an excess that is zero for most pages. Only the pages with an excess are stored.
"""

from collections import deque
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.kernels.hashing import empty_index, enter_all

# `excess` and `square` are what a page adds to the sums of the base levels and of their squares.
_PAGE = np.dtype([("key", "u8"), ("excess", "f8"), ("square", "f8"), ("seen", "i4")])
_NEVER = -(2**30)
_COPIED = 100_000  # keys at a time


@dataclass
class _Hour:
    start: datetime
    least: int
    base: float
    rows: Array  # ascending
    views: Array

    def views_of(self, rows: Array) -> Array:
        counts = np.full(len(rows), self.least, np.uint32)
        if len(self.rows):
            places = np.searchsorted(self.rows, rows).clip(max=len(self.rows) - 1)
            stored = self.rows[places] == rows
            counts[stored] = self.views[places[stored]]
        return counts


class ViewWindow:
    """Pages are known by row numbers, which hold until the next call of `rows`."""

    def __init__(self) -> None:
        self._hours: deque[_Hour] = deque()
        self._added = 0  # hours, ever
        self._pages = np.zeros(0, _PAGE)
        self._count = 0
        self._index = empty_index(0)

    def __len__(self) -> int:
        return len(self._hours)

    @property
    def nbytes(self) -> int:
        hours = sum(hour.rows.nbytes + hour.views.nbytes for hour in self._hours)
        return int(hours + self._pages.nbytes + self._index.nbytes)

    def rows(self, keys: Array) -> Array:
        """The row of each key. An unknown page gets one, as if absent so far."""
        if self._count + len(keys) > len(self._pages):
            self._make_room(len(keys))
        rows, new = enter_all(self._index, keys, self._count)
        self._count += len(new)
        self._pages["key"][rows] = keys
        return rows

    def add(self, start: datetime, rows: Array, views: Array) -> None:
        """Take in an hour, given as distinct rows in ascending order."""
        least = int(views.min())
        above = views > least
        hour = _Hour(start, least, np.log(least / views.sum()), rows[above], views[above].astype(np.uint32))
        self._hours.append(hour)
        self._tally(hour, 1)
        self._added += 1
        self._pages["seen"][rows] = self._added

    def forget_before(self, start: datetime) -> None:
        while self._hours and self._hours[0].start < start:
            self._tally(self._hours.popleft(), -1)

    def describe(self, rows: Array) -> tuple[Array, Array, Array]:
        """The mean and standard deviation of each page's level, and how many hours ago it was last seen."""
        bases, pages = np.array([hour.base for hour in self._hours]), self._pages.take(rows)
        mean = (bases.sum() + pages["excess"]) / len(bases)
        variance = (bases @ bases + pages["square"] - len(bases) * mean**2) / (len(bases) - 1)
        return mean, np.sqrt(variance.clip(0)), self._added + 1 - pages["seen"]

    def views(self, rows: Array) -> dict[datetime, Array]:
        """These pages' views in each hour. Where a page was absent, that is the hour's smallest count."""
        return {hour.start: hour.views_of(rows) for hour in self._hours}

    def latest_views(self, rows: Array) -> Array:
        return self._hours[-1].views_of(rows)

    def _tally(self, hour: _Hour, sign: int) -> None:
        excess = np.log(hour.views / hour.least)
        self._pages["excess"][hour.rows] += sign * excess
        self._pages["square"][hour.rows] += sign * excess * (excess + 2 * hour.base)

    def _make_room(self, more: int) -> None:
        """Drop the pages that have left the window, and leave space for some hours' newcomers."""
        self._index = empty_index(0)  # freed first, to keep the peak low
        alive = self._pages["seen"] > self._added - len(self._hours)
        if not alive[: self._count].all():
            renumbered = np.cumsum(alive, dtype=np.int32) - 1
            for hour in self._hours:
                hour.rows = renumbered[hour.rows]
        self._count = _close_gaps(self._pages, alive)
        self._pages.resize(self._count + self._count // 8 + more, refcheck=False)
        self._pages[self._count :] = (0, 0, 0, _NEVER)
        self._index = empty_index(len(self._pages))
        for first in range(0, self._count, _COPIED):
            keys = self._pages["key"][first : min(first + _COPIED, self._count)].copy()
            enter_all(self._index, keys, first)


@kernel
def _close_gaps(pages: Array, alive: Array) -> int:
    count = 0
    for row in range(len(pages)):
        if alive[row]:
            pages[count] = pages[row]
            count += 1
    return count
