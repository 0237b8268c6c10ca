"""Whether a story is bursting: do more people use its key terms together than they did before?"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.centroids import NO_TERMS, heaviest, with_term
from burstline.detectors.fused.memory.past import list_uses, row_of, story_of
from burstline.detectors.fused.memory.rates import Rates, posts_a_day, uses
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.terms import places, tagged_places
from burstline.detectors.fused.tuning import (
    ALIKE,
    BACKGROUND,
    JARGON,
    KEPT_USES,
    KEY_TERMS,
    LEAST_AUTHORS,
    PRIOR_USES,
    WARM_UP,
    Tuning,
)
from burstline.kernels.compiled import inner

_CERTAIN = 1e9  # earlier uses, for a rate that is taken as known


class Burst(NamedTuple):
    evidence: float
    onset: int  # the number of its first post
    observed: float  # its authors
    expected: float
    rate: float  # the share of posts that were like its own, before it


@inner
def log_ratio(observed: float, expected: float, behind: float) -> float:
    """The evidence that a count is above what was expected of it, if that rests on `behind` earlier uses.

    It is the G statistic of two Poisson samples, halved. With a long history, it is Poisson's own ratio.
    """
    if observed <= expected:
        return 0.0
    rise = (observed + behind) / (expected + behind)
    return float(observed * np.log(observed / (expected * rise)) - behind * np.log(rise))


@inner
def threshold(rates: Rates, tuning: Tuning) -> float:
    """Each post is another chance of a fluke, so false alarms come as seldom in any stream."""
    return float(tuning.threshold + np.log(max(posts_a_day(rates), 10 * WARM_UP))) / tuning.sensitivity


@inner
def least_authors(rates: Rates) -> float:
    """More in a very large stream, where a handful of bots or friends agree on something every minute."""
    return min(max(LEAST_AUTHORS, np.sqrt(posts_a_day(rates)) / WARM_UP), KEPT_USES / 3)


@inner
def key_terms(memory: Memory, slot: int, most_share: float) -> int:
    """Put a story's heaviest terms in the room, less those in over this share of posts. Count them."""
    stories, room, taken, count = memory.stories, memory.room, NO_TERMS, 0
    most = most_share * (memory.rates.clock[0]["long_posts"] + WARM_UP)
    while count < KEY_TERMS:
        at = heaviest(stories, slot, taken)
        if at < 0:
            break
        taken = with_term(taken, at)
        if uses(memory.rates, stories.keys[slot, at])[0] <= most:
            room.keys[count], room.key_places[count] = stories.keys[slot, at], at
            count += 1
    return count


@inner
def strongest_burst(memory: Memory, slot: int, number: int) -> tuple[Burst, int]:
    """Try each of the story's three heaviest terms as the anchor. Also return its number of key terms."""
    keys, best = key_terms(memory, slot, BACKGROUND), Burst(0.0, 0, 0.0, 0.0, 0.0)
    for anchor in range(min(keys, ALIKE)):
        hits, reach, is_full = _hits(memory, anchor, keys, number)
        burst = _best_window(memory, slot, hits, KEPT_USES // 2 if is_full else hits, reach, number)
        if burst.evidence > best.evidence or not best.observed:
            best = burst
    return best, keys


@inner
def jargon(memory: Memory, slot: int, number: int) -> float:
    """The evidence that a story's terms are far commoner than in the language, which stands in for a past."""
    keys, evidence = key_terms(memory, slot, 1.0), 0.0
    for anchor in range(min(keys, ALIKE)):
        hits, reach, _ = _hits(memory, anchor, keys, number)
        authors = 0
        for hit in range(hits):
            authors += _is_new_author(memory, hit)
        expected = JARGON * memory.stories.usual[slot, memory.room.key_places[anchor]] * reach
        evidence += log_ratio(authors, expected, _CERTAIN) / ALIKE if authors >= LEAST_AUTHORS else 0.0
    return evidence


@inner
def _hits(memory: Memory, anchor: int, keys: int, number: int) -> tuple[int, int, bool]:
    """Put in the room the ages of the latest posts that hold the anchor and another key term.

    One of the two must stand outside a hashtag, or the words of one tag would pass for a combination. Return
    how many there are, how many posts back the search reached, and whether it ran out of remembered uses.
    """
    past, room, hits = memory.past, memory.room, 0
    count, reach = list_uses(past, room.keys[anchor], number)
    for age in past.ages[:count]:
        row, own, others = row_of(number - age), 0, 0
        for key in range(keys):
            found = places(past.marks, row, room.keys[key])
            own, others = (found, others) if key == anchor else (own, others | found)
        room.hits[hits], room.authors[hits] = age, past.posts[row]["author"]
        hits += others != 0 and (own | others) & ~tagged_places(past.marks, row) != 0
    return hits, reach, count == KEPT_USES - 1


@inner
def _is_new_author(memory: Memory, hit: int) -> bool:
    new = True
    for later in range(hit):
        new &= memory.room.authors[later] != memory.room.authors[hit]
    return new


@inner
def _best_window(memory: Memory, slot: int, hits: int, most: int, reach: int, number: int) -> Burst:
    """Take each hit as the onset, and compare the authors since then with the hits before it.

    Expected counts follow the stream's other posts, not the clock, so neither a jump in its volume nor a gap
    looks like a burst. At least half of a window's hits must be the story's own.
    """
    best, story = Burst(0.0, 0, 0.0, 0.0, 0.0), memory.stories.facts[slot]["number"]
    authors = own = 0
    least = least_authors(memory.rates)
    for hit in range(min(hits, most)):
        age, earlier = memory.room.hits[hit], hits - hit - 1
        new = _is_new_author(memory, hit)
        authors += new
        own += story_of(memory.past, number - age, number)[0] == story
        if new and authors >= least and 2 * own > hit:
            # A window that begins and ends with a hit is short by one gap.
            during, before = (age - hit + 1) * authors / (authors - 1), reach - age - earlier
            behind = earlier + PRIOR_USES
            expected = behind * during / before
            evidence = log_ratio(authors, expected, behind)
            if evidence > best.evidence or not best.observed:
                best = Burst(evidence, number - age, float(authors), expected, behind / (reach - age))
    return best
