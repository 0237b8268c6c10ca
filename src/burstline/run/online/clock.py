"""The stream's clock, which neither a late post nor a wrong timestamp can move."""

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.posts import DAY, MINUTE

LATENESS = 15 * MINUTE  # a post that is further behind the clock is left out
LEAP = MINUTE  # a post that is further ahead waits for those after it to agree
WITNESSES = 2
NEVER = -(2**62)
_STRAY = 20 * 365 * DAY  # a first post that is so long before the second has a placeholder for a date


def stamp(times: Array, clock: int, ended: bool) -> Array:
    """The time at which each post counts, or NEVER. It stops short at a post that still needs witnesses.

    Times that are in order stay as they are, and how a stream is cut into calls changes nothing.
    """
    stamps = np.full(len(times), NEVER)
    return stamps[: _stamp(times, clock, ended, stamps)]


@kernel
def _stamp(times: Array, clock: int, ended: bool, stamps: Array) -> int:
    for post in range(len(times)):
        time = times[post]
        if time < clock - LATENESS:
            continue
        if time > clock + LEAP:
            heard, earliest = 0, -NEVER
            for later in times[post + 1 :]:
                if later >= clock - LATENESS:
                    heard, earliest = heard + 1, min(earliest, later)
                    if heard == WITNESSES:
                        break
            if heard < WITNESSES and not ended:
                return post
            if clock == NEVER and heard and earliest > time + _STRAY:
                continue
            if earliest < time - LEAP:
                time = earliest
        stamps[post] = clock = max(clock, time)
    return len(times)
