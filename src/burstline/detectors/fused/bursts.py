"""Whether a story is bursting: do more people use its main terms than the whole stream usually does?"""

import math
from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.centroids import NO_TERMS, has_term, heaviest, with_term
from burstline.detectors.fused.memory.history import History, hour_of, oldest, row_from, uses, volume
from burstline.detectors.fused.memory.stories import Stories
from burstline.detectors.fused.tuning import (
    DAY,
    KEPT_AUTHORS,
    KEY_TERMS,
    LEAST_AUTHORS,
    LEAST_HISTORY,
    LEAST_WEIGHT,
    LONGEST_HOURS,
    LONGEST_POSTS,
    MOST_SLACK,
    PRIOR_POSTS,
    RITUAL_LAGS,
    RITUAL_MARGIN,
    SLACK_PARTS,
    USUAL_VOLUME,
    WHOLE_STORY,
    WINDOW_GROWTH,
    WORDS_PER_POST,
    Tuning,
)
from burstline.kernels.compiled import inner, signed


class Bar(NamedTuple):
    """What a burst must clear in this hour."""

    threshold: float
    slack: float  # posts
    longest: float  # hours that a story may stay open, from its first post or from its report


def bar_for(history: History, tuning: Tuning) -> Bar:
    """A busier stream has more stories, and so more chances of a fluke; the threshold pays for them."""
    hourly = history.posts_an_hour()
    extra = tuning.volume_cost * math.log(max(hourly / USUAL_VOLUME, 1))
    extra += tuning.first_day_cost * int(history.newest[0] < DAY)
    longest = min(max(LONGEST_POSTS / max(hourly, 1), LONGEST_HOURS[0]), LONGEST_HOURS[1])
    return Bar(tuning.threshold + extra, min(hourly / SLACK_PARTS, MOST_SLACK), longest)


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
    first = heaviest(stories, slot, NO_TERMS)
    second = heaviest(stories, slot, with_term(NO_TERMS, first))
    third = heaviest(stories, slot, with_term(with_term(NO_TERMS, first), second))
    best, whole = Burst(0.0, 0, 0.0, 0.0, 0.0), 0.0
    weight = on_first = on_second = on_third = 0.0
    due = float(LEAST_AUTHORS)
    for count in range(1, story["authors"] + 1):
        author = stories.authors[slot, count - 1]
        weight += author["weight"]
        on_first += author["weight"] * has_term(author["terms"], first)
        on_second += author["weight"] * has_term(author["terms"], second)
        on_third += author["weight"] * has_term(author["terms"], third)
        if count < LEAST_AUTHORS or weight < LEAST_WEIGHT or count < min(due, story["authors"]):
            continue
        due = WINDOW_GROWTH * count
        row = signed(author["row"])
        if row <= start or volume(history, start, row) < LEAST_HISTORY:
            break
        window, known = post - author["post"] + 1 + slack, volume(history, start, row)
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
            best = Burst(whole, int(author["post"]), seen / terms, expected / terms, rate / terms)
    if story["authors"] < KEPT_AUTHORS and whole > WHOLE_STORY * best.evidence:
        return Burst(best.evidence, 0, best.observed, best.expected, best.rate)
    return best


@inner
def _ritual(history: History, term: np.uint32, row: int, usual: float) -> float:
    """The term's extra uses in the same hours yesterday or last week, give or take an hour."""
    began, now = hour_of(history, row), hour_of(history, history.newest[0])
    most = 0.0
    for lag in RITUAL_LAGS:
        first = row_from(history, began - lag - RITUAL_MARGIN)
        stop = row_from(history, now + 1 - lag + RITUAL_MARGIN)
        most = max(most, uses(history, term, first, stop) - usual * volume(history, first, stop) - 1)
    return most
