"""When a story stops taking posts."""

import numpy as np

from burstline.detectors.fused.memory.stories import Record, Stories
from burstline.detectors.fused.tuning import SLOTS, Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel


@inner
def closes_at(story: Record, tuning: Tuning) -> float:
    after_burst = story["burst"] + tuning.quiet
    closes = after_burst if story["reported"] else max(after_burst, story["born"] + tuning.lifetime)
    return float(min(closes, story["limit"]))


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
