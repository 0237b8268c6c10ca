"""The open stories, in a table of fixed size: each one's centroid, and its latest authors."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, kernel, prefetch
from burstline.kernels.simd import LANES, Vector, bits, load, lowest_bit

SLOTS = 1 << 16
CENTROID = 3 * LANES  # terms kept for a story
VOICES = 32  # authors kept for a story

_AHEAD = 4  # slots

STORY = np.dtype(
    [
        ("number", np.int64),  # that of its founding post
        ("size", np.int64),  # posts; 0 for a free slot
        ("born", np.float64),  # times are hours since the stream began
        ("last", np.float64),
        ("middle", np.float64),  # the mean time of its posts
        ("burst", np.float64),  # when it last was bursting
        ("limit", np.float64),  # when it closes whatever happens
        ("reported", np.int64),  # the number of the post that made it an event, or 0
        ("next_merge", np.int64),  # the size at which it next looks for a story like itself
        ("squares", np.float64),  # the centroid's length, squared
        ("own_squares", np.float64),  # what that would be if its posts had nothing in common
        ("terms", np.int32),
        ("voices", np.int32),
        ("watched", np.int32),  # 1 for an event or an ongoing topic, whose growth is noted
        ("credit", np.int32),  # how many more times it is spared when a slot is needed
    ],
    align=True,
)
VOICE = np.dtype(
    [
        ("post", np.int64),
        ("terms", np.int64),  # bit i: it used the centroid's term i
        ("row", np.int32),  # of the history
        ("author", np.uint32),
        ("wording", np.uint32),
        ("weight", np.float32),  # as evidence
    ]
)
Record: TypeAlias = Any  # one element of an array with named fields


class Stories(NamedTuple):
    """Each array but `hand` has a row for each slot."""

    facts: Array
    keys: Array  # the centroid's terms; 0 where there is none
    weights: Array  # the sum of its posts' vectors
    frequencies: Array
    voices: Array  # newest first, one for each author
    hand: Array  # one number: the slot last given out

    @staticmethod
    def new() -> "Stories":
        return Stories(
            np.zeros(SLOTS, STORY),
            aligned_zeros((SLOTS, CENTROID), np.uint32),
            aligned_zeros((SLOTS, CENTROID), np.float32),
            aligned_zeros((SLOTS, CENTROID), np.float32),
            aligned_zeros((SLOTS, VOICES), VOICE),
            np.zeros(1, np.int64),
        )


@inner
def closes_at(story: Record, tuning: Tuning) -> float:
    after_burst = story["burst"] + tuning.quiet
    closes = after_burst if story["reported"] else max(after_burst, story["born"] + tuning.lifetime)
    return float(min(closes, story["limit"]))


@inner
def is_open(story: Record, now: float, tuning: Tuning) -> bool:
    return bool(story["size"] > 0 and now < closes_at(story, tuning))


def open_slots(stories: Stories, now: float, tuning: Tuning) -> Array:
    marks = np.empty(SLOTS, np.bool_)
    _mark_open(stories.facts, now, tuning, marks)
    return marks


@kernel
def _mark_open(facts: Array, now: float, tuning: Tuning, marks: Array) -> None:
    for slot in range(SLOTS):
        marks[slot] = is_open(facts[slot], now, tuning)


@inner
def faded(similarity: float, story: Record, now: float, fading: float) -> float:
    """An hour's silence ends a football match, but is nothing to a slow piece of news."""
    usual_gap = (story["last"] - story["born"] + 2) / story["size"]
    return float(similarity / (1 + fading * np.log(np.float32(1 + (now - story["last"]) / usual_gap))))


@inner
def fetch(stories: Stories, slot: int) -> None:
    """Ask for the memory that comparing with a story will need."""
    prefetch(stories.facts, slot)
    for part in range(0, CENTROID, LANES):
        prefetch(stories.keys, slot * CENTROID + part)
        prefetch(stories.weights, slot * CENTROID + part)


@inner
def found(stories: Stories, number: int, now: float, limit: float) -> int:
    """Start a story. The hand goes round the slots, sparing a story more often the larger it has grown."""
    slot = stories.hand[0]
    while True:
        slot = slot % (SLOTS - 1) + 1  # slot 0 stands for none
        story = stories.facts[slot]
        story["credit"] -= 1
        if story["credit"] < 0:
            break
    stories.hand[0] = slot
    soon = (slot + _AHEAD) % SLOTS
    fetch(stories, soon)
    prefetch(stories.frequencies, soon * CENTROID)
    prefetch(stories.voices, soon * VOICES)
    story["number"], story["size"], story["reported"], story["next_merge"] = number, 0, 0, 2
    story["born"], story["last"], story["middle"], story["burst"] = now, now, now, -np.inf
    story["squares"], story["own_squares"], story["terms"], story["voices"] = 0, 0, 0, 0
    story["watched"], story["limit"] = 0, limit
    for i in range(CENTROID):
        stories.keys[slot, i] = 0
    return int(slot)


@inner
def grow(story: Record, posts: int, middle: float, last: float) -> None:
    story["size"] += posts
    story["middle"] += (middle - story["middle"]) * posts / story["size"]
    story["last"] = max(story["last"], last)
    story["credit"] = min(story["size"] // 2, 12) + 12 * story["watched"]


@inner
def thirds(table: Array, slot: int) -> tuple[Vector, Vector, Vector]:
    """A centroid's keys or weights."""
    start = slot * CENTROID
    return load(table, start, LANES), load(table, start + LANES, LANES), load(table, start + 2 * LANES, LANES)


@inner
def position(stories: Stories, slot: int, term: np.uint32) -> int:
    """Where a term is in a story's centroid, or -1."""
    first, second, third = thirds(stories.keys, slot)
    hits = bits(first == term) | bits(second == term) << LANES | bits(third == term) << 2 * LANES
    return lowest_bit(hits) if hits else -1


@inner
def add_term(stories: Stories, slot: int, term: np.uint32, at: int, weight: float, frequency: float) -> int:
    """Add weight to a term last seen at this position, and return where it is now.

    In a full centroid, a new term contests the lightest place.
    """
    story, weights, before = stories.facts[slot], stories.weights[slot], 0.0
    if at >= 0 and stories.keys[slot, at] == term:
        before = weights[at]
        weight += before
    elif story["terms"] < CENTROID:
        at = story["terms"]
        story["terms"] += 1
        stories.keys[slot, at], stories.frequencies[slot, at] = term, frequency
    else:
        at, before = 0, weights[0]
        for i in range(1, CENTROID):
            at, before = (i, weights[i]) if weights[i] < before else (at, before)
        if before > weight:  # the holder stays, worn down a little
            weights[at] = before - weight / 2
            story["squares"] += float(weights[at]) ** 2 - before**2
            return -1
        stories.keys[slot, at], stories.frequencies[slot, at] = term, frequency
        for i in range(story["voices"]):
            stories.voices[slot, i]["terms"] &= ~(1 << at)
    weights[at] = weight
    story["squares"] += float(weights[at]) ** 2 - before**2
    return at


@inner
def is_copy(stories: Stories, slot: int, wording: np.uint32) -> bool:
    copied = False
    for i in range(stories.facts[slot]["voices"]):
        copied |= stories.voices[slot, i]["wording"] == wording
    return copied


@inner
def add_voice(stories: Stories, slot: int, voice: Record, tuning: Tuning) -> bool:
    """Record a post as evidence, unless its author has spoken lately. Return whether it was recorded."""
    story, voices = stories.facts[slot], stories.voices[slot]
    for i in range(story["voices"]):
        if voices[i]["author"] == voice["author"]:
            voices[i]["weight"] *= tuning.copy
            return False
    at = min(story["voices"], VOICES - 1)
    if story["voices"] == VOICES and voices[at]["post"] > voice["post"]:
        return False
    story["voices"] = at + 1
    while at and voices[at - 1]["post"] < voice["post"]:
        voices[at] = voices[at - 1]
        at -= 1
    voices[at] = voice
    return True


@inner
def heaviest(stories: Stories, slot: int, taken: int) -> int:
    """The position of the heaviest term, passing over those whose bit is set in `taken`; or -1."""
    best, most = -1, np.float32(0)
    for i in range(stories.facts[slot]["terms"]):
        weight = stories.weights[slot, i] * np.float32(1 - (taken >> i & 1))
        best, most = (i, weight) if weight > most else (best, most)
    return best
