"""Bursts within a story, against that story's own past.

Every few posts, the story's latest 5, 10, 20, 40 and 80 posts are each compared with those before them. The
three terms that rose most are picked, and the posts that hold two of them are tested as in `bursts`. Only
the posts that the story had at that moment are read, so it makes no difference when the search is run.
"""

import math
from typing import NamedTuple

import msgspec
import numpy as np

from burstline.detectors.fused.bursts import log_ratio
from burstline.detectors.fused.memory.terms import MARKS
from burstline.detectors.fused.tuning import (
    ALIKE,
    BACKGROUND,
    KEPT_USES,
    LEAST_AUTHORS,
    MOST_TERMS,
    PAST,
    PRIOR_USES,
    SUBJECT,
    WARM_UP,
    WINDOWS,
    Tuning,
)
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel
from burstline.posts import DAY, HOUR, SECOND

_BANDS = WINDOWS + 2  # what each window adds to the one before, as much again as the last, and the rest
STEP = 3  # posts from one test to the next
_MOST_UNIT = 64
_MINUTE = 60  # seconds, added to a span so that posts with one timestamp are not infinitely quick


class Thread(NamedTuple):
    """The posts of a story that count as evidence, in order."""

    numbers: Array
    joined: Array  # the number of the post at which it came to the story: its own, or that of a merge
    marks: Array
    authors: Array
    seconds: Array
    exposure: Array
    shares: Array


class Surge(msgspec.Struct):
    """A burst within a story. Posts are given by their numbers in the stream."""

    onset: int
    detected: int
    evidence: float
    marks: list[int]  # of the terms that rose most
    least: int = 2  # of those, that a post of it holds
    unit: float = 1.0  # the posts that counted as one
    in_crowd: bool = False  # its story was busy, yet only one of many in the stream
    is_told: bool = False  # it is the burst of an event beside the story
    opening: list[int] = []  # some of the posts that it had when it was found, once they have been looked up


class Search(msgspec.Struct):
    """How far a story has been searched."""

    tested: int  # the number of the post at which it was last tested
    detected: int  # and of the one at which it last burst
    unit: float = 1.0


_FOUND = np.dtype(
    [
        *((name, np.int64) for name in ("onset", "detected", "least")),
        *((name, np.float64) for name in ("evidence", "unit", "share")),
        ("marks", np.int64, ALIKE),
    ]
)


class _Room(NamedTuple):
    rows: Array  # of the posts that are compared, latest first
    edges: Array  # band b is rows[edges[b]:edges[b + 1]]
    exposure: Array  # at each edge
    places: Array  # by mark: its row in `counts`, or 0
    marks: Array  # by row in `counts`
    counts: Array  # by term and band
    leading: Array  # the marks that rose most in a window
    rises: Array
    held: Array  # by place in `rows`
    seen: Array  # by author: the test in which they were last met


def search(thread: Thread, state: Search, is_topic: bool, tuning: Tuning) -> list[Surge]:
    """The bursts among the posts that have come since the last search."""
    first = int(np.searchsorted(thread.numbers, state.tested, "right"))
    if len(thread.numbers) - first < STEP * state.unit:
        return []
    most_terms = min(LEAST_AUTHORS * _MOST_UNIT, len(thread.numbers)) * MOST_TERMS + 1
    room = _Room(
        np.empty(PAST * _MOST_UNIT, np.int64),
        np.zeros(_BANDS + 1, np.int64),
        np.zeros(_BANDS + 1),
        np.zeros(MARKS // 2, np.uint16),
        np.empty(most_terms, np.int64),
        np.empty((most_terms, _BANDS), np.int32),
        np.zeros(ALIKE, np.int64),
        np.zeros(ALIKE),
        np.empty(PAST * _MOST_UNIT, np.int8),
        np.zeros(1 << 12, np.int32),
    )
    found = np.empty((len(thread.numbers) - first) // STEP + 1, _FOUND)
    count, state.tested, state.detected, state.unit = _search(
        thread, first, state.tested, state.detected, state.unit, is_topic, tuning, room, found
    )
    busy = math.sqrt(tuning.busy * tuning.thinning * SECOND / HOUR)
    return [
        Surge(onset, detected, evidence, marks.tolist(), least, unit, unit > busy and share < SUBJECT)
        for onset, detected, least, evidence, unit, share, marks in found[:count].tolist()
    ]


def rehearse_search() -> None:
    """Compile the search, by giving it a few blank posts."""
    numbers, marks = np.arange(STEP), np.zeros((STEP, MOST_TERMS), np.uint16)
    rest = (np.zeros(STEP, kind) for kind in (np.uint32, np.float64, np.float64, np.float32))
    search(Thread._make([numbers, numbers, marks, *rest]), Search(-1, -1), False, Tuning())


@kernel
def _search(
    thread: Thread,
    first: int,
    tested: int,
    detected: int,
    unit: float,
    is_topic: bool,
    tuning: Tuning,
    room: _Room,
    found: Array,
) -> tuple[int, int, int, float]:
    count = waiting = tests = 0
    for row in range(first, len(thread.numbers)):
        waiting += thread.joined[row] == thread.numbers[row]
        if waiting < STEP * unit:
            continue
        tested, waiting = thread.numbers[row], 0
        # A small topic is mere chatter, which follows the stream's volume.
        is_small = is_topic and thread.shares[row] < BACKGROUND
        posts = _cut_bands(thread, row, unit, unit > 1 or not is_small, room)
        terms, best = _count_terms(thread, room), found[count]
        pace = posts / (thread.seconds[row] - thread.seconds[room.rows[posts - 1]] + _MINUTE)
        best["evidence"], best["detected"] = _bar(is_topic, thread.shares[row], pace, unit, tuning), 0
        for window in range(WINDOWS):
            size = room.edges[window + 1]
            if (
                size < int(unit * (LEAST_AUTHORS << window))
                or thread.numbers[room.rows[size - 1]] <= detected
            ):
                break
            apart = _lead(terms, window, unit, room)
            if apart <= best["evidence"]:
                continue
            tests += 2
            _count_held(thread, room)
            either, with_one = _together(thread, window, 1, unit, tests - 1, room)
            both, with_two = _together(thread, window, 2, unit, tests, room)
            # Terms that always came together are one piece of evidence. Others add something to each other.
            independence = (1 - with_two / (with_one + unit)) / ALIKE
            for least, together in ((1, either), (2, both)):  # they may be synonyms, or a phrase
                evidence = together + (apart - together) * independence if together else 0.0
                if evidence > best["evidence"]:
                    best["onset"], best["detected"] = thread.numbers[room.rows[size - 1]], tested
                    best["evidence"], best["unit"], best["share"] = evidence, unit, thread.shares[row]
                    best["least"] = least
                    for i in range(ALIKE):
                        best["marks"][i] = room.leading[i]
        if best["detected"]:
            count, detected = count + 1, tested
        # With many posts, the least ripple is significant. So a quick story is judged as if it had fewer.
        unit = min(np.sqrt(max(pace * tuning.thinning, 1.0)), _MOST_UNIT)
    return count, tested, detected, unit


@inner
def _bar(is_topic: bool, share: float, pace: float, unit: float, tuning: Tuning) -> float:
    """The evidence that a burst needs. One in a topic will be an event, so it needs more.

    In the stream's subject, the bar allows for the flukes in a day's posts, unless thinning does.
    """
    bar = tuning.development
    if is_topic and share < (BACKGROUND if pace * HOUR / SECOND > tuning.busy else SUBJECT):
        bar *= 2
    elif is_topic:
        bar += np.log(max(pace * DAY / SECOND / PAST, 1.0)) / unit**2
    return bar / tuning.sensitivity


@inner
def _cut_bands(thread: Thread, row: int, unit: float, by_clock: bool, room: _Room) -> int:
    """List the story's latest posts as they were at this one, and return how many there are."""
    posts, earlier = 0, row
    while earlier >= 0 and posts < int(PAST * unit):
        room.rows[posts] = earlier
        posts += thread.joined[earlier] <= thread.numbers[row]
        earlier -= 1
    for band in range(_BANDS + 1):
        size = int(unit * (LEAST_AUTHORS << band >> 1)) * (band > 0)
        edge = room.edges[band] = min(size, posts) if band < _BANDS else posts
        inside, outside = room.rows[max(edge - 1, 0)], room.rows[min(edge, posts - 1)]
        if by_clock:
            room.exposure[band] = (thread.exposure[inside] + thread.exposure[outside]) / 2
        else:
            room.exposure[band] = (thread.numbers[inside] + thread.numbers[outside]) / 2
    if earlier < 0 and thread.numbers[room.rows[posts - 1]] < WARM_UP:
        room.exposure[_BANDS] = 0  # the stream's first posts, which lack the story, are part of its past
    return posts


@inner
def _count_terms(thread: Thread, room: _Room) -> int:
    """Count, band by band, the terms of the smallest window. Return one more than their number."""
    terms = 1
    for row in room.rows[: room.edges[1]]:
        for mark in thread.marks[row]:
            if mark and not room.places[mark >> 1]:
                room.places[mark >> 1], room.marks[terms] = terms, mark >> 1
                terms += 1
    for term in range(terms):
        for band in range(_BANDS):
            room.counts[term, band] = 0
    for band in range(_BANDS):
        for row in room.rows[room.edges[band] : room.edges[band + 1]]:
            for mark in thread.marks[row]:
                if not mark:
                    break
                room.counts[room.places[mark >> 1], band] += 1  # row 0 takes the rest, to spare a branch
    for mark in room.marks[1:terms]:
        room.places[mark] = 0
    return terms


@inner
def _evidence(observed: float, counts: Array, window: int, unit: float, room: _Room) -> float:
    """Against the story's past, or against the posts just before the window if those had more.

    So what has been going on since the last burst is not news again.
    """
    behind, cut = PRIOR_USES, room.exposure[window + 1]
    for band in range(window + 1, _BANDS):
        behind += counts[band] / unit
    rate = max(
        behind / (cut - room.exposure[_BANDS] + 1e-9),
        counts[window + 1] / unit / (cut - room.exposure[window + 2] + 1e-9),
    )
    return log_ratio(observed / unit, rate * (room.exposure[0] - cut + 1e-3), behind) * float(np.sqrt(unit))


@inner
def is_usual(uses: int, posts: int) -> bool:
    """Whether a term is what a story has been about. It rises with the volume, and says nothing of a turn."""
    return uses > SUBJECT * max(posts, KEPT_USES)


@inner
def _lead(terms: int, window: int, unit: float, room: _Room) -> float:
    """Put the terms that rose most in the room. Return their summed evidence, a bound on the joint one."""
    for i in range(ALIKE):
        room.leading[i], room.rises[i] = 0, 0
    earlier = room.edges[_BANDS] - room.edges[window + 1]
    for term in range(1, terms):
        observed = 0
        for band in range(window + 1):
            observed += room.counts[term, band]
        if 2 * observed < LEAST_AUTHORS * unit:
            continue
        if is_usual(room.counts[term].sum() - observed, earlier):
            continue
        rise, mark = _evidence(observed, room.counts[term], window, unit, room), 2 * room.marks[term]
        for i in range(ALIKE):
            if rise > room.rises[i]:
                room.rises[i], rise, room.leading[i], mark = rise, room.rises[i], mark, room.leading[i]
    total = 0.0
    for rise in room.rises:
        total += rise
    return total


@inner
def _count_held(thread: Thread, room: _Room) -> None:
    """How many of the leading terms each post holds: none, if all of them are in hashtags."""
    for leading in room.leading:
        room.places[leading >> 1] = leading != 0
    for at in range(room.edges[_BANDS]):
        row, held, tagged = room.rows[at], 0, 0
        for column in range(MOST_TERMS):
            mark = thread.marks[row, column]
            if not mark:
                break
            is_held = int(room.places[mark >> 1])
            held, tagged = held + is_held, tagged + (is_held & mark)
        room.held[at] = held * (tagged < held)
    for leading in room.leading:
        room.places[leading >> 1] = 0


@inner
def _together(
    thread: Thread, window: int, least: int, unit: float, test: int, room: _Room
) -> tuple[float, int]:
    """The evidence of the authors who used so many of the leading terms.

    Also return the number of such posts before the window.
    """
    counts, authors, earlier = room.counts[0], 0, 0
    for band in range(_BANDS):
        counts[band] = 0
        for at in range(room.edges[band], room.edges[band + 1]):
            if room.held[at] >= least:
                counts[band] += 1
                earlier += band > window
                if band <= window:
                    author = thread.authors[room.rows[at]] % len(room.seen)
                    authors, room.seen[author] = authors + (room.seen[author] != test), test
    is_enough = authors >= int(LEAST_AUTHORS * unit)
    return _evidence(authors, counts, window, unit, room) if is_enough else 0.0, earlier
