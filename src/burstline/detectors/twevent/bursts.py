"""Which segments burst in a window (section 3.2, equations 5 to 8)."""

import math
from typing import NamedTuple

import numpy as np

from burstline.arrays import Array
from burstline.detectors.tally import count_holders, renumber
from burstline.detectors.twevent.window import Segmented
from burstline.hashing import number


class Usage(NamedTuple):
    """What a window is compared with: the whole input for a file, the past for a live stream."""

    holders: Array  # by segment id: the posts that hold it
    posts: float


class EventSegments(NamedTuple):
    """The top K segments of a window, numbered from 0, and the posts that hold them."""

    examples: Array  # by number: where the segment first appears, as a position in the window's segments
    numbers: Array  # by position in the window's segments: its number, or -1


def event_segments(window: Segmented, authors: Array, usage: Usage) -> EventSegments:
    """Definition 2."""
    posts = len(authors)
    local, first = renumber(window.segments)
    frequency = count_holders(window.offsets, local, len(first))
    users = count_holders(window.offsets, local, len(first), number(authors)[0])
    shared = np.flatnonzero(users > 1)  # one user's segment weighs log 1
    general = -np.expm1(-window.priors[first[shared]].astype(np.float64) * len(window.words) / posts)
    rate = expected_rate(usage.holders[window.segments[first[shared]]], usage.posts, general, posts)
    weight = bursty_probability(frequency[shared], posts, rate) * np.log(users[shared])
    ranked = np.argsort(-weight, kind="stable")[: math.isqrt(posts)]
    top = shared[ranked[weight[ranked] > 0]]
    numbers = np.full(len(first) + 1, -1, np.int32)
    numbers[top] = np.arange(len(top))
    return EventSegments(first[top], numbers[local])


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
