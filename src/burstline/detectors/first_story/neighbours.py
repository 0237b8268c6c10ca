"""The nearest earlier post: sought in the hash tables and, failing that, exactly among the latest posts."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.first_story.hyperplanes import BITS, TABLES
from burstline.detectors.first_story.vectors import WIDTH, Vectors
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, kernel, prefetch, signed, unsigned
from burstline.kernels.simd import LANES, load, shifted, store, total, where, zeros_like

MEMORY = 1 << 18  # posts; post n lies in slot n % MEMORY until a later one takes it
CLOSE = 0.5  # the cosine that a post must pass to be old news: one minus the paper's t
_DEPTH = 8  # posts in a bucket
_COMPARED = 3 * TABLES
_RECENT = 2000
_LINKED = 2048  # at least _RECENT, and quicker to divide by
_CHAINS = 1 << 16


class Index(NamedTuple):
    """Beside these, the search keeps the remembered posts' `Vectors`, a row for each slot."""

    tables: Array  # [table, bucket] holds slots, newest first; MEMORY stands for none
    # An inverted index of the latest posts. An entry is a post's number times WIDTH, plus a place in its row.
    newest: Array  # the last entry, by a term's low bits
    earlier: Array  # for each entry, the one before it with the same low bits

    @classmethod
    def new(cls) -> "Index":
        tables = aligned_zeros((TABLES, 1 << BITS, _DEPTH), np.int32)
        tables[:] = MEMORY
        return cls(tables, np.full(_CHAINS, -1, np.int64), np.zeros(_LINKED * WIDTH, np.int64))


class _Space(NamedTuple):
    """Room to work in. The counts and sums are left at zero after each post."""

    votes: Array  # by slot: the tables in which it shares the post's bucket
    found: Array
    chosen: Array
    tally: Array  # how many slots have each number of votes
    sums: Array
    places: Array  # 0, 1, 2 ... along a row


def search(vectors: Vectors, buckets: Array, first: int, kept: Vectors, index: Index) -> tuple[Array, Array]:
    """Look up and remember posts numbered from `first`: each neighbour's slot, or -1, and its cosine."""
    slots, cosines = np.full(len(buckets), -1, np.int64), np.zeros(len(buckets), np.float32)
    found, chosen, tally = np.zeros((3, TABLES * _DEPTH + 1), np.uint32)
    space = _Space(
        np.zeros(MEMORY + 1, np.uint8),
        found,
        chosen,
        tally,
        np.zeros(_LINKED, np.float32),
        np.arange(WIDTH, dtype=np.uint32),
    )
    _search(vectors, buckets, first, kept, index, space, slots, cosines)
    return slots, cosines


@kernel
def _search(
    new: Vectors,
    buckets: Array,
    first: int,
    kept: Vectors,
    index: Index,
    space: _Space,
    slots: Array,
    cosines: Array,
) -> None:
    for post in range(len(buckets)):
        number, size = first + post, new.sizes[post]
        terms, weights = new.terms[post, :size], new.weights[post, :size]
        if size:
            count = _vote(
                buckets[post], buckets[min(post + 1, len(buckets) - 1)], number % MEMORY, index.tables, space
            )
            count = _most_voted(count, space)
            slot, cosine = _nearest_chosen(terms, weights, count, kept, space)
            if cosine <= CLOSE:
                slot, cosine = _nearest_recent(terms, weights, number, kept, index, space.sums, slot, cosine)
            slots[post], cosines[post] = slot, min(cosine, 1)
        _remember(terms, weights, number, kept, index)


@inner
def _vote(buckets: Array, following: Array, own: int, tables: Array, space: _Space) -> int:
    """List the posts in these buckets, and put the new post at the front of each."""
    count = unsigned(0)
    for table in range(TABLES):
        prefetch(tables, ((table << BITS) + following[table]) * _DEPTH)
        for place in range(_DEPTH):
            slot = np.uint32(tables[table, buckets[table], place])
            votes = space.votes[slot]
            space.found[count], space.votes[slot] = slot, min(votes + 1, TABLES) * (slot != MEMORY)
            count += unsigned((votes == 0) & (slot != MEMORY))
        start = ((table << BITS) + buckets[table]) * _DEPTH
        store(tables, start, shifted(load(tables, start, _DEPTH), own))
    return signed(count)


@inner
def _most_voted(count: int, space: _Space) -> int:
    """Choose up to 3L of the posts found. Among equals, those found first are taken."""
    several = 0
    for i in range(count):
        votes = space.votes[space.found[i]]
        if votes > 1:
            space.tally[votes] += 1
            several += 1
    least, room = 1, _COMPARED - several  # those with more than `least` votes leave this much room
    while room < 0:
        least += 1
        room += space.tally[least]
    chosen = np.uint32(0)
    for i in range(count):
        slot = space.found[i]
        votes, space.votes[slot], space.chosen[chosen] = space.votes[slot], 0, slot
        chosen = np.uint32(chosen + ((votes > least) | ((votes == least) & (room > 0))))
        room -= votes == least
    for votes in range(TABLES + 1):
        space.tally[votes] = 0
    return int(chosen)


@inner
def _nearest_chosen(
    terms: Array, weights: Array, count: int, kept: Vectors, space: _Space
) -> tuple[int, float]:
    nearest, best = -1, 0.0
    for i in range(count):
        soon = space.chosen[min(i + 12, count - 1)]
        prefetch(kept.sizes, soon)
        prefetch(kept.terms, soon * WIDTH)
        prefetch(kept.weights, soon * WIDTH)
        slot, cosine = space.chosen[i], 0.0
        for first in range(0, kept.sizes[slot], LANES):
            start = slot * WIDTH + first
            keys, theirs = load(kept.terms, start, LANES), load(kept.weights, start, LANES)
            ours = zeros_like(theirs)
            for at in range(len(terms)):
                ours = where(keys == terms[at], weights[at], ours)
            cosine += total(where(load(space.places, first, LANES) < kept.sizes[slot], ours * theirs, 0))
        if cosine > best:
            nearest, best = signed(slot), cosine
    return nearest, best


@inner
def _nearest_recent(
    terms: Array,
    weights: Array,
    number: int,
    kept: Vectors,
    index: Index,
    sums: Array,
    nearest: int,
    best: float,
) -> tuple[int, float]:
    """The back-off: improve on the nearest post so far, if one of the latest is nearer."""
    oldest = max(number - _RECENT, 0) * WIDTH
    for at in range(len(terms)):
        entry = index.newest[terms[at] % _CHAINS]
        while entry >= oldest:
            slot, place = entry // WIDTH % MEMORY, entry % WIDTH
            if kept.terms[slot, place] == terms[at]:
                sums[slot % _LINKED] += weights[at] * kept.weights[slot, place]
                if sums[slot % _LINKED] > best:
                    nearest, best = slot, sums[slot % _LINKED]
            entry = index.earlier[entry % (_LINKED * WIDTH)]
    for i in range(_LINKED):
        sums[i] = 0
    return nearest, best


@inner
def _remember(terms: Array, weights: Array, number: int, kept: Vectors, index: Index) -> None:
    slot = number % MEMORY
    kept.sizes[slot] = len(terms)
    for at in range(len(terms)):
        kept.terms[slot, at], kept.weights[slot, at] = terms[at], weights[at]
        entry, chain = number * WIDTH + at, terms[at] % _CHAINS
        index.earlier[entry % (_LINKED * WIDTH)], index.newest[chain] = index.newest[chain], entry
