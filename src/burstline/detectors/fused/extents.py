"""Where a burst begins and ends, and which posts are in it. This is revised as more posts come."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.developments import Surge, Thread
from burstline.detectors.fused.memory.terms import MARKS
from burstline.detectors.fused.tuning import FADED, KEPT_USES, KEY_TERMS, LEAST_AUTHORS, PAST, PRIOR_USES
from burstline.kernels.arrays import Array

_LATER = KEPT_USES // 4  # posts after a burst was found that help to date it
_KEYED = KEPT_USES // 2  # posts from which a development's key terms are taken
_MEMBER = 0.25  # of the weight of its leading term


class Extent(NamedTuple):
    members: Array  # rows among the story's posts
    expected: float


def onset(exposure: Array, first: int, detected: int, later: int = _LATER) -> int:
    """Which of a burst's posts, from `first` to `detected`, is its first report.

    It is the likeliest point at which their pace changed. A stray post, long before the rest, is chatter.
    """
    last = min(detected + later, len(exposure) - 1)
    posts = np.arange(first, min(detected, last - LEAST_AUTHORS + 1) + 1)
    if len(posts) < 2:
        return first
    before, after = posts - first, last - posts + 1
    opening = 2 * exposure[first] - exposure[detected]  # as long again before it, in which there was nothing
    likelihood = after * np.log(after / (exposure[last] - exposure[posts] + 1e-3))
    # Chatter costs 1, as a further parameter does in Akaike's criterion.
    chatter = before * np.log(np.maximum(before, 1) / (exposure[posts] - opening + 1e-3)) - (before > 0)
    return int(posts[np.argmax(likelihood + chatter)])


def last_in_excess(elapsed: Array, rate: float) -> int:
    """The post at which the posts most exceed what this rate would have brought."""
    return int(np.argmax(np.arange(len(elapsed)) - rate * elapsed))


def of_surge(
    surge: Surge, stop: int, thread: Thread, numbers: Array, marks: Array, exposure: Array
) -> Extent:
    """The posts that hold a surge's terms, until they have faded. The next surge begins at the post `stop`.

    The last three arguments are those of all the story's posts, copies included.
    """
    first, detected, following = np.searchsorted(thread.numbers, (surge.onset, surge.detected, stop))
    span = int(PAST * surge.unit)
    begin, end = max(first - span, 0), min(detected + span, len(thread.numbers))

    # The terms that gave it away date it. A later look at its posts says what else they have in common.
    leading = np.zeros(MARKS // 2, np.int8)
    leading[[mark >> 1 for mark in surge.marks if mark]] = 1
    hits = first + np.flatnonzero(leading[thread.marks[first:end] >> 1].sum(axis=1) >= surge.least)
    hits = hits if len(hits) else np.array([first])
    found = max(int(np.searchsorted(hits, detected, "right")) - 1, 0)
    start = hits[onset(thread.exposure[hits], 0, found, int(_LATER * surge.unit))]

    keyed = max(detected + 1, min(following, first + int(_KEYED * surge.unit)))
    weights = np.maximum(_key_weights(thread, begin, first, keyed, surge.unit), leading * _MEMBER)
    low, high = np.searchsorted(numbers, (thread.numbers[start], thread.numbers[end - 1] + 1))
    rows = low + np.flatnonzero(weights[marks[low:high] >> 1].sum(axis=1) >= _MEMBER)

    elapsed = exposure[rows] - exposure[rows[0]]
    sure = min(max(int(np.searchsorted(numbers[rows], surge.detected, "right")), LEAST_AUTHORS), len(rows))
    like = np.count_nonzero(weights[thread.marks[begin:start] >> 1].sum(axis=1) >= _MEMBER)
    usual = like / (thread.exposure[start] - thread.exposure[begin] + 1e-3)
    pace = sure / (elapsed[sure - 1] + 1e-3)
    size = max(last_in_excess(elapsed, max(usual, pace / FADED)) + 1, sure)
    return Extent(rows[:size], min(usual * elapsed[size - 1], size))


def _key_weights(thread: Thread, begin: int, first: int, stop: int, unit: float) -> Array:
    """By mark: the evidence that a term rose in the posts first:stop, as a share of the greatest."""
    terms, during = np.unique(thread.marks[first:stop] >> 1, return_counts=True)
    behind = (
        np.bincount(thread.marks[begin:first].ravel() >> 1, minlength=MARKS // 2)[terms] / unit + PRIOR_USES
    )
    times = thread.exposure[[begin, first, stop - 1]]
    observed, expected = during / unit, behind * (times[2] - times[1] + 1e-3) / (times[1] - times[0] + 1)
    rise = (observed + behind) / (expected + behind)
    evidence = observed * np.log(observed / (expected * rise)) - behind * np.log(rise)
    evidence[(observed <= expected) | (terms == 0)] = 0
    keys = np.argsort(-evidence, kind="stable")[: 2 * KEY_TERMS]
    weights = np.zeros(MARKS // 2, np.float32)
    weights[terms[keys]] = evidence[keys] / max(evidence.max(), 1e-9)
    return weights
