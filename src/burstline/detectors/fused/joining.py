"""Which story a post joins, and what it adds to it."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.closing import is_open
from burstline.detectors.fused.memory.authors import add_author, is_copy
from burstline.detectors.fused.memory.centroids import add_terms, overlap
from burstline.detectors.fused.memory.search import candidates, enlist
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.stories import Record, grow
from burstline.detectors.fused.memory.terms import Terms
from burstline.detectors.fused.tuning import ONE_TERM_NEARNESS, PRIOR_HOURS, USUAL_TERMS, Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner


class Batch(NamedTuple):
    number: int  # of its first post in the stream
    terms: Terms
    hours: Array  # by post, like the rest
    authors: Array
    reposts: Array


@inner
def faded(similarity: float, story: Record, now: float, fading: float) -> float:
    """An hour's silence ends a football match, but is nothing to a slow piece of news."""
    usual_gap = (story["last"] - story["born"] + PRIOR_HOURS) / story["size"]
    return float(similarity / (1 + fading * np.log(np.float32(1 + (now - story["last"]) / usual_gap))))


@inner
def nearest_story(
    memory: Memory, terms: Array, weights: Array, now: float, tuning: Tuning
) -> tuple[int, float]:
    """The slot of the story that a post joins, or 0; and its greatest similarity to any story."""
    best, best_similarity, nearest = 0, tuning.join, 0.0
    count = candidates(memory.search, memory.stories, terms, weights, 0)
    for slot in memory.search.candidates[:count]:
        story = memory.stories.facts[slot]
        if is_open(story, now, tuning):
            product, shared = overlap(memory.stories, slot, terms, weights)
            cosine = product / np.sqrt(story["squares"])
            if cosine > min(best_similarity, nearest):
                similarity = faded(cosine, story, now, tuning.fading)
                nearest = max(nearest, similarity if shared > 1 else ONE_TERM_NEARNESS * similarity)
                enough = shared > 1 or (story["watched"] > 0 and similarity > tuning.join_on_one)
                needed = tuning.join + tuning.join_young / story["size"]
                if enough and similarity > max(best_similarity, needed):
                    best, best_similarity = slot, similarity
    return best, nearest


@inner
def join(memory: Memory, slot: int, batch: Batch, post: int, tuning: Tuning) -> bool:
    """Add a post to a story. Return whether its author is new to the story."""
    stories, terms, author, now = memory.stories, batch.terms, memory.author[0], batch.hours[post]
    own = slice(terms.offsets[post], terms.offsets[post + 1])
    keys, weights, frequencies = terms.keys[own], terms.weights[own], terms.frequencies[own]
    worth = tuning.copy if is_copy(stories, slot, terms.wordings[post]) else 1.0
    author["post"], author["row"] = batch.number + post, memory.history.newest[0]
    author["author"], author["wording"] = batch.authors[post], terms.wordings[post]
    author["weight"] = tuning.copy if batch.reposts[post] else worth
    worth *= len(keys) / USUAL_TERMS  # a longer post says more about what the story is
    author["terms"] = add_terms(stories, slot, keys, weights, frequencies, worth, memory.places)
    stories.facts[slot]["own_squares"] += worth * worth
    grow(stories.facts[slot], 1, now, now)
    enlist(memory.search, stories, slot, keys, now)
    return add_author(stories, slot, author, tuning.copy)
