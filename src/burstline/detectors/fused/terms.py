"""Posts as vectors of stems. A stem weighs more for being rare, and for being on the rise."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.history import (
    CELLS,
    ROWS,
    WORDS_PER_POST,
    History,
    between,
    cells,
    oldest,
    volume,
)
from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import choose, kernel, prefetch, signed, unsigned
from burstline.kernels.simd import bits, load, shifted, zeros_like
from burstline.text.tokens import LINK, MENTION, NUMBER, WEAK
from burstline.text.words import Words

MOST_TERMS = 32  # of a post; a longer one is known by its opening
PRIOR_POSTS = 300  # the language at large weighs as much as this many posts of history

_WORDING_TERMS = 8  # copies are cut short and added to at the end
_RAREST = 1e-6  # beyond this, word lists say more about themselves than about a word
_RECENT_HOURS = 3
_AHEAD = 24


class Terms(NamedTuple):
    offsets: Array  # post i has the terms offsets[i]:offsets[i + 1]
    keys: Array  # never 0
    weights: Array  # each post's have length 1
    frequencies: Array  # in the language at large
    wordings: Array  # by post: equal for copies
    surges: Array  # by post: the logarithm of the greatest rise in the use of any of its terms

    @staticmethod
    def room_for(words: Words) -> "Terms":
        by_word = [np.empty(len(words.keys), kind) for kind in (np.uint32, np.float32, np.float32)]
        by_post = [np.zeros(len(words.reposts), kind) for kind in (np.uint32, np.float32)]
        return Terms._make([np.zeros_like(words.offsets), *by_word, *by_post])


@kernel
def weigh(words: Words, first: int, stop: int, history: History, tuning: Tuning, out: Terms) -> None:
    """Fill in the terms of the posts first:stop, all of one hour, and count them into the history."""
    newest, start = history.newest[0], oldest(history)
    # Rarity is judged without the last day, or a large event would make its own names common.
    settled, lately = max(newest // 2, newest - 24), max(0, newest - _RECENT_HOURS)
    at_start, at_settled = history.totals[start % ROWS], history.totals[settled % ROWS]
    at_lately, running = history.totals[lately % ROWS], history.running
    stream_scale = tuning.stream_share / (volume(history, start, settled) + PRIOR_POSTS)
    language_scale = (1 - tuning.stream_share) * WORDS_PER_POST
    usual_posts = volume(history, start, lately) + PRIOR_POSTS
    count = out.offsets[first]
    for post in range(first, stop):
        begin, squares, wording, worded = count, 0.0, np.uint32(0), 0
        recent_posts = history.seen[0] - history.posts[lately % ROWS]
        taken = zeros_like(load(running, 0, MOST_TERMS))
        for i in range(unsigned(words.offsets[post]), unsigned(words.offsets[post + 1])):
            soon = words.stems[unsigned(min(signed(i) + _AHEAD, len(words.stems) - 1))] & (CELLS - 1)
            for totals in (at_start, at_settled, at_lately, running):
                prefetch(totals, soon)
            term, flags = max(words.stems[i], np.uint32(1)), words.flags[i]
            skipped = (flags & LINK != 0) | (flags & (WEAK | NUMBER) == WEAK) | (count - begin == MOST_TERMS)
            kept = ~skipped & (bits(taken == term) == 0)
            taken = choose(kept, shifted(taken, term), taken)
            out.keys[unsigned(count)], out.frequencies[unsigned(count)] = term, words.frequencies[i]
            telling = kept & (worded < _WORDING_TERMS) & (flags & MENTION == 0)
            count, wording, worded = count + kept, np.uint32(wording + term * telling), worded + telling
        for i in range(unsigned(begin), unsigned(count)):
            term, general = out.keys[i], out.frequencies[i]
            share = language_scale * max(general, _RAREST) + stream_scale * between(
                at_start, at_settled, term
            )
            weight = 1 - np.log(np.float32(share))
            usual = between(at_start, at_lately, term) + PRIOR_POSTS * WORDS_PER_POST * general + 0.3
            surge = (between(at_lately, running, term) + 1) / (recent_posts * usual / usual_posts + 1)
            rise = min(max(np.log(np.float32(surge)), 0), 3)
            weight *= 1 + tuning.surge_weight * rise
            out.weights[i], out.surges[post] = weight, max(out.surges[post], rise)
            squares += weight * weight
        for i in range(unsigned(begin), unsigned(count)):
            out.weights[i] *= 1 / np.sqrt(squares)
            for cell in cells(out.keys[i]):
                running[cell] += 1
        out.offsets[post + 1], out.wordings[post] = count, wording
        history.seen[0] += 1
