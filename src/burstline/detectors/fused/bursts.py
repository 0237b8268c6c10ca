"""Whether a story is bursting: do more people use its main terms than the whole stream usually does?"""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.history import ROWS, WORDS_PER_POST, History, oldest, row_from, uses, volume
from burstline.detectors.fused.stories import VOICES, Stories, heaviest
from burstline.detectors.fused.terms import PRIOR_POSTS
from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.compiled import inner, signed

LEAST_AUTHORS = 5
LEAST_WEIGHT = 4.0  # of those authors, after copies are discounted
LEAST_HISTORY = 100  # posts
KEY_TERMS = 3

_RITUAL_HOURS = (24, 7 * 24)


class Burst(NamedTuple):
    evidence: float  # the mean log-likelihood ratio of the key terms
    onset: int  # the number of its first post, or 0 if that is the story's first
    observed: float  # authors who used a key term, on average
    expected: float
    rate: float  # the share of posts that used a key term before it, on average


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
def strongest_burst(
    stories: Stories, slot: int, history: History, post: int, slack: float, rituals: float, tuning: Tuning
) -> Burst:
    """Test the story's last 5, 7, 10, 14 ... authors, each time against the hours before the first of them.

    Expected counts follow the number of posts in the stream, not the clock, so neither a jump in its volume
    nor a gap looks like a burst. Every window is taken to be `slack` posts longer than it was.
    """
    story, start = stories.facts[slot], oldest(history)
    first = heaviest(stories, slot, 0)
    second = heaviest(stories, slot, 1 << first)
    third = heaviest(stories, slot, 1 << first | 1 << max(second, 0))
    best, whole = Burst(0.0, 0, 0.0, 0.0, 0.0), 0.0
    weight = on_first = on_second = on_third = 0.0
    due = float(LEAST_AUTHORS)
    for count in range(1, story["voices"] + 1):
        voice = stories.voices[slot, count - 1]
        weight += voice["weight"]
        on_first += voice["weight"] * (voice["terms"] >> first & 1)
        on_second += voice["weight"] * (voice["terms"] >> (second & 63) & 1)
        on_third += voice["weight"] * (voice["terms"] >> (third & 63) & 1)
        if count < LEAST_AUTHORS or weight < LEAST_WEIGHT or count < min(due, story["voices"]):
            continue
        due = 1.4 * count
        row = signed(voice["row"])
        if row <= start or volume(history, start, row) < LEAST_HISTORY:
            break
        window, known = post - voice["post"] + 1 + slack, volume(history, start, row)
        evidence = expected = rate = 0.0
        for at, observed in ((first, on_first), (second, on_second), (third, on_third)):
            if at >= 0:
                term, general = stories.keys[slot, at], stories.frequencies[slot, at]
                earlier = uses(history, term, start, row)
                behind = earlier + 1 + PRIOR_POSTS * WORDS_PER_POST * general
                usual = max(behind / (known + PRIOR_POSTS), earlier / known)
                # Each earlier use of a term was another chance of a fluke.
                evidence -= tuning.habit_cost * np.log(np.float32(1 + earlier))
                again = rituals * _ritual(history, term, row, usual) if rituals else 0.0
                evidence += log_ratio(observed, usual * window + again, behind + again)
                expected, rate = expected + usual * window + again, rate + usual
        whole = evidence / KEY_TERMS
        if not story["reported"]:  # an old story has had many chances to look bursty
            whole -= tuning.search_cost * np.log(np.float32(story["size"] / count))
        if whole > best.evidence or not best.onset:
            terms = min(story["terms"], KEY_TERMS)
            seen = on_first + on_second + on_third
            best = Burst(whole, int(voice["post"]), seen / terms, expected / terms, rate / terms)
    if story["voices"] < VOICES and whole > 0.3 * best.evidence:  # its earlier posts are not chatter
        return Burst(best.evidence, 0, best.observed, best.expected, best.rate)
    return best


@inner
def _ritual(history: History, term: np.uint32, row: int, usual: float) -> float:
    """The term's extra uses in the same hours yesterday or last week, give or take an hour."""
    began, now = history.hours[row % ROWS], history.hours[history.newest[0] % ROWS]
    most = 0.0
    for lag in _RITUAL_HOURS:
        first, stop = row_from(history, began - lag - 1), row_from(history, now - lag + 2)
        most = max(most, uses(history, term, first, stop) - usual * volume(history, first, stop) - 1)
    return most
