"""Runs of words that no punctuation parts, and how often the stream uses them."""

from collections.abc import Iterator

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel, unsigned
from burstline.kernels.hashing import chain
from burstline.text.counts import Counts, count_repeats
from burstline.text.tokens import STARTS
from burstline.text.words import Words

LONGEST = 5  # words in a segment
LONGEST_LEARNT = 3  # without Wikipedia's help, a longer phrase loses to its two halves


def ngrams(words: Words, longest: int) -> Iterator[tuple[Array, Array]]:
    """For each size from 1 up: where the n-grams start, and their keys."""
    positions, keys = np.arange(len(words.keys), dtype=np.int32), words.keys
    yield positions, keys
    for size in range(2, longest + 1):
        positions, keys = lengthen(words, size, positions, keys, positions)
        yield positions, keys


def lengthen(words: Words, size: int, positions: Array, keys: Array, rows: Array) -> tuple[Array, Array]:
    """Add the next word to each n-gram whose row is not negative, making those of this size."""
    longer = np.empty_like(positions), np.empty_like(keys)
    count = lengthen_into(words.keys, words.flags, size, positions, keys, rows, *longer)
    return longer[0][:count], longer[1][:count]


def count_ngrams(words: Words) -> Counts:
    singles, *longer = (keys for _, keys in ngrams(words, LONGEST_LEARNT))
    return count_repeats([singles.copy(), *longer], len(words.keys))


@kernel
def lengthen_into(
    words: Array, flags: Array, size: int, starts: Array, keys: Array, rows: Array, kept: Array, longer: Array
) -> int:
    """`lengthen`, for kernels. `kept` and `longer` may be `starts` and `keys`. Return how many they hold."""
    count = 0
    for i in range(len(starts)):
        last = unsigned(starts[i] + size - 1)
        if last < unsigned(len(words)):
            kept[unsigned(count)], longer[unsigned(count)] = starts[i], chain(keys[i], words[last])
            count += (rows[i] >= 0) & (flags[last] & STARTS == 0)
    return count
