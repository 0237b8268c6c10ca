"""The stream's latest posts, and for each term the latest posts that used it.

A term's list covers seconds if it is common and weeks if it is rare, so every term is compared with a past
of its own scale. Posts are known by their number in the stream.
"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.terms import Terms
from burstline.detectors.fused.tuning import KEPT_POSTS, KEPT_TERMS, KEPT_USES, MOST_TERMS
from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import choose, inner, prefetch, signed
from burstline.kernels.simd import bits, greatest, load, lowest_bit, store, zeros_like

_WAYS = 8  # terms that share a cache line; a new one replaces the one that was used least lately
_BUCKETS = KEPT_TERMS // _WAYS
# A term's stamp is the number of the post that last used it, with the low bits put to other use.
_PLACE, _FULL = KEPT_USES - 1, KEPT_USES
_LOW = 2 * KEPT_USES - 1

POST = np.dtype([("story", np.int64), ("author", np.uint32), ("slot", np.uint32)], align=True)


class Past(NamedTuple):
    posts: Array  # a ring, like `marks`
    marks: Array
    terms: Array  # by bucket: its keys, then their stamps
    uses: Array  # by term: a ring of post numbers, which wrap round. The oldest only says how far it reaches
    wordings: Array  # by hash: a wording, and how often it has come
    ages: Array  # room for those of a term's uses

    @staticmethod
    def new() -> "Past":
        return Past(
            aligned_zeros((KEPT_POSTS,), POST),
            aligned_zeros((KEPT_POSTS, MOST_TERMS), np.uint16),
            aligned_zeros((_BUCKETS, 2 * _WAYS), np.uint32),
            aligned_zeros((KEPT_TERMS, KEPT_USES), np.uint32),
            aligned_zeros((KEPT_TERMS, 2), np.uint32),
            np.zeros(KEPT_USES, np.int64),
        )


@inner
def row_of(number: int) -> int:
    return number & (KEPT_POSTS - 1)


@inner
def _bucket(term: np.uint32) -> int:
    return signed(term) & (_BUCKETS - 1)


@inner
def expect_term(past: Past, term: np.uint32) -> None:
    prefetch(past.terms, _bucket(term) * 2 * _WAYS)


@inner
def expect_use(past: Past, term: np.uint32) -> None:
    """Ask for the place of a term's next use. Finding it reads what `expect_term` asked for."""
    bucket = _bucket(term)
    way = lowest_bit(bits(load(past.terms, bucket * 2 * _WAYS, _WAYS) == term)) & (_WAYS - 1)
    prefetch(past.uses, (bucket * _WAYS + way) * KEPT_USES + (past.terms[bucket, _WAYS + way] + 1 & _PLACE))


@inner
def expect_post(past: Past, number: int) -> None:
    prefetch(past.marks, row_of(number) * MOST_TERMS)
    prefetch(past.posts, row_of(number))


@inner
def expect_wording(past: Past, wording: np.uint32) -> None:
    prefetch(past.wordings, 2 * (wording & (KEPT_TERMS - 1)))


@inner
def count_wording(past: Past, wording: np.uint32) -> int:
    """How often it has come, this time included."""
    entry = past.wordings[wording & (KEPT_TERMS - 1)]
    entry[0], entry[1] = wording, entry[1] * (entry[0] == wording) + 1
    return signed(entry[1])


@inner
def remember(past: Past, number: int, terms: Terms, post: int, author: int, story: int, slot: int) -> None:
    row = row_of(number)
    past.posts[row]["story"], past.posts[row]["author"], past.posts[row]["slot"] = story, author, slot
    store(past.marks, row * MOST_TERMS, load(terms.marks, post * MOST_TERMS, MOST_TERMS))


@inner
def add_use(past: Past, term: np.uint32, number: int) -> None:
    bucket = _bucket(term)
    keys, stamps = load(past.terms, bucket * 2 * _WAYS, _WAYS), past.terms[bucket, _WAYS:]
    ages = zeros_like(keys) + (number | _LOW) - load(past.terms, (2 * bucket + 1) * _WAYS, _WAYS)
    hit, free, oldest = bits(keys == term), bits(keys == 0), bits(ages == greatest(ages))
    if hit:
        way = lowest_bit(hit)
        low = (stamps[way] & _LOW) + 1
        low = low & _LOW | (low >> 1 & _FULL)
    else:
        way = lowest_bit(choose(free > 0, free, oldest))
        # Had this term been used since the one that it replaces, it would still be here.
        past.uses[bucket * _WAYS + way, 0] = stamps[way] & ~_LOW if past.terms[bucket, way] else -1
        past.terms[bucket, way], low = term, 1
    stamps[way] = number & ~_LOW | low
    past.uses[bucket * _WAYS + way, low & _PLACE] = number


@inner
def list_uses(past: Past, term: np.uint32, number: int) -> tuple[int, int]:
    """Fill `past.ages` with how many posts ago a term was used, latest first.

    Return how many uses there are, and the age before which nothing is known.
    """
    bucket, reach = _bucket(term), min(number + 1, KEPT_POSTS)
    hit = bits(load(past.terms, bucket * 2 * _WAYS, _WAYS) == term)
    if not hit:
        return 0, reach
    way = lowest_bit(hit)
    stamp, ring = past.terms[bucket, _WAYS + way], past.uses[bucket * _WAYS + way]
    count = _PLACE if stamp & _FULL else signed(stamp & _PLACE)
    reach = min(reach, signed(np.uint32(number - ring[(stamp - count) & _PLACE])))
    for i in range(count):
        past.ages[i] = np.uint32(number - ring[(stamp - i) & _PLACE])
        if past.ages[i] >= reach:
            return i, reach
        expect_post(past, number - past.ages[i])
    return count, reach


@inner
def story_of(past: Past, post: int, number: int) -> tuple[int, int]:
    """The number of the story that an earlier post is in now, and the slot that it last had."""
    entry = past.posts[row_of(post)]
    while (
        number - entry["story"] < KEPT_POSTS and past.posts[row_of(entry["story"])]["story"] != entry["story"]
    ):
        entry = past.posts[row_of(entry["story"])]
    return entry["story"], signed(entry["slot"])


@inner
def redirect(past: Past, story: int, into: int, slot: int, number: int) -> None:
    """Record a merge, at the post that founded the story."""
    if number - story < KEPT_POSTS:
        past.posts[row_of(story)]["story"], past.posts[row_of(story)]["slot"] = into, slot
