"""Joining stories that turn out to be about the same happening."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.search import Index, candidates, enlist, overlap
from burstline.detectors.fused.stories import (
    Record,
    Stories,
    add_term,
    add_voice,
    faded,
    grow,
    heaviest,
    is_copy,
    is_open,
    position,
)
from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner

_QUERY_TERMS = 10
_APART_HOURS = 3.5  # the scale on which two events' times differ


class Query(NamedTuple):
    """Room for a story's heaviest terms."""

    terms: Array
    weights: Array

    @staticmethod
    def new() -> "Query":
        return Query(np.zeros(_QUERY_TERMS, np.uint32), np.zeros(_QUERY_TERMS, np.float32))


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
    return float(story["squares"] - min(tuning.noise * story["own_squares"], 0.7 * story["squares"]))


@inner
def twin(
    stories: Stories, index: Index, query: Query, slot: int, now: float, reporting: bool, tuning: Tuning
) -> int:
    """The open story that this one should merge with, or 0."""
    story, taken = stories.facts[slot], 0
    count = min(story["terms"], _QUERY_TERMS)
    for i in range(count):
        at = heaviest(stories, slot, taken)
        taken |= 1 << at
        query.terms[i] = stories.keys[slot, at]
        query.weights[i] = stories.weights[slot, at] / np.sqrt(story["squares"])
    best, best_margin = 0, 1.0
    count = candidates(index, stories, query.terms[:count], query.weights[:count], slot)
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
                margin *= 1 + tuning.apart * np.expm1(-abs(story["middle"] - other["middle"]) / _APART_HOURS)
            best, best_margin = (candidate, margin) if margin > best_margin else (best, best_margin)
    return best


@inner
def _uses_core(stories: Stories, slot: int, other: int, tuning: Tuning) -> bool:
    """Whether a story uses one of the other's two main terms. Two matches share only their lesser ones."""
    first, most = heaviest(stories, other, 0), 0.0
    for at in (first, max(heaviest(stories, other, 1 << first), 0)):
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
        key = stories.keys[other, i]
        add_term(
            stories,
            slot,
            key,
            position(stories, slot, key),
            stories.weights[other, i],
            stories.frequencies[other, i],
        )
    for i in range(gone["voices"]):
        voice = stories.voices[other, i]
        used, voice["terms"] = voice["terms"], 0
        for term in range(gone["terms"]):
            at = position(stories, slot, stories.keys[other, term]) if used >> term & 1 else -1
            voice["terms"] |= 1 << at if at >= 0 else 0
        if is_copy(stories, slot, voice["wording"]):
            voice["weight"] = min(voice["weight"], tuning.copy)
        add_voice(stories, slot, voice, tuning)
    story["own_squares"] += gone["own_squares"]
    story["watched"] |= gone["watched"]
    grow(story, gone["size"], gone["middle"], gone["last"])
    story["burst"] = max(story["burst"], gone["burst"])
    gone["size"] = gone["credit"] = index.heft[other] = 0
    enlist(index, stories, slot, stories.keys[slot, : story["terms"]], now)
