"""How often the stream uses each term, lately and in the long run, and how fast its posts come.

All counts fade. Rather than shrink every count at each post, a new use adds a little more than the one
before. Terms share the cells of a count-min sketch, so a count can be too high but never too low.
"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.tuning import DAY, KEPT_POSTS, KEPT_TERMS, RECENT_POSTS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, prefetch

LONG, RECENT = 0, 1

_LARGEST_STEP = 1e12
_SMOOTHING = 0.5  # hours
_MINUTE = 1 / 60

CLOCK = np.dtype(
    [
        (name, np.float64)
        for name in (
            *("long_step", "long_posts", "recent_step", "recent_posts", "recent_hours"),
            *("now", "day_posts", "day_hours"),
            *("exposure", "unspent", "share", "sharers", "tied"),
        )
    ]
)


class Rates(NamedTuple):
    cells: Array  # a long count and a recent one in each
    clock: Array  # one record

    @staticmethod
    def new() -> "Rates":
        clock = np.zeros(1, CLOCK)
        clock["long_step"] = clock["recent_step"] = 1
        return Rates(aligned_zeros((KEPT_TERMS, 2), np.float32), clock)


@inner
def _cells(term: np.uint32) -> tuple[np.uint64, np.uint64]:
    """A term's two cells. They are neighbours, so that reading both costs one trip to memory."""
    first = np.uint64(term & (KEPT_TERMS - 1))
    return first, first ^ np.uint64(1 + (term >> 24) % 7)


@inner
def expect_rate(rates: Rates, term: np.uint32) -> None:
    prefetch(rates.cells, 2 * (term & (KEPT_TERMS - 1)))


@inner
def uses(rates: Rates, term: np.uint32) -> tuple[float, float]:
    """The posts that held a term: in the long run, and recently."""
    (one, other), clock = _cells(term), rates.clock[0]
    long = min(rates.cells[one, LONG], rates.cells[other, LONG]) * (1 / clock["long_step"])
    return long, min(rates.cells[one, RECENT], rates.cells[other, RECENT]) * (1 / clock["recent_step"])


@inner
def count_use(rates: Rates, term: np.uint32) -> None:
    for cell in _cells(term):
        rates.cells[cell, LONG] += np.float32(rates.clock[0]["long_step"])
        rates.cells[cell, RECENT] += np.float32(rates.clock[0]["recent_step"])


@inner
def recent_hours(rates: Rates) -> float:
    """The time over which the recent uses came. Posts with the same timestamp are not infinitely quick."""
    return float(rates.clock[0]["recent_hours"] + _MINUTE)


@inner
def posts_a_day(rates: Rates) -> float:
    return float(DAY * rates.clock[0]["day_posts"] / (rates.clock[0]["day_hours"] + _MINUTE))


@inner
def count_post(rates: Rates, number: int, now: float) -> None:
    """Move on to the next post. In a young stream, "recently" is the last eighth of it."""
    clock = rates.clock[0]
    gap, clock["now"] = now - clock["now"], now
    long, recent = 1 - 1 / KEPT_POSTS, 1 - 1 / min(RECENT_POSTS, number / 8 + 10)
    clock["long_step"], clock["long_posts"] = clock["long_step"] / long, clock["long_posts"] * long + 1
    clock["recent_step"] /= recent
    clock["recent_posts"] = clock["recent_posts"] * recent + 1
    clock["recent_hours"] = clock["recent_hours"] * recent + gap
    if clock["recent_step"] > _LARGEST_STEP:
        for cell in range(KEPT_TERMS):  # what has all but faded is cleared, as tiny floats are slow
            for kind, step in ((LONG, clock["long_step"]), (RECENT, clock["recent_step"])):
                count = rates.cells[cell, kind] / step
                rates.cells[cell, kind] = count * (count > 1e-6)
        clock["long_step"] = clock["recent_step"] = 1

    # Exposure is the posts that the stream would have had at its pace of the last half hour. It follows the
    # clock over minutes, and the count of posts over hours. Posts with one timestamp share what the last
    # gap brought, as if there were as many of them as of the timestamp before. Any more add 1 at most.
    if gap > 0:
        spent, kept = -clock["unspent"] * np.expm1(-gap / _SMOOTHING), np.exp(-gap / DAY)
        clock["unspent"] -= spent
        clock["sharers"], clock["tied"] = max(clock["tied"], 1), 0
        clock["share"] = spent / clock["sharers"]
        clock["day_posts"] *= kept
        clock["day_hours"] = clock["day_hours"] * kept + DAY * (1 - kept)
    clock["exposure"] += clock["share"] if clock["tied"] < clock["sharers"] else min(clock["share"], 1.0)
    clock["unspent"] += 1
    clock["tied"] += 1
    clock["day_posts"] += 1
