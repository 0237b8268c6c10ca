"""What the segmenter knows of words and phrases, from Wikipedia and from the stream."""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.hashing import empty_index, enter_all, fill
from burstline.text.counts import Counts

# Columns of `facts`: uses in the stream; exp(Q(s)) - 1; the share of Wikipedia's running words.
USES, GAIN, SHARE, FACTS = range(4)


class Phrases(NamedTuple):
    """Wikipedia's phrases. Every beginning of a phrase is there too, with probability 0 if need be."""

    keys: Array
    link_probabilities: Array
    shares: Array  # of Wikipedia's running words; 0 where unknown


class PhraseModel(NamedTuple):
    """A word's or a phrase's row here is its id."""

    lookup: Array
    keys: Array
    facts: Array  # with a last row of zeros, for the id -1
    total: float  # words counted

    @staticmethod
    def of(phrases: Phrases, *counts: Counts) -> "PhraseModel":
        room = len(phrases.keys) + sum(len(part.keys) for part in counts)
        lookup, keys, facts = (
            empty_index(room),
            np.empty(room, np.uint64),
            np.zeros((room + 1, FACTS), np.float32),
        )
        size = len(phrases.keys)
        fill(lookup, phrases.keys)
        keys[:size], facts[:size, GAIN], facts[:size, SHARE] = (
            phrases.keys,
            np.expm1(phrases.link_probabilities),
            phrases.shares,
        )
        for part in counts:
            rows, first = enter_all(lookup, part.keys, size)
            keys[size : size + len(first)] = part.keys[first]
            np.add.at(
                facts.reshape(-1), rows * np.int64(FACTS) + USES, part.counts.astype(np.float32, copy=False)
            )
            size += len(first)
        return PhraseModel(lookup, keys[:size], facts[: size + 1], float(sum(part.total for part in counts)))
