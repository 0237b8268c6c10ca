"""A post as a vector of terms. A term weighs more for being rare, and for being on the rise."""

import numpy as np

from burstline.detectors.fused.memory.rates import count_use, recent_hours, uses
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.tuning import MOST_RISE, RAREST, WARM_UP, WORDS_PER_POST, Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner


@inner
def weigh(memory: Memory, terms: Array, frequencies: Array, tuning: Tuning) -> tuple[float, bool]:
    """Fill in the room's `weights` and `usual` for a post's terms, and count them.

    Return the logarithm of the greatest rise in the use of any, and whether any is busy.
    """
    clock, room = memory.rates.clock[0], memory.room
    recent_posts, older_posts = clock["recent_posts"], clock["long_posts"] - clock["recent_posts"]
    per_post, per_older = 1 / (clock["long_posts"] + WARM_UP), recent_posts / (older_posts + WARM_UP)
    busy = tuning.busy * recent_hours(memory.rates)
    squares = most_rise = most_recent = 0.0
    for i in range(len(terms)):
        long, recent = uses(memory.rates, terms[i])
        in_language, in_stream = WORDS_PER_POST * max(frequencies[i], RAREST), long * per_post
        # A busy term keeps its full weight, which draws its posts into one story.
        stream_share = tuning.stream_share * (recent <= busy)
        rarity = -np.log(np.float32(in_language + stream_share * (in_stream - in_language)))
        expected = (max(long - recent, 0) + WARM_UP * in_language) * per_older
        rise = min(max(np.log(np.float32((recent + 1) / (expected + 1))), 0), MOST_RISE)
        room.weights[i] = rarity * (1 + tuning.rise_weight * rise)
        room.usual[i] = max(in_language, in_stream * (clock["long_posts"] > WARM_UP))
        squares += room.weights[i] ** 2
        most_rise, most_recent = max(most_rise, rise), max(most_recent, recent)
    for i in range(len(terms)):
        room.weights[i] *= 1 / np.sqrt(squares)
        count_use(memory.rates, terms[i])
    return most_rise, most_recent > busy
