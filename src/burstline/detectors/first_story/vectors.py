"""Posts as unit tf-idf vectors. A vector is weighed once, by the stream as it stood when the post arrived."""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array, aligned_zeros
from burstline.kernels.compiled import inner, kernel, prefetch
from burstline.text.tokens import LINK, MENTION
from burstline.text.words import Words

WIDTH = 32  # a post keeps this many of its heaviest terms
_READ = 512  # and no more than this many of its words are looked at
_COUNTERS = 1 << 22
_HALF_LIFE = 1 << 22  # posts; halving the counts keeps an endless vocabulary from filling the counters


class Vectors(NamedTuple):
    """Row i has terms[i, :sizes[i]], with their weights."""

    sizes: Array
    terms: Array
    weights: Array

    @classmethod
    def new(cls, rows: int) -> "Vectors":
        shape = (rows, WIDTH)
        return cls(
            np.zeros(rows, np.uint8), aligned_zeros(shape, np.uint32), aligned_zeros(shape, np.float32)
        )


class Frequencies(NamedTuple):
    holders: Array  # how many posts have held a term, by its low bits
    total: Array  # one number: how many posts were counted

    @classmethod
    def new(cls) -> "Frequencies":
        return cls(np.zeros(_COUNTERS, np.int32), np.zeros(1, np.int64))


def weigh(words: Words, seen: Frequencies) -> Vectors:
    """The vectors of the next posts, which `seen` then counts too."""
    out = Vectors.new(len(words.offsets) - 1)
    terms = (words.keys >> np.uint64(32)).astype(np.uint32)
    _weigh(words.offsets, terms, words.flags, seen, np.empty(_READ, np.uint32), np.empty(_READ), out)
    return out


@kernel
def _weigh(
    offsets: Array, terms: Array, flags: Array, seen: Frequencies, own: Array, weights: Array, out: Vectors
) -> None:
    for post in range(len(out.sizes)):
        size = 0
        for i in range(offsets[post], min(offsets[post + 1], offsets[post] + _READ)):
            prefetch(seen.holders, terms[min(i + 16, len(terms) - 1)] % _COUNTERS)
            if not flags[i] & (LINK | MENTION):
                own[size], weights[size], at = terms[i], 0, 0
                while own[at] != terms[i]:
                    at += 1
                weights[at] += 1
                size += at == size
        seen.total[0] += 1
        for at in range(size):
            counter = own[at] % _COUNTERS
            seen.holders[counter] = min(seen.holders[counter] + 1, seen.total[0])
            weights[at] *= np.log((seen.total[0] + 1) / (seen.holders[counter] + 0.5))
        _keep(own, weights, size, out, post)
        if seen.total[0] == 2 * _HALF_LIFE:
            seen.total[0] = _HALF_LIFE
            for counter in range(_COUNTERS):
                seen.holders[counter] >>= 1


@inner
def _keep(terms: Array, weights: Array, size: int, out: Vectors, row: int) -> None:
    while size > WIDTH:
        lightest = 0
        for at in range(size):
            if weights[at] < weights[lightest]:
                lightest = at
        size -= 1
        terms[lightest], weights[lightest] = terms[size], weights[size]
    squares = 0.0
    for at in range(size):
        squares += weights[at] ** 2
    out.sizes[row] = size
    for at in range(size):
        out.terms[row, at], out.weights[row, at] = terms[at], weights[at] / np.sqrt(squares)
