"""The stories, in a table of fixed size.

A row of the table is a slot, and kernels pass a story's slot around in place of the story. Slot 0 stands for
no story. Slots are used again, so outside the kernels a story is known by its number.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from burstline.detectors.fused.tuning import CENTROID_TERMS, FIRST_MERGE, KEPT_AUTHORS, SLOTS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, prefetch
from burstline.kernels.simd import LANES

_AHEAD = 4  # slots
_MOST_CREDIT = 12  # for its size, and as much again for being watched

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
        ("authors", np.int32),
        ("watched", np.int32),  # 1 for an event or an ongoing topic, whose growth is noted
        ("credit", np.int32),  # how many more times it is spared when a slot is needed
    ],
    align=True,
)
# An author of a story, with the post by which they came to it.
AUTHOR = np.dtype(
    [
        ("post", np.int64),
        ("terms", np.int64),  # the set of the centroid's terms that it used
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
    authors: Array  # the latest, newest first
    hand: Array  # one number: the slot last given out

    @staticmethod
    def new() -> "Stories":
        return Stories(
            np.zeros(SLOTS, STORY),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.uint32),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.float32),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.float32),
            aligned_zeros((SLOTS, KEPT_AUTHORS), AUTHOR),
            np.zeros(1, np.int64),
        )


@inner
def fetch(stories: Stories, slot: int) -> None:
    """Ask for the memory that comparing with a story will need."""
    prefetch(stories.facts, slot)
    for part in range(0, CENTROID_TERMS, LANES):
        prefetch(stories.keys, slot * CENTROID_TERMS + part)
        prefetch(stories.weights, slot * CENTROID_TERMS + part)


@inner
def start_story(stories: Stories, number: int, now: float, limit: float) -> int:
    """Return its slot. The hand goes round the slots, sparing a story more often the larger it has grown."""
    slot = stories.hand[0]
    while True:
        slot = slot % (SLOTS - 1) + 1
        story = stories.facts[slot]
        story["credit"] -= 1
        if story["credit"] < 0:
            break
    stories.hand[0] = slot
    soon = (slot + _AHEAD) % SLOTS
    fetch(stories, soon)
    prefetch(stories.frequencies, soon * CENTROID_TERMS)
    prefetch(stories.authors, soon * KEPT_AUTHORS)
    story["number"], story["size"], story["reported"], story["next_merge"] = number, 0, 0, FIRST_MERGE
    story["born"], story["last"], story["middle"], story["burst"] = now, now, now, -np.inf
    story["squares"], story["own_squares"], story["terms"], story["authors"] = 0, 0, 0, 0
    story["watched"], story["limit"] = 0, limit
    for i in range(CENTROID_TERMS):
        stories.keys[slot, i] = 0
    return int(slot)


@inner
def grow(story: Record, posts: int, middle: float, last: float) -> None:
    story["size"] += posts
    story["middle"] += (middle - story["middle"]) * posts / story["size"]
    story["last"] = max(story["last"], last)
    story["credit"] = min(story["size"] // 2, _MOST_CREDIT) + _MOST_CREDIT * story["watched"]
