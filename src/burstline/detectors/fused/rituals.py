"""Comparing a burst with the earlier ones: is it a ritual?"""

from burstline.detectors.fused.bursts import Burst
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.tuning import (
    ALIKE,
    CENTROID_TERMS,
    DAY,
    KEPT_BURSTS,
    KEPT_DAYS,
    KEY_TERMS,
    RITUAL_MARGIN,
)
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner

_WEEK = 7  # days


@inner
def record_burst(memory: Memory, slot: int, burst: Burst, keys: int, now: float) -> None:
    """Remember a story's burst, whose key terms are in the room, with what came before it."""
    count, usual, echoes = memory.burst_count[0], 0, 0
    for earlier in range(count - 1, max(count - KEPT_BURSTS, 0) - 1, -1):
        other = memory.bursts[earlier % KEPT_BURSTS]
        lag = now - other["hour"]
        if lag > KEPT_DAYS * DAY + RITUAL_MARGIN:
            break
        days = round(lag / DAY)
        if (
            days
            and abs(lag - days * DAY) <= RITUAL_MARGIN
            and _is_alike(memory.room.keys[:keys], other["terms"])
        ):
            usual, echoes = max(usual, other["posts"]), echoes | 1 << days

    row = memory.stories.facts[slot]["burst"] = count % KEPT_BURSTS
    own = memory.bursts[row]
    own["story"], own["hour"], own["posts"] = memory.stories.facts[slot]["number"], now, burst.observed
    own["usual"] = usual if _has_rhythm(echoes) else 0
    own["onset"], own["evidence"], own["rate"] = burst.onset, burst.evidence, burst.rate
    set_keys(memory, slot, keys)
    memory.burst_count[0] += 1


@inner
def _has_rhythm(echoes: int) -> bool:
    """Bit d says that a burst like it came at this time d days ago.

    Yesterday or a week ago will do, and so will two days in a row or at even steps. News that lasts breaks
    again at odd steps, and often at the same working hour.
    """
    found = echoes & (1 << 1 | 1 << _WEEK | echoes >> 1)
    for days in range(1, _WEEK):
        found |= echoes >> days & echoes >> 2 * days & 1
    return found != 0


@inner
def _is_alike(keys: Array, terms: Array) -> bool:
    shared = 0
    for key in keys:
        for term in terms:
            shared += key == term
    return shared >= min(ALIKE, len(keys))


@inner
def set_keys(memory: Memory, slot: int, keys: int) -> None:
    """Know a story's burst by the key terms in the room.

    All its terms are kept too, as a ritual may open tomorrow with any of its wordings.
    """
    own = memory.bursts[memory.stories.facts[slot]["burst"]]
    for key in range(KEY_TERMS):
        own["keys"][key] = memory.room.keys[key] if key < keys else 0
    for at in range(CENTROID_TERMS):
        own["terms"][at] = memory.stories.keys[slot, at] if at < memory.stories.facts[slot]["terms"] else 0
