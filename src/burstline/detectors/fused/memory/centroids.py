"""A story's heaviest terms, and the sum of the weights that its posts gave each.

A term is known by its position in the centroid, or -1 if it has none. A set of terms is a bit mask of
positions.
"""

import numpy as np

from burstline.detectors.fused.memory.stories import Stories
from burstline.detectors.fused.tuning import CENTROID_TERMS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner
from burstline.kernels.simd import LANES, Vector, bits, count_bits, load, lowest_bit, total, where, zeros_like

NO_TERMS = 0


@inner
def with_term(terms: int, at: int) -> int:
    return terms | (1 << at if at >= 0 else 0)


@inner
def _thirds(table: Array, slot: int) -> tuple[Vector, Vector, Vector]:
    """A centroid's keys or weights."""
    start = slot * CENTROID_TERMS
    return load(table, start, LANES), load(table, start + LANES, LANES), load(table, start + 2 * LANES, LANES)


@inner
def position(stories: Stories, slot: int, term: np.uint32) -> int:
    """Where a term is in a story's centroid, or -1."""
    first, second, third = _thirds(stories.keys, slot)
    hits = bits(first == term) | bits(second == term) << LANES | bits(third == term) << 2 * LANES
    return lowest_bit(hits) if hits else -1


@inner
def share_of(stories: Stories, slot: int, term: np.uint32) -> float:
    """A term's weight in a centroid of length 1."""
    at = position(stories, slot, term)
    return float(stories.weights[slot, at] / np.sqrt(stories.facts[slot]["squares"])) if at >= 0 else 0.0


@inner
def add_term(stories: Stories, slot: int, term: np.uint32, at: int, weight: float, usual: float) -> None:
    """Add weight to a term last seen at this position.

    In a full centroid, a new term contests the lightest place.
    """
    story, weights, before = stories.facts[slot], stories.weights[slot], 0.0
    if at >= 0 and stories.keys[slot, at] == term:
        before = weights[at]
        weight += before
        stories.usual[slot, at] = min(stories.usual[slot, at], usual)
    elif story["terms"] < CENTROID_TERMS:
        at = story["terms"]
        story["terms"] += 1
        stories.keys[slot, at], stories.usual[slot, at] = term, usual
    else:
        at, before = 0, weights[0]
        for i in range(1, CENTROID_TERMS):
            at, before = (i, weights[i]) if weights[i] < before else (at, before)
        if before > weight:  # the holder stays, worn down a little
            weights[at] = before - weight / 2
            story["squares"] += float(weights[at]) ** 2 - before**2
            return
        stories.keys[slot, at], stories.usual[slot, at] = term, usual
    weights[at] = weight
    story["squares"] += float(weights[at]) ** 2 - before**2


@inner
def add_terms(
    stories: Stories, slot: int, terms: Array, weights: Array, usual: Array, scale: float, room: Array
) -> None:
    """Add a post's vector, times `scale`."""
    for i in range(len(terms)):  # all are sought first, as a centroid is slow to read just after a change
        room[i] = position(stories, slot, terms[i])
    for i in range(len(terms)):
        if weights[i]:
            add_term(stories, slot, terms[i], room[i], weights[i] * scale, usual[i])


@inner
def heaviest(stories: Stories, slot: int, taken: int) -> int:
    """The position of the heaviest term, passing over the set `taken`; or -1."""
    best, most = -1, np.float32(0)
    for i in range(stories.facts[slot]["terms"]):
        weight = stories.weights[slot, i] * np.float32(1 - (taken >> i & 1))
        best, most = (i, weight) if weight > most else (best, most)
    return best


@inner
def overlap(stories: Stories, slot: int, terms: Array, weights: Array) -> tuple[float, int]:
    """The dot product of a vector with a story's centroid, and how many terms they share."""
    keys, theirs = _thirds(stories.keys, slot), _thirds(stories.weights, slot)
    first = second = third = zeros_like(theirs[0])
    for i in range(len(terms)):
        first = where(keys[0] == terms[i], weights[i], first)
        second = where(keys[1] == terms[i], weights[i], second)
        third = where(keys[2] == terms[i], weights[i], third)
    shared = count_bits(bits(first > 0)) + count_bits(bits(second > 0)) + count_bits(bits(third > 0))
    return float(total(first * theirs[0] + second * theirs[1] + third * theirs[2])), shared
