"""Finding the stories that may be like a post or a story. Each term lists a few that lately used it."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.stories import SLOTS, Stories, fetch, thirds
from burstline.detectors.fused.terms import MOST_TERMS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import choose, inner, signed, unsigned
from burstline.kernels.simd import (
    LANES,
    bits,
    count_bits,
    greatest,
    load,
    lowest_bit,
    shifted,
    store,
    total,
    where,
    zeros_like,
)

LISTS = 1 << 17  # terms that share a list only cost each other places in it
CANDIDATES = 16  # stories that are compared exactly

_TICKS = 64  # in an hour
_HOURS_PER_DOUBLING = 3  # a story twice the size keeps its place this much longer
_MOST_AHEAD = 128 * _TICKS  # ticks wrap round, so an entry that seems further ahead is very old
# A slot's score counts the query's terms that list it and, below that, sums their squared weights.
_WHOLE = 1 << 11
_TERM = 2 * _WHOLE


class Index(NamedTuple):
    lists: Array  # by term: LANES slots, then the tick until which each deserves its place
    heft: Array  # by slot: its size up to 6, or 7 for a reported story
    # Working space.
    scores: Array  # by slot; all 0 between searches
    ranks: Array
    candidates: Array

    @staticmethod
    def new() -> "Index":
        return Index(
            aligned_zeros((LISTS, 2 * LANES), np.uint16),
            np.zeros(SLOTS, np.uint8),
            np.zeros(SLOTS, np.uint32),
            np.zeros(MOST_TERMS * LANES + 1, np.uint32),
            np.zeros(CANDIDATES, np.int64),
        )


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
    kept = unsigned(0)
    for term in terms:
        for slot in index.lists[list_of(term), :LANES]:
            score, index.scores[slot] = index.scores[slot], 0
            index.ranks[kept] = score * SLOTS + slot  # the count of terms overflows, and is not missed
            kept += unsigned(score >= _TERM << (index.heft[slot] < 3))  # one term with a tiny story is chance
    best = zeros_like(load(index.ranks, 0, CANDIDATES))
    for entry in index.ranks[:kept]:  # an insertion sort, without a branch
        slot, weight = entry % SLOTS, entry // SLOTS % _TERM
        rank = weight * (7 + 3 * min(index.heft[slot], 6)) * SLOTS + slot
        above = shifted(best, 0xFFFFFFFF)
        lesser = where(above < rank, above, rank)
        best = where(best > lesser, best, lesser)
    store(index.ranks, 0, best)
    count = min(signed(kept), CANDIDATES)
    for i in range(count):
        index.candidates[i] = index.ranks[i] % SLOTS
        fetch(stories, index.candidates[i])
    return count


@inner
def overlap(stories: Stories, slot: int, terms: Array, weights: Array) -> tuple[float, int]:
    """The dot product of a vector with a story's centroid, and how many terms they share."""
    keys, theirs = thirds(stories.keys, slot), thirds(stories.weights, slot)
    first = second = third = zeros_like(theirs[0])
    for i in range(len(terms)):
        first = where(keys[0] == terms[i], weights[i], first)
        second = where(keys[1] == terms[i], weights[i], second)
        third = where(keys[2] == terms[i], weights[i], third)
    shared = count_bits(bits(first > 0)) + count_bits(bits(second > 0)) + count_bits(bits(third > 0))
    return float(total(first * theirs[0] + second * theirs[1] + third * theirs[2])), shared
