"""Whether a burst within an event is news to that event.

Outlets word one report in many ways, and each wording bursts in turn. A development must say something else,
or bring a fresh rush of posts, as a vote does that has been talked of all day.
"""

import numpy as np

from burstline.detectors.fused.developments import Surge, Thread
from burstline.detectors.fused.memory.terms import MARKS
from burstline.detectors.fused.tuning import PAST, RUSH, SUBJECT
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel


def novel(surges: list[Surge], thread: Thread) -> list[Surge]:
    """Those that are news. Each is judged by the posts that the story had when it came to it."""
    counts = np.zeros((MARKS // 2, 2), np.int32)
    ends = np.searchsorted(thread.numbers[:-1], [(surge.onset, surge.detected) for surge in surges]).tolist()
    return [
        surge
        for surge, (first, last) in zip(surges, ends, strict=True)
        if _is_news(thread, first, last, np.array(surge.marks), surge.least, counts)
    ]


@kernel
def _is_news(thread: Thread, first: int, last: int, leading: Array, least: int, counts: Array) -> bool:
    """The burst is the posts first to last. `counts` is all zeros, and is left so."""
    begin, known_by = max(first - PAST, 0), thread.joined[last]
    during = hits = earlier = lately = 0
    since = thread.exposure[first]
    for row in range(last, begin - 1, -1):
        if thread.joined[row] > known_by:
            continue
        is_hit = row >= first and _held(thread.marks[row], leading) >= least
        during, hits, earlier = during + (row >= first), hits + is_hit, earlier + (row < first)
        if row < first and lately < RUSH * during:
            lately, since = lately + 1, thread.exposure[row]
        for mark in thread.marks[row]:
            counts[mark >> 1, int(row >= first)] += mark != 0 and (is_hit or row < first)

    # Of what its posts have in common, how much did the earlier ones have too?
    common = known = 0.0
    for row in range(last, begin - 1, -1):
        for mark in thread.marks[row]:
            before, now = counts[mark >> 1, 0], counts[mark >> 1, 1]
            if now > 1 and now >= SUBJECT * hits:
                common, known = common + now / hits, known + min(now / hits, before / max(earlier, 1))
            counts[mark >> 1, 0] = counts[mark >> 1, 1] = 0
    length, past = thread.exposure[last] - thread.exposure[first], thread.exposure[first] - since
    return 2 * known <= common or (during - 1) * past > RUSH * lately * length


@inner
def _held(marks: Array, leading: Array) -> int:
    count = 0
    for mark in marks:
        for lead in leading:
            count += mark != 0 and mark >> 1 == lead >> 1
    return count
