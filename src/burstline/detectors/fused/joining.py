"""Which story a post joins, and what it adds to it."""

import numpy as np

from burstline.detectors.fused.closing import is_open
from burstline.detectors.fused.memory.centroids import add_terms, overlap, position, share_of
from burstline.detectors.fused.memory.rates import recent_hours, uses
from burstline.detectors.fused.memory.search import candidates, enlist, prominent
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.stories import TOPIC, Record, grow
from burstline.detectors.fused.tuning import (
    BACKGROUND,
    JARGON,
    MAIN_TERM,
    PRIOR_HOURS,
    SUBJECT,
    WARM_UP,
    WORDING_TERMS,
    Tuning,
)
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner


@inner
def faded(similarity: float, story: Record, now: float, fading: float) -> float:
    """An hour's silence ends a football match, but is nothing to a slow piece of news."""
    usual_gap = (story["last"] - story["born"] + PRIOR_HOURS) / story["size"]
    return float(similarity / (1 + fading * np.log(np.float32(1 + (now - story["last"]) / usual_gap))))


@inner
def is_quick(story: Record, now: float, tuning: Tuning) -> bool:
    """Whether it has had as many posts as a busy term, for a quarter of an hour at least."""
    return bool(story["size"] >= tuning.busy * max(now - story["born"], 0.25))


@inner
def is_subject(story: Record, number: int) -> bool:
    return bool(story["size"] >= max(WARM_UP, SUBJECT * (number - story["first"])))


@inner
def nearest_story(memory: Memory, terms: Array, now: float, tuning: Tuning) -> tuple[int, float]:
    """The slot of the story that a post joins, or 0; and its greatest similarity to any story."""
    best, best_similarity, nearest, weights = 0, tuning.join, 0.0, memory.room.weights
    count = candidates(memory.search, memory.stories, terms, weights, 0)
    for slot in memory.search.candidates[:count]:
        story = memory.stories.facts[slot]
        if is_open(story, now, tuning):
            product, shared = overlap(memory.stories, slot, terms, weights)
            cosine = product / np.sqrt(story["squares"])
            if cosine > min(best_similarity, nearest):
                similarity = faded(cosine, story, now, tuning.fading)
                nearest = max(nearest, similarity * np.sqrt(min(shared, 2) / 2))
                if shared > 1 and similarity > best_similarity:  # one shared term is often chance
                    best, best_similarity = slot, similarity
    return best, nearest


@inner
def busy_story(memory: Memory, terms: Array, number: int, now: float, tuning: Tuning) -> int:
    """The slot of the largest event or topic that has made one of these terms busy; else the subject, or 0.

    Posts that come many a second are told apart better by their time than by their words. So they all go to
    one story, in which the developments are then found.
    """
    stories, best, subject = memory.stories, 0, 0
    for term in terms:
        recent = uses(memory.rates, term)[1]
        if recent <= tuning.busy * recent_hours(memory.rates):
            continue
        share = recent / memory.rates.clock[0]["recent_posts"]
        for slot in memory.search.candidates[: prominent(memory.search, term)]:
            story = stories.facts[slot]
            if story["size"] <= stories.facts[best]["size"]:
                continue
            is_main = share_of(stories, slot, term) > MAIN_TERM
            is_own = is_main and share > JARGON * stories.usual[slot, position(stories, slot, term)]
            is_all = story["status"] == TOPIC and story["size"] > SUBJECT * number
            if (is_own or is_all) and is_open(story, now, tuning):
                best, subject = int(slot) if is_own else best, int(slot) if is_all else subject
    return best or subject


@inner
def join(memory: Memory, slot: int, terms: Array, now: float, is_busy: bool) -> None:
    stories, room = memory.stories, memory.room
    worth = len(terms) / WORDING_TERMS  # a longer post says more about what the story is
    story = stories.facts[slot]
    if (
        story["first"] >= WARM_UP and not is_busy
    ):  # what the whole stream is about cannot hold a later story together
        for i in range(len(terms)):
            room.weights[i] *= room.usual[i] <= BACKGROUND or position(stories, slot, terms[i]) >= 0
    add_terms(stories, slot, terms, room.weights, room.usual, worth, room.places)
    story["own_squares"] += worth * worth
    grow(story, 1, now, now)
    enlist(memory.search, stories, slot, terms, now)
