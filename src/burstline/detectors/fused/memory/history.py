"""How many posts held each term, hour by hour over the last eight days, in a fixed amount of memory.

Counts live in a count-min sketch, so they can be too high but never too low. A row holds the running
totals as an hour began; the count over any run of hours is the difference of two rows. Hours without a
post have no row, so a gap in the collection costs no history.
"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.tuning import DAY, HISTORY_CELLS, HISTORY_HOURS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner


class History(NamedTuple):
    totals: Array  # by row and cell; they wrap round, which differences do not notice
    running: Array  # by cell, up to the latest post
    hours: Array  # by row: hours since the stream began
    posts: Array  # by row: the posts before it
    newest: Array  # one number: rows are counted from 0 for ever, and wrap round in the arrays
    seen: Array  # one number: the posts counted

    @staticmethod
    def new() -> "History":
        return History(
            np.zeros((HISTORY_HOURS, HISTORY_CELLS), np.uint32),
            np.zeros(HISTORY_CELLS, np.uint32),
            np.zeros(HISTORY_HOURS, np.int64),
            np.zeros(HISTORY_HOURS, np.int64),
            np.zeros(1, np.int64),
            np.zeros(1, np.int64),
        )

    def begin(self, hour: int) -> None:
        """Start a row, unless this hour has one."""
        if hour > self.hours[self.newest[0] % HISTORY_HOURS]:
            self.newest[0] += 1
            row = self.newest[0] % HISTORY_HOURS
            self.totals[row], self.hours[row], self.posts[row] = self.running, hour, self.seen[0]

    def known_posts(self) -> int:
        """The posts before this hour."""
        return posts_before(self, self.newest[0])

    def posts_an_hour(self) -> float:
        """Over the last day of hours that had posts."""
        hours = min(int(self.newest[0]), DAY)
        return volume(self, self.newest[0] - hours, self.newest[0]) / max(hours, 1)


@inner
def cells(term: np.uint32) -> tuple[np.uint64, np.uint64]:
    """A term's two cells. They are neighbours, so that reading both costs one trip to memory."""
    first = np.uint64(term & (HISTORY_CELLS - 1))
    return first, first ^ np.uint64(1 + (term >> 24) % 15)


@inner
def count_post(history: History, terms: Array) -> None:
    """Add a post."""
    for term in terms:
        for cell in cells(term):
            history.running[cell] += 1
    history.seen[0] += 1


@inner
def hour_of(history: History, row: int) -> int:
    return int(history.hours[row % HISTORY_HOURS])


@inner
def posts_before(history: History, row: int) -> int:
    return int(history.posts[row % HISTORY_HOURS])


@inner
def oldest(history: History) -> int:
    return max(0, int(history.newest[0]) - HISTORY_HOURS + 1)


@inner
def between(earlier: Array, later: Array, term: np.uint32) -> float:
    """The posts that held a term between two sets of totals."""
    one, other = cells(term)
    return float(min(np.uint32(later[one] - earlier[one]), np.uint32(later[other] - earlier[other])))


@inner
def uses(history: History, term: np.uint32, first: int, stop: int) -> float:
    return between(history.totals[first % HISTORY_HOURS], history.totals[stop % HISTORY_HOURS], term)


@inner
def volume(history: History, first: int, stop: int) -> float:
    return float(posts_before(history, stop) - posts_before(history, first))


@inner
def row_from(history: History, hour: int) -> int:
    """The first row of this hour or a later one."""
    low, high = oldest(history), int(history.newest[0])
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if hour_of(history, middle) < hour else (low, middle)
    return low
