"""When a story stops taking posts."""

import numpy as np

from burstline.detectors.fused.memory.rates import Rates, posts_a_day
from burstline.detectors.fused.memory.stories import CHATTER, Record, Stories
from burstline.detectors.fused.tuning import DAY, LONGEST_POSTS, SLOTS, Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel


@inner
def lifetime(rates: Rates, tuning: Tuning) -> float:
    """Shorter in a very large stream, to bound the memory."""
    return min(tuning.lifetime, max(DAY * LONGEST_POSTS / posts_a_day(rates), tuning.lifetime / 4))


@inner
def closes_at(story: Record, tuning: Tuning) -> float:
    if story["status"] == CHATTER:
        return float(story["limit"])
    return float(min(story["last"] + tuning.quiet, story["limit"]))


@inner
def is_open(story: Record, now: float, tuning: Tuning) -> bool:
    return bool(story["size"] > 0 and now < closes_at(story, tuning))


def open_slots(stories: Stories, now: float, tuning: Tuning) -> Array:
    marks = np.empty(SLOTS, np.bool_)
    _mark_open(stories.facts, now, tuning, marks)
    return marks


@kernel
def _mark_open(facts: Array, now: float, tuning: Tuning, marks: Array) -> None:
    for slot in range(SLOTS):
        marks[slot] = is_open(facts[slot], now, tuning)
