"""Threads: a post joins that of its nearest neighbour if they are close, and otherwise founds one.

A thread may go on for ever, so it is counted in spells. A spell begins with a post that finds its thread
without one, and ends after a set time or MEMORY posts of the stream. Both bear their first post's number.
"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.first_story.neighbours import CLOSE, MEMORY
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

_THREADS = 4 * MEMORY


class Threads(NamedTuple):
    of_slot: Array  # the thread of each remembered post
    spells: Array  # by a thread's low bits: its latest spell
    starts: Array  # by slot: when the post was written
    sizes: Array  # by slot: the posts in the spell that it began

    @classmethod
    def new(cls) -> "Threads":
        return cls(*(np.zeros(size, np.int64) for size in (MEMORY, _THREADS, MEMORY, MEMORY)))


class Links(NamedTuple):
    """Where each post went."""

    threads: Array
    spells: Array
    starts: Array  # of its spell
    sizes: Array  # of its spell, with the post itself


def link(neighbours: Array, cosines: Array, times: Array, first: int, span: int, known: Threads) -> Links:
    """Thread the posts numbered from `first`, in spells no longer than `span`."""
    out = Links(*np.empty((4, len(times)), np.int64))
    _link(neighbours, cosines, times, first, span, known, out)
    return out


@kernel
def _link(
    neighbours: Array, cosines: Array, times: Array, first: int, span: int, known: Threads, out: Links
) -> None:
    for post in range(len(times)):
        number = first + post
        thread = known.of_slot[neighbours[post]] if cosines[post] > CLOSE else number
        slot = number % MEMORY
        known.of_slot[slot], known.starts[slot], known.sizes[slot] = thread, times[post], 0
        spell = known.spells[thread % _THREADS]
        slot = spell % MEMORY
        if (
            number - spell >= MEMORY
            or known.of_slot[slot] != thread
            or times[post] - known.starts[slot] > span
        ):
            spell, slot = number, number % MEMORY
            known.spells[thread % _THREADS] = spell
        known.sizes[slot] += 1
        out.threads[post], out.spells[post] = thread, spell
        out.starts[post], out.sizes[post] = known.starts[slot], known.sizes[slot]
