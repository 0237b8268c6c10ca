"""One post after another: join a story, merge it with those like it, test it, and report it."""

from burstline.detectors.fused.bursts import Bar, Burst, strongest_burst
from burstline.detectors.fused.closing import closes_at
from burstline.detectors.fused.joining import Batch, join, nearest_story
from burstline.detectors.fused.journal import ABSORBED, GROWN, MERGED, REPORTED, Journal, Verdict, note
from burstline.detectors.fused.memory.search import expect
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.stories import Record, start_story
from burstline.detectors.fused.merging import absorb, likeness, partner, survives
from burstline.detectors.fused.tuning import (
    FOLLOW_HOURS,
    KEPT_EVENTS,
    LEAST_AUTHORS,
    MERGE_GROWTH,
    RISE_NOVELTY,
    Tuning,
)
from burstline.kernels.compiled import inner, kernel


@kernel
def follow(
    batch: Batch, first: int, stop: int, bar: Bar, tuning: Tuning, memory: Memory, out: Journal
) -> None:
    """Take the posts first:stop, which are all of one hour."""
    stories, offsets = memory.stories, batch.terms.offsets
    for post in range(first, stop):
        expect(memory.search, batch.terms.keys[offsets[post + 1] : offsets[min(post + 2, stop)]])
        number, now, verdict = batch.number + post, batch.hours[post], out.verdicts[post]
        own = slice(offsets[post], offsets[post + 1])
        if offsets[post] == offsets[post + 1]:
            out.stories[post], out.novelty[post], verdict["outcome"] = number, 0, Verdict.NO_TERMS
            continue
        slot, nearest = nearest_story(memory, batch.terms.keys[own], batch.terms.weights[own], now, tuning)
        slot = slot or start_story(stories, number, now, now + bar.longest)
        out.stories[post] = stories.facts[slot]["number"]
        out.novelty[post] = 1 - nearest - RISE_NOVELTY * batch.terms.rises[post]
        new_author = join(memory, slot, batch, post, tuning)
        verdict["outcome"] = Verdict.FEW_AUTHORS if new_author else Verdict.SAME_AUTHOR

        burst, reporting = Burst(0.0, 0, 0.0, 0.0, 0.0), False
        merging = stories.facts[slot]["size"] >= stories.facts[slot]["next_merge"]
        for tested in (False, True):  # a story tries to merge as it grows, and again before it is reported
            if merging:
                slot = _merge(memory, slot, now, reporting, tuning, out)
            if not tested and new_author and stories.facts[slot]["authors"] >= LEAST_AUTHORS:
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
def _merge(memory: Memory, slot: int, now: float, reporting: bool, tuning: Tuning, out: Journal) -> int:
    """Merge a story with each that is like it, and return the slot of what remains."""
    facts = memory.stories.facts
    facts[slot]["next_merge"] = int(MERGE_GROWTH * facts[slot]["size"]) + 1
    while True:
        other = partner(memory.stories, memory.search, slot, now, reporting, tuning)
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
    for i in range(KEPT_EVENTS):
        memory.earlier[i], shifted = shifted, memory.earlier[i]
        other = memory.stories.facts[shifted]
        if shifted != slot and other["size"] and other["reported"] and now - other["last"] < FOLLOW_HOURS:
            alike = likeness(memory.stories, slot, shifted, tuning)
            best, best_likeness = (other["number"], alike) if alike > best_likeness else (best, best_likeness)
    return best
