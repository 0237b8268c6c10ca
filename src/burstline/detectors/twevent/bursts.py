"""Which segments burst in a window (section 3.2, equations 5 to 8)."""

import math
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel, unsigned
from burstline.kernels.hashing import number
from burstline.kernels.tally import Rows, Tally, count_holders


class Usage(NamedTuple):
    """What a window is compared with: the whole input for a file, the past for a live stream."""

    holders: Array  # by segment id: the posts that hold it
    posts: float
    priors: Array  # by segment id: its Pr(s) in the language at large
    length: float  # of the average post, in words


class EventSegments(NamedTuple):
    """The top K segments of a window, numbered from 0."""

    ids: Array  # by number
    examples: Array  # by number: the first post that holds it
    held: Rows  # the numbers of each post's, once each


def event_segments(segments: Tally, authors: Array, usage: Usage) -> EventSegments:
    """Definition 2."""
    posts, (local, ids, firsts, frequency) = len(authors), segments
    users = count_holders(local, len(firsts), number(authors)[0])
    shared = np.flatnonzero(users > 1)  # one user's segment weighs log 1
    general = -np.expm1(-usage.priors[ids[shared]].astype(np.float64) * usage.length)
    rate = expected_rate(usage.holders[ids[shared]], usage.posts, general, posts)
    weight = bursty_probability(frequency[shared], posts, rate) * np.log(users[shared])
    ranked = np.argsort(-weight, kind="stable")[: math.isqrt(posts)]
    top = shared[ranked[weight[ranked] > 0]]
    numbers = np.full(len(firsts), -1, np.int32)
    numbers[top] = np.arange(len(top))
    held = Rows(np.zeros_like(local.offsets), np.empty(frequency[top].sum() + 1, np.int32))
    _holdings(local, numbers, np.full(len(top) + 1, -1, np.int32), held)
    examples = np.searchsorted(local.offsets, firsts[top], side="right") - 1
    return EventSegments(ids[top], examples, Rows(held.offsets, held.ids[:-1]))


@kernel
def _holdings(segments: Rows, numbers: Array, last_post: Array, out: Rows) -> None:
    count = unsigned(0)
    for post in range(len(segments.offsets) - 1):
        for segment in segments.ids[segments.offsets[post] : segments.offsets[post + 1]]:
            out.ids[count] = own = numbers[np.uint32(segment)]
            count += unsigned((own >= 0) & (last_post[own] != post))
            last_post[own] = post
        out.offsets[post + 1] = count


def expected_rate(holders: Array, counted: float, general: Array, posts: int) -> Array:
    """p_s, from the stream's own rate and that of the language at large.

    The language's weight halves with each window's worth of posts counted. A single day can then burst
    against the language, while over a week a community's everyday jargon does not.
    """
    doubt = 0.5 ** (counted / posts)
    rate: Array = (1 - doubt) * holders.astype(np.float64) / max(counted, 1) + doubt * general
    return np.clip(rate, 1e-12, 1 - 1e-9)


def bursty_probability(frequency: Array, posts: int, rate: Array) -> Array:
    """Equations 6 and 7, with Definition 1: 0 up to the expected count, and 1 from two deviations above."""
    deviations = (frequency - posts * rate) / np.sqrt(posts * rate * (1 - rate))
    between = 1 / (1 + np.exp(-10 * (np.clip(deviations, 0, 2) - 1)))
    return np.select([deviations <= 0, deviations >= 2], [0, 1], between)
