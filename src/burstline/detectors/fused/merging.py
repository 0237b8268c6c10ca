"""Merging stories that turn out to be about the same happening."""

import numpy as np

from burstline.detectors.fused.closing import is_open
from burstline.detectors.fused.joining import faded, is_quick, is_subject
from burstline.detectors.fused.memory.centroids import (
    NO_TERMS,
    add_term,
    heaviest,
    overlap,
    position,
    share_of,
    with_term,
)
from burstline.detectors.fused.memory.past import list_uses, redirect, story_of
from burstline.detectors.fused.memory.search import candidates_like, enlist
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.stories import CHATTER, RITUAL, TOPIC, Record, Stories, grow
from burstline.detectors.fused.tuning import LEAST_SIGNAL, MAIN_TERM, PRIOR_HOURS, Tuning
from burstline.kernels.compiled import inner


@inner
def likeness(stories: Stories, slot: int, other: int) -> float:
    """The cosine of two centroids, or 0 for fewer than two shared terms."""
    one, two = stories.facts[slot], stories.facts[other]
    terms = one["terms"]
    product, shared = overlap(stories, other, stories.keys[slot, :terms], stories.weights[slot, :terms])
    return float(product / np.sqrt(_signal(one) * _signal(two))) if shared > 1 else 0.0


@inner
def _signal(story: Record) -> float:
    """A small story's centroid is mostly words used once, which would hide how like another it is."""
    return float(max(story["squares"] - story["own_squares"], LEAST_SIGNAL * story["squares"]))


@inner
def share_a_main_term(stories: Stories, slot: int, other: int) -> bool:
    """Whether either uses one of the other's two heaviest terms. Two matches share only their lesser ones."""
    for one, two in ((slot, other), (other, slot)):
        first = heaviest(stories, one, NO_TERMS)
        for at in (first, max(heaviest(stories, one, with_term(NO_TERMS, first)), 0)):
            if share_of(stories, two, stories.keys[one, at]) >= MAIN_TERM / 4:
                return True
    return False


@inner
def may_merge(story: Record, other: Record) -> bool:
    """A topic is background, so it neither swallows a burst that has been found nor joins one."""
    low, high = min(story["status"], other["status"]), max(story["status"], other["status"])
    return bool(low != TOPIC or high == TOPIC)


@inner
def partner(memory: Memory, slot: int, now: float, bursting: bool, tuning: Tuning) -> int:
    """The slot of the open story that this one should merge with, or 0.

    A story that is bursting needs only half the likeness to an event: it would be reported beside it. Two
    topics need a quarter, as a stream's subject is talked about in many ways.
    """
    stories = memory.stories
    story, best, best_similarity = stories.facts[slot], 0, tuning.merge
    for candidate in memory.search.candidates[: candidates_like(memory.search, stories, slot)]:
        other = stories.facts[candidate]
        if not (is_open(other, now, tuning) and may_merge(story, other)):
            continue
        found = other["status"] >= RITUAL
        both_topics = story["status"] == other["status"] == TOPIC
        similarity = likeness(stories, slot, candidate) * (4 if both_topics else 1 + (bursting and found))
        if similarity > best_similarity and (both_topics or share_a_main_term(stories, slot, candidate)):
            similarity = faded(similarity, other, now, 2 * tuning.fading)  # both stories have moved on
            if found and (bursting or story["status"] >= RITUAL):
                similarity *= 1 + tuning.apart * np.expm1(
                    -abs(story["middle"] - other["middle"]) / PRIOR_HOURS
                )
            if similarity > best_similarity:
                best, best_similarity = candidate, similarity
    return best


@inner
def owner(memory: Memory, slot: int, keys: int, onset: int, number: int, now: float, tuning: Tuning) -> int:
    """The slot of the event or ritual that is behind a story's burst, or 0.

    That is the one with most uses of the burst's key terms, over twice the burst's length. A moment of a
    match may share no phrase with the rest of it, but it does share the teams' names.
    """
    past, room, facts = memory.past, memory.room, memory.stories.facts
    events, total = 0, 0.0
    for key in range(keys):
        weight = memory.stories.weights[slot, room.key_places[key]]
        count, total = list_uses(past, room.keys[key], number)[0], total + weight
        while count and past.ages[count - 1] > 2 * (number - onset):
            count -= 1
        for age in past.ages[:count]:
            story, other = story_of(past, number - age, number)
            if facts[other]["number"] == story and _may_own(facts[other], number, now, tuning):
                at = 0
                while at < events and room.slots[at] != other:
                    at += 1
                if at == events < len(room.slots):
                    room.slots[at], room.votes[at], events = other, 0, events + 1
                if at < events:
                    room.votes[at] += weight / count
    best, most = 0, tuning.owned * total
    for at in range(events):
        if room.votes[at] > most and is_open(facts[room.slots[at]], now, tuning):
            best, most = room.slots[at], room.votes[at]
    return best


@inner
def _may_own(story: Record, number: int, now: float, tuning: Tuning) -> bool:
    """A busy topic that is one among many is told as one event, so it may too."""
    if story["status"] == TOPIC:
        return is_quick(story, now, tuning) and not is_subject(story, number)
    return bool(story["status"] >= RITUAL)


@inner
def survives(story: Record, other: Record) -> bool:
    """The one that has come further; of two events, the one reported first; or else the larger."""
    if story["status"] != other["status"]:
        return bool(story["status"] > other["status"])
    if story["status"] in (CHATTER, TOPIC):
        return bool(story["size"] >= other["size"])
    return bool(story["since"] < other["since"])


@inner
def absorb(memory: Memory, slot: int, other: int, number: int, now: float) -> None:
    stories = memory.stories
    story, gone = stories.facts[slot], stories.facts[other]
    for i in range(gone["terms"]):
        key, weight = stories.keys[other, i], stories.weights[other, i]
        add_term(stories, slot, key, position(stories, slot, key), weight, stories.usual[other, i])
    story["own_squares"] += gone["own_squares"]
    story["first"] = min(story["first"], gone["first"])
    grow(story, gone["size"], gone["middle"], gone["last"])
    redirect(memory.past, gone["number"], story["number"], slot, number)
    gone["size"] = gone["credit"] = memory.search.sizes[other] = 0
    enlist(memory.search, stories, slot, stories.keys[slot, : story["terms"]], now)
