"""Finding the stories that may be like a post or a story. Each term lists a few that lately used it."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.centroids import NO_TERMS, heaviest, with_term
from burstline.detectors.fused.memory.stories import CHATTER, Stories, fetch
from burstline.detectors.fused.tuning import CANDIDATES, QUERY_TERMS, SLOTS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import choose, inner, prefetch, unsigned
from burstline.kernels.simd import (
    LANES,
    bits,
    greatest,
    load,
    lowest_bit,
    shifted,
    store,
    where,
    zeros_like,
)

LISTS = 1 << 17  # terms that share a list only cost each other places in it
_PROMINENT = 7
_TICKS = 64  # in an hour
_HOURS_PER_DOUBLING = 3  # a story twice the size keeps its place this much longer
_MOST_AHEAD = 128 * _TICKS  # ticks wrap round, so an entry that seems further ahead is very old
# A slot's score counts the query's terms that list it and, below that, sums their squared weights.
_WHOLE = 1 << 11
_TERM = 2 * _WHOLE


class Index(NamedTuple):
    lists: Array  # by term: LANES slots, then the tick until which each deserves its place
    sizes: Array  # by slot: its story's size up to 6, or _PROMINENT if it is more than chatter
    # Working space.
    scores: Array  # by slot; all 0 between searches
    ranks: Array
    candidates: Array
    terms: Array  # of a story that is the query
    weights: Array

    @staticmethod
    def new() -> "Index":
        return Index(
            aligned_zeros((LISTS, 2 * LANES), np.uint16),
            np.zeros(SLOTS, np.uint8),
            np.zeros(SLOTS, np.uint32),
            np.zeros(LANES, np.uint32),
            np.zeros(CANDIDATES, np.int64),
            np.zeros(QUERY_TERMS, np.uint32),
            np.zeros(QUERY_TERMS, np.float32),
        )


@inner
def list_of(term: np.uint32) -> int:
    return int(term >> 8) & (LISTS - 1)


@inner
def enlist(index: Index, stories: Stories, slot: int, terms: Array, now: float) -> None:
    """List a story under these terms, in place of the story with the least claim to stay."""
    story = stories.facts[slot]
    index.sizes[slot] = min(story["size"], 6) if story["status"] == CHATTER else _PROMINENT
    tick = int(now * _TICKS)
    until = tick + int(_HOURS_PER_DOUBLING * _TICKS * np.log2(np.float32(story["size"])))
    for term in terms:
        row = list_of(term)
        slots, claims = (
            load(index.lists, row * 2 * LANES, LANES),
            load(index.lists, (2 * row + 1) * LANES, LANES),
        )
        ages = zeros_like(claims) + (tick + _MOST_AHEAD) - claims
        own, free, oldest = bits(slots == slot), bits(slots == 0), bits(ages == greatest(ages))
        at = lowest_bit(choose(own > 0, own, choose(free > 0, free, oldest)))
        index.lists[row, at], index.lists[row, LANES + at] = slot, until & 0xFFFF


@inner
def candidates(index: Index, stories: Stories, terms: Array, weights: Array, own: int) -> int:
    """Fill `index.candidates` with the slots listed under most of the query, `own` aside. Return how many."""
    for i in range(len(terms)):
        share = np.uint32(_TERM + weights[i] * weights[i] * _WHOLE)
        for slot in index.lists[list_of(terms[i]), :LANES]:
            index.scores[slot] += share
    index.scores[0] = index.scores[own] = 0
    best, count = zeros_like(load(index.ranks, 0, CANDIDATES)), 0
    for term in terms:
        slots, kept = index.lists[list_of(term)], 0
        for lane in range(LANES):
            slot = slots[lane]
            score, index.scores[slot] = index.scores[slot], 0
            index.ranks[lane] = score % _TERM
            # One term shared with a tiny story is chance.
            kept |= int(score >= _TERM << (index.sizes[slot] < 3)) << lane
        while kept:  # an insertion sort, without a branch
            at, kept, count = unsigned(lowest_bit(kept)), kept & (kept - 1), min(count + 1, CANDIDATES)
            rank = index.ranks[at] * (7 + 3 * min(index.sizes[slots[at]], 6)) * SLOTS + slots[at]
            above = shifted(best, 0xFFFFFFFF)
            lesser = where(above < rank, above, rank)
            best = where(best > lesser, best, lesser)
    store(index.ranks, 0, best)
    for i in range(count):
        index.candidates[i] = index.ranks[i] % SLOTS
        fetch(stories, index.candidates[i])
    return count


@inner
def candidates_like(index: Index, stories: Stories, slot: int) -> int:
    """The same for a story, by its heaviest terms."""
    story, taken = stories.facts[slot], NO_TERMS
    count = min(story["terms"], QUERY_TERMS)
    for i in range(count):
        at = heaviest(stories, slot, taken)
        taken = with_term(taken, at)
        index.terms[i] = stories.keys[slot, at]
        index.weights[i] = stories.weights[slot, at] / np.sqrt(story["squares"])
    return candidates(index, stories, index.terms[:count], index.weights[:count], slot)


@inner
def prominent(index: Index, term: np.uint32) -> int:
    """Fill `index.candidates` with the stories under a term that are more than chatter. Return how many."""
    count = 0
    for slot in index.lists[list_of(term), :LANES]:
        index.candidates[count] = slot
        count += index.sizes[slot] == _PROMINENT
    return count


@inner
def expect_list(index: Index, term: np.uint32) -> None:
    prefetch(index.lists, list_of(term) * 2 * LANES)
