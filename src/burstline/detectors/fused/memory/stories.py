"""The stories, in a table of fixed size.

A row of the table is a slot, and kernels pass a story's slot around in place of the story. Slot 0 stands for
no story. Slots are used again, so outside the kernels a story is known by its number.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from burstline.detectors.fused.tuning import CENTROID_TERMS, SLOTS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, prefetch
from burstline.kernels.simd import LANES

_AHEAD = 4  # slots
_MOST_CREDIT = 12  # for its size, and as much again for being more than chatter

# What a story has become. When two merge, the one that is further down this list survives.
CHATTER = 0
TOPIC = 1  # it was under way when the stream began, or is the stream's subject
RITUAL = 2  # it burst, but so it does every day or week
EVENT = 3

STORY = np.dtype(
    [
        # What comparing it with a post needs comes first, in one cache line.
        ("size", np.int64),  # posts; 0 for a free slot
        ("born", np.float64),  # times are hours since the stream began
        ("last", np.float64),
        ("limit", np.float64),  # when it closes whatever happens
        ("squares", np.float64),  # the centroid's length, squared
        ("own_squares", np.float64),  # what that would be if its posts had nothing in common
        ("status", np.int32),
        ("terms", np.int32),
        ("credit", np.int32),  # how many more times it is spared when a slot is needed
        ("due", np.int32),  # the size at which it next tries to merge, and is tested
        ("number", np.int64),  # that of its founding post
        ("first", np.int64),  # that of its earliest post, which a merge may have brought
        ("middle", np.float64),  # the mean time of its posts
        ("since", np.int64),  # the number of the post that gave it its status
        ("burst", np.int64),  # of a ritual or an event: its row among the earlier bursts
        ("padding", np.int64, 3),
    ]
)
Record: TypeAlias = Any  # one element of an array with named fields


class Stories(NamedTuple):
    """Each array but `hand` has a row for each slot."""

    facts: Array
    keys: Array  # the centroid's terms; 0 where there is none
    weights: Array  # the sum of its posts' vectors
    usual: Array  # the share of posts that held each term before it came to the story
    hand: Array  # one number: the slot last given out

    @staticmethod
    def new() -> "Stories":
        return Stories(
            aligned_zeros((SLOTS,), STORY),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.uint32),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.float32),
            aligned_zeros((SLOTS, CENTROID_TERMS), np.float32),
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
    prefetch(stories.usual, soon * CENTROID_TERMS)
    story["number"], story["first"], story["size"], story["due"] = number, number, 0, 2
    story["born"], story["last"], story["middle"], story["limit"] = now, now, now, limit
    story["squares"], story["own_squares"], story["terms"], story["status"] = 1e-9, 0, 0, CHATTER
    for i in range(CENTROID_TERMS):
        stories.keys[slot, i] = 0
    return int(slot)


@inner
def grow(story: Record, posts: int, middle: float, last: float) -> None:
    story["size"] += posts
    story["middle"] += (middle - story["middle"]) * posts / story["size"]
    story["last"] = max(story["last"], last)
    story["credit"] = min(story["size"] // 2, _MOST_CREDIT) + _MOST_CREDIT * (story["status"] != CHATTER)
