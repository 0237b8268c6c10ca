"""Where a burst begins and ends, and which posts are in it. This is revised as more posts come."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.bursts import log_ratio
from burstline.detectors.fused.developments import Surge, Thread, is_usual
from burstline.detectors.fused.memory.terms import MARKS
from burstline.detectors.fused.tuning import (
    FADED,
    KEPT_USES,
    KEY_TERMS,
    LEAST_AUTHORS,
    MOST_TERMS,
    PAST,
    PRIOR_USES,
)
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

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
    if surge.unit > 1:  # in a quick story, the next turn has many of the same words and far more posts
        end = min(end, max(following, detected + 1))

    # The terms that gave it away date it. A later look at its posts says what else they have in common.
    weights, leading = np.zeros(MARKS // 2, np.float32), [mark >> 1 for mark in surge.marks if mark]
    weights[leading] = _MEMBER
    hits = _holders(thread.marks, first, end, weights, surge.least * _MEMBER)
    hits = hits if len(hits) else np.array([first])
    found = max(int(np.searchsorted(hits, detected, "right")) - 1, 0)
    start = hits[onset(thread.exposure[hits], 0, found, int(_LATER * surge.unit))]

    keyed = max(detected + 1, min(following, first + int(_KEYED * surge.unit)))
    keys, shares = _key_terms(thread, begin, first, keyed, surge.unit)
    weights[keys] = np.maximum(weights[keys], shares)
    low, high = np.searchsorted(numbers, (thread.numbers[start], thread.numbers[end - 1] + 1))
    rows = _holders(marks, low, high, weights, _MEMBER)

    elapsed = exposure[rows] - exposure[rows[0]]
    sure = min(max(int(np.searchsorted(numbers[rows], surge.detected, "right")), LEAST_AUTHORS), len(rows))
    like = len(_holders(thread.marks, begin, start, weights, _MEMBER))
    usual = like / (thread.exposure[start] - thread.exposure[begin] + 1e-3)
    pace = sure / (elapsed[sure - 1] + 1e-3)
    size = max(last_in_excess(elapsed, max(usual, pace / FADED)) + 1, sure)
    return Extent(rows[:size], min(usual * elapsed[size - 1], size))


def _holders(marks: Array, first: int, stop: int, weights: Array, least: float) -> Array:
    """Those of the posts first:stop whose terms weigh at least this much."""
    rows = np.empty(max(stop - first, 0), np.int64)
    return rows[: _list_holders(marks, int(first), int(stop), weights, least, rows)]


@kernel
def _list_holders(marks: Array, first: int, stop: int, weights: Array, least: float, rows: Array) -> int:
    count = 0
    for row in range(first, stop):
        total = 0.0
        for mark in marks[row]:
            if not mark:
                break
            total += weights[mark >> 1]
        rows[count] = row
        count += total >= least
    return count


def _key_terms(thread: Thread, begin: int, first: int, stop: int, unit: float) -> tuple[Array, Array]:
    """The terms that rose most in the posts first:stop, and their evidence as a share of the greatest."""
    room = (stop - first) * MOST_TERMS
    terms, evidence = np.empty(room, np.int64), np.empty(room)
    times = thread.exposure[[begin, first, stop - 1]]
    ratio = (times[2] - times[1] + 1e-3) / (times[1] - times[0] + 1)
    counts = np.zeros((MARKS // 2, 2), np.uint16)
    count = _rises(thread.marks[begin:stop], int(first - begin), ratio, float(unit), counts, terms, evidence)
    keys = np.lexsort((terms[:count], -evidence[:count]))[: 2 * KEY_TERMS]
    return terms[keys], evidence[keys] / evidence[keys].max(initial=1e-9)


@kernel
def _rises(
    marks: Array, first: int, ratio: float, unit: float, counts: Array, terms: Array, evidence: Array
) -> int:
    """List the terms of the posts from `first` on, each with the evidence that it rose. Count them."""
    count = 0
    for row in range(len(marks)):
        later = int(row >= first)
        for mark in marks[row]:
            if not mark:
                break
            if later and not counts[mark >> 1, 1]:
                terms[count], count = mark >> 1, count + 1
            counts[mark >> 1, later] += 1
    for at in range(count):
        behind = counts[terms[at], 0] / unit + PRIOR_USES
        is_own = not is_usual(counts[terms[at], 0], first)
        evidence[at] = is_own * log_ratio(counts[terms[at], 1] / unit, behind * ratio, behind)
    return count
