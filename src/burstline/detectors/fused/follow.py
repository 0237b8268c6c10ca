"""One post after another: weigh it, join a story, merge that with those like it, test it, and report it."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.bursts import Burst, jargon, key_terms, strongest_burst, threshold
from burstline.detectors.fused.closing import lifetime
from burstline.detectors.fused.joining import busy_story, is_quick, is_subject, join, nearest_story
from burstline.detectors.fused.journal import (
    ABSORBED,
    DEVELOPED,
    GROWN,
    MERGED,
    ONGOING,
    REPORTED,
    Journal,
    Verdict,
    note,
)
from burstline.detectors.fused.memory.past import add_use, count_wording, remember
from burstline.detectors.fused.memory.rates import count_post
from burstline.detectors.fused.memory.state import Memory, expect
from burstline.detectors.fused.memory.stories import CHATTER, EVENT, RITUAL, TOPIC, Record, start_story
from burstline.detectors.fused.memory.terms import Terms, mark_of
from burstline.detectors.fused.merging import absorb, owner, partner, survives
from burstline.detectors.fused.rituals import record_burst, set_keys
from burstline.detectors.fused.tuning import (
    ALIKE,
    BACKGROUND,
    GROWTH,
    LEAST_AUTHORS,
    LONGEST_POSTS,
    MOST_RISE,
    RITUAL_SIZE,
    WARM_UP,
    Tuning,
)
from burstline.detectors.fused.weighing import weigh
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel


class Batch(NamedTuple):
    number: int  # of its first post in the stream
    terms: Terms
    hours: Array  # by post, like the next
    authors: Array


class _Post(NamedTuple):
    row: int  # in the batch
    number: int
    now: float
    is_busy: bool


def rehearse() -> None:
    """Compile `follow`, by giving it no posts."""
    batch = Batch(0, Terms.room_for(0, 0), np.zeros(0), np.zeros(0, np.uint32))
    follow(batch, Tuning(), Memory.new(), Journal.room_for(0))


@kernel
def follow(batch: Batch, tuning: Tuning, memory: Memory, out: Journal) -> None:
    facts, terms = memory.stories.facts, batch.terms
    for row in range(len(batch.hours)):
        number, now, own = (
            batch.number + row,
            batch.hours[row],
            slice(terms.offsets[row], terms.offsets[row + 1]),
        )
        expect(memory, terms, row, number)
        count_post(memory.rates, number, now)
        keys, out.stories[row], out.exposure[row] = terms.keys[own], number, memory.rates.clock[0]["exposure"]
        if not len(keys):
            continue

        rise, is_busy = weigh(memory, keys, terms.frequencies[own], tuning)
        post = _Post(row, number, now, is_busy)
        slot, nearest = nearest_story(memory, keys, now, tuning)
        if is_busy:
            slot = busy_story(memory, keys, number, now, tuning) or slot
        slot = slot or start_story(memory.stories, number, now, now + lifetime(memory.rates, tuning))
        join(memory, slot, keys, now, is_busy)
        # A post whose terms are on the rise already is unlikely to be the first.
        out.stories[row], out.novelty[row] = (
            facts[slot]["number"],
            1 - nearest - rise / MOST_RISE * tuning.join / 2,
        )

        # Of a wording's copies, the 1st, 2nd, 4th, 8th... count as evidence.
        copies = count_wording(memory.past, terms.wordings[row])
        counted = out.counted[row] = copies & (copies - 1) == 0
        remember(memory.past, number, terms, row, batch.authors[row], facts[slot]["number"], slot)
        for key in keys[: len(keys) * counted]:
            add_use(memory.past, key, number)

        is_due = facts[slot]["size"] >= facts[slot]["due"]
        slot = _merge_and_test(memory, slot, post, is_due, counted and (is_due or rise > 1), tuning, out)
        out.shares[row] = facts[slot]["size"] / (number - facts[slot]["first"] + 1)
        if facts[slot]["status"] != CHATTER:
            _keep_up(memory, slot, post, is_due, tuning, out)


@inner
def _merge_and_test(
    memory: Memory, slot: int, post: _Post, is_due: bool, testing: bool, tuning: Tuning, out: Journal
) -> int:
    """Return the slot of what remains. A story tries to merge as it grows, and again before it is reported.

    The two rounds are a loop so that merging, which is large, is compiled once.
    """
    facts, verdict = memory.stories.facts, out.verdicts[post.row]
    verdict["outcome"], other, burst = Verdict.UNTESTED, 0, Burst(0.0, 0, 0.0, 0.0, 0.0)
    keys = 0
    for bursting in (False, True):
        while is_due:
            other = other or partner(memory, slot, post.now, bursting, tuning)
            if not other:
                break
            slot, other = (slot, other) if survives(facts[slot], facts[other]) else (other, slot)
            kind = ABSORBED if facts[other]["status"] in (TOPIC, EVENT) else MERGED
            note(out, kind, facts[other], facts[slot]["number"], post.row, tuning)
            absorb(memory, slot, other, post.number, post.now)
            other = 0
        story = facts[slot]
        if is_due:
            story["due"] = int(GROWTH * story["size"]) + 1
        if bursting or not testing or story["status"] != CHATTER or story["size"] < LEAST_AUTHORS:
            break
        burst, keys = strongest_burst(memory, slot, post.number)
        verdict["outcome"] = Verdict.USUAL if burst.observed else Verdict.FEW_AUTHORS
        verdict["observed"], verdict["expected"] = burst.observed, burst.expected
        verdict["evidence"], verdict["threshold"] = burst.evidence, threshold(memory.rates, tuning)
        if burst.evidence <= verdict["threshold"]:
            evidence = _as_topic(memory, slot, post, tuning)
            if evidence > verdict["threshold"]:
                story["status"], story["since"] = TOPIC, post.number
                note(out, ONGOING, story, -1, post.row, tuning)["evidence"] = evidence
            return slot
        other, is_due = owner(memory, slot, keys, burst.onset, post.number, post.now, tuning), True

    if burst.evidence and facts[slot]["status"] == CHATTER:
        record_burst(memory, slot, burst, key_terms(memory, slot, BACKGROUND), post.now)
        facts[slot]["status"], facts[slot]["since"] = RITUAL, post.number  # until `_keep_up` finds otherwise
        facts[slot]["limit"] = post.now + lifetime(memory.rates, tuning)
    elif burst.evidence and facts[slot]["status"] == EVENT and not post.is_busy:
        entry = note(out, DEVELOPED, facts[slot], -1, post.row, tuning)
        entry["onset"], entry["evidence"] = burst.onset, burst.evidence
        _mark(entry, memory.room.keys[:keys])
    return slot


@inner
def _as_topic(memory: Memory, slot: int, post: _Post, tuning: Tuning) -> float:
    """The evidence that a story was under way from the start, or has grown large without a burst."""
    story = memory.stories.facts[slot]
    is_large = is_subject(story, post.number) or is_quick(story, post.now, tuning)
    evidence = jargon(memory, slot, post.number) if is_large or story["first"] < WARM_UP else 0.0
    return max(evidence, float(story["size"])) if is_large and evidence else evidence


@inner
def _keep_up(memory: Memory, slot: int, post: _Post, is_due: bool, tuning: Tuning, out: Journal) -> None:
    """Follow a story that is more than chatter as it gains a post."""
    story, verdict = memory.stories.facts[slot], out.verdicts[post.row]
    burst = memory.bursts[story["burst"]]
    if story["status"] == TOPIC:
        if out.shares[post.row] >= BACKGROUND and story["size"] < LONGEST_POSTS // 3:
            story["limit"] = post.now + lifetime(memory.rates, tuning)  # the stream's subject does not age
    elif burst["story"] == story["number"]:
        burst["posts"] += story["since"] < post.number
        if is_due:
            set_keys(memory, slot, key_terms(memory, slot, BACKGROUND))
        if story["status"] == RITUAL and burst["posts"] > RITUAL_SIZE * burst["usual"]:
            story["status"], story["since"], burst["usual"] = EVENT, post.number, 0
            entry = note(out, REPORTED, story, -1, post.row, tuning)
            entry["onset"], entry["evidence"], entry["rate"] = (
                burst["onset"],
                burst["evidence"],
                burst["rate"],
            )
            _mark(entry, burst["keys"])
    verdict["outcome"] = Verdict.TOPIC + story["status"] - TOPIC
    if story["status"] != RITUAL:
        note(out, GROWN, story, -1, post.row, tuning)


@inner
def _mark(entry: Record, keys: Array) -> None:
    for key in range(ALIKE):
        entry["marks"][key] = mark_of(keys[key]) if key < len(keys) and keys[key] else 0
