"""The terms of a batch of posts."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.tuning import HISTORY_CELLS, MOST_TERMS, WORDING_TERMS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import choose, inner, prefetch, signed, unsigned
from burstline.kernels.simd import bits, load, shifted, zeros_like
from burstline.text.tokens import LINK, MENTION, NUMBER, WEAK
from burstline.text.words import Words

_AHEAD = 24  # words


class Terms(NamedTuple):
    offsets: Array  # post i has the terms offsets[i]:offsets[i + 1]
    keys: Array  # never 0
    weights: Array  # each post's have length 1
    frequencies: Array  # in the language at large
    wordings: Array  # by post: equal for copies
    rises: Array  # by post: the logarithm of the greatest rise in the use of any of its terms

    @staticmethod
    def room_for(words: Words) -> "Terms":
        by_word = [np.empty(len(words.keys), kind) for kind in (np.uint32, np.float32, np.float32)]
        by_post = [np.zeros(len(words.reposts), kind) for kind in (np.uint32, np.float32)]
        return Terms._make([np.zeros_like(words.offsets), *by_word, *by_post])


@inner
def pick_terms(words: Words, post: int, totals: tuple[Array, ...], out: Terms) -> None:
    """Fill in a post's first distinct stems, less links and stop words, and its wording.

    The next posts' counts are fetched from these rows of the history meanwhile.
    """
    begin = count = out.offsets[post]
    wording, worded = np.uint32(0), 0
    taken = zeros_like(load(totals[0], 0, MOST_TERMS))
    for i in range(unsigned(words.offsets[post]), unsigned(words.offsets[post + 1])):
        soon = words.stems[unsigned(min(signed(i) + _AHEAD, len(words.stems) - 1))] & (HISTORY_CELLS - 1)
        for row in totals:
            prefetch(row, soon)
        term, flags = max(words.stems[i], np.uint32(1)), words.flags[i]
        skipped = (flags & LINK != 0) | (flags & (WEAK | NUMBER) == WEAK) | (count - begin == MOST_TERMS)
        kept = ~skipped & (bits(taken == term) == 0)
        taken = choose(kept, shifted(taken, term), taken)
        out.keys[unsigned(count)], out.frequencies[unsigned(count)] = term, words.frequencies[i]
        telling = kept & (worded < WORDING_TERMS) & (flags & MENTION == 0)
        count, wording, worded = count + kept, np.uint32(wording + term * telling), worded + telling
    out.offsets[post + 1], out.wordings[post] = count, wording
