"""Merging stories that turn out to be about the same happening."""

import numpy as np

from burstline.detectors.fused.closing import is_open
from burstline.detectors.fused.joining import faded
from burstline.detectors.fused.memory.authors import add_author, is_copy
from burstline.detectors.fused.memory.centroids import (
    NO_TERMS,
    add_term,
    heaviest,
    overlap,
    position,
    same_terms,
    with_term,
)
from burstline.detectors.fused.memory.search import Index, candidates_like, enlist
from burstline.detectors.fused.memory.stories import Record, Stories, grow
from burstline.detectors.fused.tuning import APART_HOURS, MOST_NOISE, Tuning
from burstline.kernels.compiled import inner


@inner
def likeness(stories: Stories, slot: int, other: int, tuning: Tuning) -> float:
    """The cosine of two centroids, or 0 for fewer than two shared terms."""
    one, two = stories.facts[slot], stories.facts[other]
    terms = one["terms"]
    product, shared = overlap(stories, other, stories.keys[slot, :terms], stories.weights[slot, :terms])
    return float(product / np.sqrt(_signal(one, tuning) * _signal(two, tuning))) if shared > 1 else 0.0


@inner
def _signal(story: Record, tuning: Tuning) -> float:
    """A small story's centroid is mostly words used once, which would hide how like another it is."""
    return float(story["squares"] - min(tuning.noise * story["own_squares"], MOST_NOISE * story["squares"]))


@inner
def partner(stories: Stories, index: Index, slot: int, now: float, reporting: bool, tuning: Tuning) -> int:
    """The slot of the open story that this one should merge with, or 0."""
    story, best, best_margin = stories.facts[slot], 0, 1.0
    count = candidates_like(index, stories, slot)
    for candidate in index.candidates[:count]:
        other = stories.facts[candidate]
        if not is_open(other, now, tuning):
            continue
        margin = likeness(stories, slot, candidate, tuning)
        margin /= tuning.last_merge if reporting and other["reported"] else tuning.merge
        if margin > best_margin and (
            _uses_core(stories, slot, candidate, tuning) or _uses_core(stories, candidate, slot, tuning)
        ):
            margin = faded(margin, other, now, tuning.merge_fading)
            if other["reported"] and (reporting or story["reported"]):
                margin *= 1 + tuning.apart * np.expm1(-abs(story["middle"] - other["middle"]) / APART_HOURS)
            best, best_margin = (candidate, margin) if margin > best_margin else (best, best_margin)
    return best


@inner
def _uses_core(stories: Stories, slot: int, other: int, tuning: Tuning) -> bool:
    """Whether a story uses one of the other's two main terms. Two matches share only their lesser ones."""
    first, most = heaviest(stories, other, NO_TERMS), 0.0
    for at in (first, max(heaviest(stories, other, with_term(NO_TERMS, first)), 0)):
        there = position(stories, slot, stories.keys[other, at])
        most = max(most, stories.weights[slot, there] if there >= 0 else 0.0)
    return bool(most >= tuning.core * np.sqrt(stories.facts[slot]["squares"]))


@inner
def survives(story: Record, other: Record) -> bool:
    """The event reported first, or else the larger story."""
    if story["reported"] and other["reported"]:
        return bool(story["reported"] < other["reported"])
    if story["reported"] or other["reported"]:
        return bool(story["reported"] > 0)
    return bool(story["size"] >= other["size"])


@inner
def absorb(stories: Stories, index: Index, slot: int, other: int, now: float, tuning: Tuning) -> None:
    story, gone = stories.facts[slot], stories.facts[other]
    for i in range(gone["terms"]):
        key, weight = stories.keys[other, i], stories.weights[other, i]
        add_term(stories, slot, key, position(stories, slot, key), weight, stories.frequencies[other, i])
    for i in range(gone["authors"]):
        author = stories.authors[other, i]
        author["terms"] = same_terms(stories, author["terms"], other, slot)
        if is_copy(stories, slot, author["wording"]):
            author["weight"] = min(author["weight"], tuning.copy)
        add_author(stories, slot, author, tuning.copy)
    story["own_squares"] += gone["own_squares"]
    story["watched"] |= gone["watched"]
    grow(story, gone["size"], gone["middle"], gone["last"])
    story["burst"] = max(story["burst"], gone["burst"])
    gone["size"] = gone["credit"] = index.sizes[other] = 0
    enlist(index, stories, slot, stories.keys[slot, : story["terms"]], now)
