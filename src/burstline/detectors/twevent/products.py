"""The dot products of the segments' tf-idf pseudo-documents, summed word by word.

A rare word adds to a few products, one at a time. A common one adds to most of them, and the processor
does that faster for whole rows and many words together.
"""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, kernel, prefetch, unsigned
from burstline.kernels.simd import LANES, load, store, zeros_like
from burstline.kernels.tally import Rows

_TILE = 4 * LANES  # columns
_TOGETHER = 48  # common words
_COMMON = 20  # a word is, if the pseudo-documents use it once for every so many segments
_AHEAD = 8


class _Uses(NamedTuple):
    """The uses of words, in the posts that hold a segment."""

    loads: Array  # by word: its uses in all the pseudo-documents
    ends: Array  # by word: the end of its uses, which follow those of the word before
    spans: Array  # by use: where its post's segments start and stop


class _Space(NamedTuple):
    counts: Array  # [i, segment]: the uses of the i-th word at hand in a pseudo-document
    weights: Array  # by word at hand: its idf, squared
    listed: Array
    factors: Array


def dot_products(held: Rows, count: int, words: Rows, idf: Array) -> Array:
    """A matrix that gives the products when it is added to its transpose."""
    width = -(-count // _TILE) * _TILE
    products = aligned_zeros((count, width), np.float32)
    uses = _Uses(
        np.zeros(len(idf), np.int64), np.zeros(len(idf), np.uint32), np.empty((len(words.ids), 2), np.uint32)
    )
    room = max(count, _TOGETHER) + 1
    counts = aligned_zeros((_TOGETHER, width), np.float32)
    space = _Space(
        counts, np.empty(_TOGETHER, np.float32), np.empty(room, np.uint32), np.empty(room, np.float32)
    )
    _dot_products(held, words, idf, uses, space, products)
    return products[:, :count]


@kernel
def _dot_products(held: Rows, words: Rows, idf: Array, uses: _Uses, space: _Space, products: Array) -> None:
    _list_uses(held, words, uses)
    waiting, first = 0, np.uint32(0)
    for word in range(len(idf)):
        stop, counts, weight = uses.ends[word], space.counts[waiting], idf[word] * idf[word]
        if first == stop:
            continue
        common, holders = _COMMON * uses.loads[word] > len(products), unsigned(0)
        for use in range(first, stop):
            prefetch(held.ids, uses.spans[min(use + _AHEAD, uses.ends[-1] - 1), 0])
            for i in range(uses.spans[use, 0], uses.spans[use, 1]):
                segment = np.uint32(held.ids[i])
                if not common:
                    space.listed[holders] = segment
                    holders += unsigned(counts[segment] == 0)
                counts[segment] += np.float32(1)
        if common:
            space.weights[waiting] = weight
            waiting += 1
        else:
            _add_rare(counts, space.listed[:holders], weight, space.factors, products)
        if waiting == _TOGETHER:
            _add_common(space, products)
            waiting = 0
        first = stop
    if waiting:
        _add_common(space, products)


@inner
def _list_uses(held: Rows, words: Rows, uses: _Uses) -> None:
    """A counting sort by word."""
    for post in range(len(held.offsets) - 1):
        size = held.offsets[post + 1] - held.offsets[post]
        if size:
            for word in words.ids[words.offsets[post] : words.offsets[post + 1]]:
                uses.ends[np.uint32(word)] += 1
                uses.loads[np.uint32(word)] += size
    total = 0
    for word in range(len(uses.ends)):
        total += uses.ends[word]
        uses.ends[word] = total - uses.ends[word]
    for post in range(len(held.offsets) - 1):
        first, stop = held.offsets[post], held.offsets[post + 1]
        if first < stop:
            for word in words.ids[words.offsets[post] : words.offsets[post + 1]]:
                use = uses.ends[np.uint32(word)]
                uses.spans[use, 0], uses.spans[use, 1], uses.ends[np.uint32(word)] = first, stop, use + 1


@inner
def _add_rare(counts: Array, holders: Array, weight: np.float32, factors: Array, products: Array) -> None:
    """Add one word, and clear its counts."""
    for i in range(len(holders)):
        factors[i], counts[holders[i]] = counts[holders[i]], 0
    for i in range(len(holders)):
        row, factor = products[holders[i]], weight * factors[i]
        for j in range(i):
            row[holders[j]] += factor * factors[j]
        row[holders[i]] += factor * factors[i] * np.float32(0.5)


@inner
def _add_common(space: _Space, products: Array) -> None:
    """Add the words at hand, and clear their counts. A row is filled from the tile of its diagonal on."""
    width = products.shape[1]
    for segment in range(len(products)):
        found = unsigned(0)
        for word in range(_TOGETHER):
            count = space.counts[word, segment]
            space.listed[found], space.factors[found] = word * width, count * space.weights[word]
            found += unsigned(count > 0)
        own = segment - segment % _TILE
        for column in range(own, width, _TILE):
            sums = zeros_like(load(products, segment * width + column, _TILE))
            for i in range(found):
                sums = sums + load(space.counts, space.listed[i] + column, _TILE) * space.factors[i]
            sums = sums * (0.5 if column == own else 1)  # within that tile, a pair is met from both sides
            store(products, segment * width + column, load(products, segment * width + column, _TILE) + sums)
    for word in range(_TOGETHER):
        for segment in range(width):
            space.counts[word, segment] = 0
