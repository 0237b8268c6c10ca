"""How alike two event segments are, in their posts' words and in their timing (equations 9 and 10)."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from burstline.arrays import Array
from burstline.compiled import inner, kernel
from burstline.detectors.tally import count_holders
from burstline.workers import in_parallel

_LARGE = 700  # segments; so large a window is one of few, and needs the cores to itself


class Rows(NamedTuple):
    """For each post, some ids."""

    offsets: Array
    ids: Array


class _Space(NamedTuple):
    latest: Array  # by word: its last use in the sub-window, plus one
    earlier: Array  # by use: the one before, plus one
    posts: Array  # by use
    words: Array  # those used in the sub-window
    counts: Array  # by segment: the current word's uses in its pseudo-document
    holders: Array  # the segments whose count is not 0


def holdings(offsets: Array, numbers: Array, count: int) -> Rows:
    """The event segments of each post, once each."""
    held = Rows(np.zeros_like(offsets), np.empty(len(numbers), np.int32))
    _holdings(Rows(offsets, numbers), np.full(count, -1, np.int32), held)
    return Rows(held.offsets, held.ids[: held.offsets[-1]])


def similarities(held: Rows, count: int, words: Rows, cuts: Array) -> Array:
    """Equation 9 for every pair. Sub-window m is the posts cuts[m]:cuts[m + 1]."""
    size = int(words.ids.max(initial=0)) + 1
    holders = np.maximum(count_holders(words.offsets, words.ids, size), 1)
    idf = np.log((len(words.offsets) - 1) / holders.astype(np.float32))
    totals = np.bincount(held.ids, minlength=count)

    def within(cut: tuple[int, int]) -> Array:
        start, stop = cut
        uses = words.offsets[stop] - words.offsets[start] + 1
        lists = [np.zeros(room, np.int32) for room in (size, uses, uses, uses)]
        space = _Space._make([*lists, np.zeros(count, np.float32), np.zeros(count + 1, np.int32)])
        products = np.zeros((count, count), np.float32)
        _dot_products(held, words, idf, start, stop, space, products)
        share = np.bincount(held.ids[held.offsets[start] : held.offsets[stop]], minlength=count) / totals
        scale = (share / np.sqrt(np.maximum(products.diagonal(), 1e-12))).astype(np.float32)
        products *= np.outer(scale, scale)
        return products

    used = [(start, stop) for start, stop in pairwise(cuts) if held.offsets[start] < held.offsets[stop]]
    similar = np.zeros((count, count), np.float32)
    for products in (in_parallel if count > _LARGE else map)(within, used):
        similar += products
    np.fill_diagonal(similar, 0)
    return similar + similar.T


@kernel
def _holdings(numbers: Rows, last_post: Array, out: Rows) -> None:
    count = 0
    for post in range(len(numbers.offsets) - 1):
        for i in range(numbers.offsets[post], numbers.offsets[post + 1]):
            if numbers.ids[i] >= 0 and last_post[numbers.ids[i]] != post:
                last_post[numbers.ids[i]], out.ids[count] = post, numbers.ids[i]
                count += 1
        out.offsets[post + 1] = count


@kernel
def _dot_products(
    held: Rows, words: Rows, idf: Array, start: int, stop: int, space: _Space, products: Array
) -> None:
    """The dot products of the segments' tf-idf pseudo-documents, summed word by word.

    A pair's product is split between its two places in `products`.
    """
    used, before = 0, words.offsets[start]
    for post in range(start, stop):
        if held.offsets[post] < held.offsets[post + 1]:
            for use in range(words.offsets[post], words.offsets[post + 1]):
                word = words.ids[use]
                if word >= 0:
                    space.words[used] = word
                    used += space.latest[word] == 0
                    space.earlier[use - before], space.posts[use - before] = space.latest[word], post
                    space.latest[word] = use - before + 1
    for word in space.words[:used]:
        holders, use = 0, space.latest[word]
        while use:
            post = space.posts[use - 1]
            for i in range(held.offsets[post], held.offsets[post + 1]):
                holder = np.uint32(held.ids[np.uint64(i)])
                space.holders[np.uint64(holders)] = holder
                holders += space.counts[holder] == 0
                space.counts[holder] += 1
            use = space.earlier[use - 1]
        space.latest[word] = 0
        _add_outer_product(space.counts, space.holders[:holders], idf[word] * idf[word], products)
        for holder in space.holders[:holders]:
            space.counts[holder] = 0


@inner
def _add_outer_product(counts: Array, holders: Array, weight: np.float32, products: Array) -> None:
    dense = 12 * len(holders) > len(counts)
    for i in range(len(holders)):
        holder = np.uint64(holders[i])
        row, factor = products[holder], weight * counts[holder]
        if dense:  # whole runs go through the vector unit
            for other in range(holder, np.uint64(len(counts))):
                row[other] += factor * counts[other]
        else:
            for j in range(np.uint64(i), np.uint64(len(holders))):
                row[np.uint32(holders[j])] += factor * counts[np.uint32(holders[j])]
