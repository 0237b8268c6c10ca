"""The terms of a batch of posts.

A post's terms are also written as marks: 15 bits of each, and a lowest bit that is set for a term from a
hashtag. A post's marks fill one cache line, and are compared all at once.
"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.tuning import MOST_TERMS, WORDING_TERMS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import choose, inner, kernel, unsigned
from burstline.kernels.simd import bits, load, shifted, zeros_like
from burstline.text.tokens import HASHTAG, LINK, MENTION, NUMBER, WEAK
from burstline.text.words import Words

MARKS = 1 << 16


class Terms(NamedTuple):
    offsets: Array  # post i has the terms offsets[i]:offsets[i + 1]
    keys: Array  # never 0
    frequencies: Array  # in the language at large
    marks: Array  # a row for each post, ending in zeros
    wordings: Array  # by post: equal for copies

    @staticmethod
    def room_for(posts: int, words: int) -> "Terms":
        return Terms(
            np.zeros(posts + 1, np.int64),
            np.zeros(words + MOST_TERMS, np.uint32),
            np.empty(words + MOST_TERMS, np.float32),
            np.zeros((posts, MOST_TERMS), np.uint16),
            np.zeros(posts, np.uint32),
        )


def terms_of(words: Words) -> Terms:
    """Each post's first distinct stems, less links and stop words."""
    out = Terms.room_for(len(words.reposts), len(words.keys))
    _pick(words, np.zeros(MOST_TERMS + 1, np.uint16), out)
    return out


@inner
def mark_of(term: np.uint32) -> np.uint16:
    """As it is written outside a hashtag. Never 0."""
    return np.uint16(max(int(term) >> 16 & 0xFFFE, 2))


@inner
def places(marks: Array, row: int, term: np.uint32) -> int:
    """A bit for each place in a post's marks that holds this term."""
    return bits((load(marks, row * MOST_TERMS, MOST_TERMS) & 0xFFFE) == mark_of(term))


@inner
def tagged_places(marks: Array, row: int) -> int:
    return bits((load(marks, row * MOST_TERMS, MOST_TERMS) & 1) == 1)


@kernel
def _pick(words: Words, marks: Array, out: Terms) -> None:
    for post in range(len(out.wordings)):
        begin = count = out.offsets[post]
        wording, worded = np.uint32(0), 0
        taken = zeros_like(load(out.keys, 0, MOST_TERMS))
        for i in range(unsigned(words.offsets[post]), unsigned(words.offsets[post + 1])):
            term, flags = max(words.stems[i], np.uint32(1)), words.flags[i]
            skipped = (flags & LINK != 0) | (flags & (WEAK | NUMBER) == WEAK) | (count - begin == MOST_TERMS)
            kept = ~skipped & (bits(taken == term) == 0)
            taken = choose(kept, shifted(taken, term), taken)
            out.keys[unsigned(count)], out.frequencies[unsigned(count)] = term, words.frequencies[i]
            marks[unsigned(count - begin)] = mark_of(term) | (flags & HASHTAG != 0)
            telling = kept & (worded < WORDING_TERMS) & (flags & MENTION == 0)
            count, wording, worded = count + kept, np.uint32(wording + term * telling), worded + telling
        for i in range(count - begin):
            out.marks[post, i] = marks[i]
        out.offsets[post + 1], out.wordings[post] = count, wording
