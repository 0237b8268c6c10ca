"""One post after another: join a story, merge it with its twins, test it, and report it."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.bursts import LEAST_AUTHORS, Burst, strongest_burst
from burstline.detectors.fused.history import History
from burstline.detectors.fused.journal import ABSORBED, GROWN, MERGED, REPORTED, Journal, Verdict, note
from burstline.detectors.fused.merging import Query, absorb, likeness, survives, twin
from burstline.detectors.fused.search import Index, candidates, enlist, list_of, overlap
from burstline.detectors.fused.stories import (
    VOICE,
    Record,
    Stories,
    add_term,
    add_voice,
    closes_at,
    faded,
    found,
    grow,
    is_copy,
    is_open,
    position,
)
from burstline.detectors.fused.terms import MOST_TERMS, Terms
from burstline.detectors.fused.tuning import Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel, prefetch
from burstline.kernels.simd import LANES

_REMEMBERED = 1024  # events that a later one may follow
_FOLLOW_HOURS = 7 * 24
_SURGE_NOVELTY = 0.05  # a post whose terms are on the rise already is unlikely to be the first


class Memory(NamedTuple):
    stories: Stories
    search: Index
    history: History
    earlier: Array  # the slots of the latest events, newest first
    query: Query
    voice: Array  # room for one
    places: Array  # room for the positions of a post's terms

    @staticmethod
    def new() -> "Memory":
        earlier = np.zeros(_REMEMBERED, np.int64)
        return Memory(
            Stories.new(),
            Index.new(),
            History.new(),
            earlier,
            Query.new(),
            np.zeros(1, VOICE),
            np.zeros(MOST_TERMS, np.int64),
        )


class Batch(NamedTuple):
    number: int  # of its first post in the stream
    terms: Terms
    hours: Array  # by post, like the rest
    authors: Array
    reposts: Array


class Bar(NamedTuple):
    """What a burst must clear in this hour."""

    threshold: float
    slack: float  # posts
    longest: float  # hours that a story may stay open, from its first post or from its report


@kernel
def follow(
    batch: Batch, first: int, stop: int, bar: Bar, tuning: Tuning, memory: Memory, out: Journal
) -> None:
    """Take the posts first:stop, which are all of one hour."""
    stories, offsets = memory.stories, batch.terms.offsets
    for post in range(first, stop):
        for i in range(offsets[post + 1], offsets[min(post + 2, stop)]):
            prefetch(memory.search.lists, list_of(batch.terms.keys[i]) * 2 * LANES)
        number, now, verdict = batch.number + post, batch.hours[post], out.verdicts[post]
        own = slice(offsets[post], offsets[post + 1])
        if offsets[post] == offsets[post + 1]:
            out.stories[post], out.novelty[post], verdict["outcome"] = number, 0, Verdict.NO_TERMS
            continue
        slot, nearest = _nearest(memory, batch.terms.keys[own], batch.terms.weights[own], now, tuning)
        slot = slot or found(stories, number, now, now + bar.longest)
        out.stories[post] = stories.facts[slot]["number"]
        out.novelty[post] = 1 - nearest - _SURGE_NOVELTY * batch.terms.surges[post]
        heard = _join(memory, slot, batch, post, tuning)
        verdict["outcome"] = Verdict.FEW_AUTHORS if heard else Verdict.SAME_AUTHOR

        burst, reporting = Burst(0.0, 0, 0.0, 0.0, 0.0), False
        merging = stories.facts[slot]["size"] >= stories.facts[slot]["next_merge"]
        for tested in (False, True):  # a story looks for twins as it grows, and again before it is reported
            if merging:
                slot = _merge(memory, slot, now, reporting, tuning, out)
            if not tested and heard and stories.facts[slot]["voices"] >= LEAST_AUTHORS:
                burst = _test(memory, slot, number, now, bar, tuning, verdict)
                reporting = verdict["outcome"] == Verdict.BURST
            merging = reporting

        story = stories.facts[slot]
        if reporting and not story["reported"]:
            story["reported"], story["burst"], story["watched"] = number, now, 1
            story["limit"] = now + bar.longest
            note(out, REPORTED, story, _predecessor(memory, slot, now, tuning), post, burst, 0.0)
        if story["reported"]:
            verdict["outcome"] = Verdict.BURST
        if story["watched"]:
            note(out, GROWN, story, -1, post, burst, closes_at(story, tuning))


@inner
def _nearest(memory: Memory, terms: Array, weights: Array, now: float, tuning: Tuning) -> tuple[int, float]:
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
                nearest = max(nearest, similarity if shared > 1 else 0.7 * similarity)
                enough = shared > 1 or (story["watched"] > 0 and similarity > tuning.join_on_one)
                needed = tuning.join + tuning.join_young / story["size"]
                if enough and similarity > max(best_similarity, needed):
                    best, best_similarity = slot, similarity
    return best, nearest


@inner
def _join(memory: Memory, slot: int, batch: Batch, post: int, tuning: Tuning) -> bool:
    """Add a post to a story. Return whether it is new evidence."""
    stories, terms, voice, now = memory.stories, batch.terms, memory.voice[0], batch.hours[post]
    first, stop = terms.offsets[post], terms.offsets[post + 1]
    worth = tuning.copy if is_copy(stories, slot, terms.wordings[post]) else 1.0
    voice["post"], voice["row"], voice["terms"] = batch.number + post, memory.history.newest[0], 0
    voice["author"], voice["wording"] = batch.authors[post], terms.wordings[post]
    voice["weight"] = tuning.copy if batch.reposts[post] else worth
    worth *= (stop - first) / 8  # a longer post says more about what the story is
    for i in range(first, stop):  # all are sought first, as a centroid is slow to read just after a change
        memory.places[i - first] = position(stories, slot, terms.keys[i])
    for i in range(first, stop):
        at = add_term(
            stories,
            slot,
            terms.keys[i],
            memory.places[i - first],
            terms.weights[i] * worth,
            terms.frequencies[i],
        )
        voice["terms"] |= 1 << at if at >= 0 else 0
    stories.facts[slot]["own_squares"] += worth * worth
    grow(stories.facts[slot], 1, now, now)
    enlist(memory.search, stories, slot, terms.keys[first:stop], now)
    return add_voice(stories, slot, voice, tuning)


@inner
def _merge(memory: Memory, slot: int, now: float, reporting: bool, tuning: Tuning, out: Journal) -> int:
    """Merge a story with each of its twins, and return the slot of what remains."""
    facts = memory.stories.facts
    facts[slot]["next_merge"] = int(1.2 * facts[slot]["size"]) + 1
    while True:
        other = twin(memory.stories, memory.search, memory.query, slot, now, reporting, tuning)
        if not other:
            return slot
        slot, other = (slot, other) if survives(facts[slot], facts[other]) else (other, slot)
        kind = ABSORBED if facts[other]["watched"] else MERGED
        note(out, kind, facts[other], facts[slot]["number"], 0, Burst(0.0, 0, 0.0, 0.0, 0.0), 0.0)
        absorb(memory.stories, memory.search, slot, other, now, tuning)


@inner
def _test(
    memory: Memory, slot: int, number: int, now: float, bar: Bar, tuning: Tuning, verdict: Record
) -> Burst:
    story, burst = memory.stories.facts[slot], Burst(0.0, 0, 0.0, 0.0, 0.0)
    for rituals in (0.0, tuning.rituals):  # looking up yesterday is dear, so only a burst gets that far
        burst = strongest_burst(memory.stories, slot, memory.history, number, bar.slack, rituals, tuning)
        if burst.evidence > tuning.still_bursting:
            story["burst"] = now
        if story["reported"]:
            return burst
        verdict["observed"], verdict["expected"] = burst.observed, burst.expected
        verdict["evidence"], verdict["threshold"] = burst.evidence, bar.threshold
        if burst.evidence <= bar.threshold:
            verdict["outcome"] = (
                Verdict.RITUAL if rituals else Verdict.USUAL if burst.expected else Verdict.UNTESTED
            )
            return burst
    verdict["outcome"] = Verdict.BURST
    return burst


@inner
def _predecessor(memory: Memory, slot: int, now: float, tuning: Tuning) -> int:
    """The number of the earlier event that a new one continues, or -1. The new one is then remembered."""
    best, best_likeness, shifted = -1, tuning.merge, slot
    for i in range(_REMEMBERED):
        memory.earlier[i], shifted = shifted, memory.earlier[i]
        other = memory.stories.facts[shifted]
        if shifted != slot and other["size"] and other["reported"] and now - other["last"] < _FOLLOW_HOURS:
            alike = likeness(memory.stories, slot, shifted, tuning)
            best, best_likeness = (other["number"], alike) if alike > best_likeness else (best, best_likeness)
    return best
