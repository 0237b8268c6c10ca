"""Finding the stories that may be like a post or a story. Each term lists a few that lately used it."""

from typing import NamedTuple

import numpy as np

from burstline.arrays import Array
from burstline.compiled import inner, prefetch
from burstline.detectors.fused.stories import CENTROID, SLOTS, Stories, position
from burstline.simd import LANES, lowest_bit, matches

LISTS = 1 << 17  # terms that share a list only cost each other places in it
CANDIDATES = 16  # stories that are compared exactly

_TICKS = 64  # in an hour
_HOURS_PER_DOUBLING = 3  # a story twice the size keeps its place this much longer
_MOST_AHEAD = 128 * _TICKS  # ticks wrap round, so an entry that seems further ahead is very old
_MOST_TERMS = 32


class Index(NamedTuple):
    lists: Array  # by term: LANES slots, then the tick until which each deserves its place
    heft: Array  # by slot: its size up to 6, or 7 for a reported story
    scores: Array  # by slot; all 0 between searches
    touched: Array
    candidates: Array
    ranks: Array

    @staticmethod
    def new() -> "Index":
        return Index(
            _aligned(LISTS, 2 * LANES),
            np.zeros(SLOTS, np.uint8),
            np.zeros(SLOTS, np.float32),
            np.zeros(_MOST_TERMS * LANES + 1, np.uint16),
            np.zeros(CANDIDATES + 1, np.int64),
            np.zeros(CANDIDATES + 1, np.float32),
        )


def _aligned(rows: int, columns: int) -> Array:
    """Rows that each fill one cache line."""
    room = np.zeros((rows + 1) * columns, np.uint16)
    start = -room.ctypes.data % 64 // 2
    return room[start : start + rows * columns].reshape(rows, columns)


@inner
def list_of(term: np.uint32) -> int:
    return int(term >> 8) & (LISTS - 1)


@inner
def enlist(index: Index, stories: Stories, slot: int, terms: Array, now: float) -> None:
    """List a story under these terms, in place of the story with the least claim to stay."""
    story = stories.facts[slot]
    index.heft[slot] = 7 if story["watched"] else min(story["size"], 6)
    tick = int(now * _TICKS)
    until = tick + int(_HOURS_PER_DOUBLING * _TICKS * np.log2(np.float32(story["size"])))
    for term in terms:
        row = list_of(term)
        there = matches(index.lists, row * 2 * LANES, slot) or matches(index.lists, row * 2 * LANES, 0)
        if there:
            at = lowest_bit(there)
        else:
            oldest = 0
            for i in range(LANES):
                age = (tick + _MOST_AHEAD - index.lists[row, LANES + i]) & 0xFFFF
                oldest = max(oldest, age * LANES + i)
            at = oldest % LANES
        index.lists[row, at], index.lists[row, LANES + at] = slot, until & 0xFFFF


@inner
def candidates(index: Index, stories: Stories, terms: Array, weights: Array, own: int) -> int:
    """Fill `index.candidates` with the slots listed under most of the query, `own` aside. Return how many."""
    touched = 0
    for i in range(len(terms)):
        row = index.lists[list_of(terms[i])]
        share = (
            np.float32(2) + weights[i] * weights[i]
        )  # the whole part counts terms, and the rest weighs them
        for lane in range(LANES):
            slot = row[lane]
            index.touched[np.uint64(touched)] = slot
            touched += index.scores[slot] == 0
            index.scores[slot] += share
    index.scores[0] = index.scores[own] = 0
    kept = 0
    for i in range(touched):  # one shared term with a tiny story is chance
        slot = index.touched[i]
        worthy = index.scores[slot] >= (2 if index.heft[slot] >= 3 else 4)
        index.scores[slot] *= np.float32(worthy)
        index.touched[np.uint64(kept)] = slot
        kept += worthy
    count = 0
    for slot in index.touched[:kept]:
        score = index.scores[slot]
        rank = (score - 2 * int(score / 2)) * (0.7 + 0.3 * min(index.heft[slot], 6))
        index.scores[slot] = 0
        at = count
        while at and index.ranks[at - 1] < rank:
            index.candidates[at], index.ranks[at] = index.candidates[at - 1], index.ranks[at - 1]
            at -= 1
        index.candidates[at], index.ranks[at] = slot, rank
        count = min(count + 1, CANDIDATES)
    for slot in index.candidates[:count]:
        prefetch(stories.facts, slot)
        for part in range(0, CENTROID, LANES):
            prefetch(stories.keys, slot * CENTROID + part)
        prefetch(stories.weights, slot * CENTROID)
    return count


@inner
def overlap(stories: Stories, slot: int, terms: Array, weights: Array) -> tuple[float, int]:
    """The dot product of a vector with a story's centroid, and how many terms they share."""
    product, shared = 0.0, 0
    for i in range(len(terms)):
        at = position(stories, slot, terms[i])
        product += stories.weights[slot, max(at, 0)] * weights[i] * (at >= 0)
        shared += at >= 0
    return product, shared
