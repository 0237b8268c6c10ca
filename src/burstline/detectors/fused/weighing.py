"""Posts as vectors of terms. A term weighs more for being rare, and for being on the rise."""

import numpy as np

from burstline.detectors.fused.memory.history import (
    History,
    between,
    count_post,
    oldest,
    posts_before,
    volume,
)
from burstline.detectors.fused.memory.terms import Terms, pick_terms
from burstline.detectors.fused.tuning import (
    HISTORY_HOURS,
    MOST_RISE,
    PRIOR_POSTS,
    PRIOR_USES,
    RAREST,
    RECENT_HOURS,
    UNSETTLED_HOURS,
    WORDS_PER_POST,
    Tuning,
)
from burstline.kernels.compiled import kernel, unsigned
from burstline.text.words import Words


@kernel
def weigh(words: Words, first: int, stop: int, history: History, tuning: Tuning, out: Terms) -> None:
    """Fill in the terms of the posts first:stop, all of one hour, and count them into the history."""
    newest, start = history.newest[0], oldest(history)
    settled, lately = max(newest // 2, newest - UNSETTLED_HOURS), max(0, newest - RECENT_HOURS)
    at_start, at_settled = history.totals[start % HISTORY_HOURS], history.totals[settled % HISTORY_HOURS]
    at_lately, at_present = history.totals[lately % HISTORY_HOURS], history.running
    stream_scale = tuning.stream_share / (volume(history, start, settled) + PRIOR_POSTS)
    language_scale = (1 - tuning.stream_share) * WORDS_PER_POST
    usual_posts = volume(history, start, lately) + PRIOR_POSTS
    for post in range(first, stop):
        pick_terms(words, post, (at_start, at_settled, at_lately, at_present), out)
        begin, end = unsigned(out.offsets[post]), unsigned(out.offsets[post + 1])
        recent_posts, squares = history.seen[0] - posts_before(history, lately), 0.0
        for i in range(begin, end):
            term, general = out.keys[i], out.frequencies[i]
            share = language_scale * max(general, RAREST) + stream_scale * between(at_start, at_settled, term)
            rarity = 1 - np.log(np.float32(share))
            usual = between(at_start, at_lately, term) + PRIOR_POSTS * WORDS_PER_POST * general + PRIOR_USES
            surge = (between(at_lately, at_present, term) + 1) / (recent_posts * usual / usual_posts + 1)
            rise = min(max(np.log(np.float32(surge)), 0), MOST_RISE)
            weight = rarity * (1 + tuning.surge_weight * rise)
            out.weights[i], out.rises[post] = weight, max(out.rises[post], rise)
            squares += weight * weight
        for i in range(begin, end):
            out.weights[i] *= 1 / np.sqrt(squares)
        count_post(history, out.keys[begin:end])
