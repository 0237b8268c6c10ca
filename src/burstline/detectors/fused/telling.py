"""From a report and its story's posts to findings: an event with its developments, or a topic's events."""

import math
from dataclasses import replace
from functools import reduce

import numpy as np

from burstline.detectors.archive import Members
from burstline.detectors.fused import extents
from burstline.detectors.fused.bursts import log_ratio
from burstline.detectors.fused.developments import STEP, Surge, Thread, search
from burstline.detectors.fused.novelty import novel
from burstline.detectors.fused.reports import Report
from burstline.detectors.fused.tuning import KEPT_USES, Tuning
from burstline.detectors.fused.turns import turns_of
from burstline.events import ONGOING, Features
from burstline.findings import OPENING, Finding, Opening, event_id
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import SECOND

_COLUMNS = ("number", "marks", "author_key", "time", "exposure", "share", "counted")
_ENDLESS = 2**62
_BEFORE = 24  # posts that show what went on just before a surge


class Story:
    """The posts of a reported story, in order."""

    def __init__(self, members: Members, columns: dict[str, Array], index: int) -> None:
        self._posts, self.rows = members.posts, members.of(index)
        own = {
            name: values[members.offsets[index] : members.offsets[index + 1]]
            for name, values in columns.items()
        }
        self.numbers, self._marks, self._exposure, self._times = (
            own[name] for name in ("number", "marks", "exposure", "time")
        )
        self._joined = joined = np.maximum(self.numbers, members.merged_at[self.rows])
        parts = self.numbers, joined, self._marks, own["author_key"], self._times / SECOND, self._exposure
        self.thread = Thread._make(part[own["counted"]] for part in (*parts, own["share"]))

    def search(self, report: Report, tuning: Tuning, before: int = _ENDLESS) -> None:
        stop = np.searchsorted(self.thread.numbers, before)
        thread = Thread._make(part[:stop] for part in self.thread)
        report.surges += search(thread, report.search, report.rate is None, tuning)
        untested = (thread.numbers > report.search.tested) & (thread.joined == thread.numbers)
        report.quiet_for = math.ceil(STEP * report.search.unit) - int(np.count_nonzero(untested))
        # A merge would hide when each post came to its story, so these are looked up before any.
        for detection in report.detections:
            detection.burst.opening = detection.burst.opening or self._opening(detection.burst, False)
        for surge in report.surges if report.rate is None else ():
            if not (surge.opening or surge.is_told):
                surge.opening = self._opening(surge, True)

    def _opening(self, surge: Surge, in_topic: bool) -> list[int]:
        """Some posts of a burst, up to the one at which it was found. A topic has other talk between."""
        first, last = np.searchsorted(self.numbers, (surge.onset, surge.detected))
        rows = np.arange(max(first, last - 8 * OPENING) if in_topic else first, last)
        rows = rows[self._joined[rows] <= surge.detected]
        if in_topic:
            leading = [mark >> 1 for mark in surge.marks if mark]
            rows = rows[np.isin(self._marks[rows] >> 1, leading).any(axis=1)]
        return [*self.numbers[rows[:: len(rows) // OPENING + 1]].tolist(), surge.detected]

    def opening_rows(self, surge: Surge) -> list[int]:
        return list(self.rows[np.searchsorted(self.numbers, surge.opening)].tolist())

    def turns(self, report: Report) -> list[tuple[Surge, list[Finding]]]:
        """Each turn's first surge, and a finding for each of its surges. They have no ids of their own."""
        if report.rate is None:
            turns = turns_of(report.surges)
        else:  # an event's own burst is no development of it
            turns = turns_of(novel(report.surges, self.thread))
            turns = [turn for turn in turns if turn[-1].detected > report.detected]
        stops = iter([*(surge.onset for turn in turns for surge in turn), _ENDLESS][1:])
        return [(turn[0], [self._finding(report, surge, next(stops)) for surge in turn]) for turn in turns]

    def _finding(self, report: Report, surge: Surge, stop: int) -> Finding:
        extent = extents.of_surge(surge, stop, self.thread, self.numbers, self._marks, self._exposure)
        # It was found as soon as it passed the bar, so its strength shows only in what came after.
        size, expected = len(extent.members) / surge.unit, (extent.expected + 1) / surge.unit
        evidence = max(surge.evidence, log_ratio(size, expected, KEPT_USES // 2))
        features = Features(evidence=evidence, expected=float(extent.expected))
        # A topic's past is searched once it is one.
        time = max(int(self._times[np.searchsorted(self.numbers, surge.detected)]), report.detected_at)
        # Posts that a later merge brought are left out, so that it does not matter when this is asked.
        lately = slice(max(extent.members[0] - 32 * _BEFORE, 0), extent.members[0])
        before = self.rows[lately][self._joined[lately] <= surge.detected][-_BEFORE:]
        return Finding(report.id, time, self.rows[extent.members], features, before=before.tolist())

    def keys(self, surges: list[Surge]) -> Array:
        """For ids: each after the post at which it was found, which may also have given the topic its own."""
        rows = self.rows[np.searchsorted(self.numbers, [surge.detected for surge in surges])]
        return ~hash_texts(self._posts["id"].gather(rows))


def stories_of(members: Members) -> list[Story]:
    columns = {name: members.posts[name].to_numpy()[members.rows] for name in _COLUMNS}
    columns["time"] = columns["time"].view(np.int64)
    return [Story(members, columns, index) for index in range(len(members.offsets) - 1)]


def findings_of(report: Report, story: Story, tuning: Tuning) -> list[Finding]:
    story.search(report, tuning)
    return _of_topic(report, story) if report.rate is None else [_of_event(report, report.rate, story)]


def _of_event(report: Report, rate: float, story: Story) -> Finding:
    """It runs from its first report for as long as it has more posts than usual."""
    counted = story.thread.numbers
    first, detected = np.searchsorted(counted, (report.onset, report.detected + 1)) - (0, 1)
    start = counted[extents.onset(story.thread.exposure, min(first, detected), detected)]
    begin, sure = np.searchsorted(story.numbers, (start, report.detected + 1))
    elapsed = story.numbers[begin:] - start + 1
    parts = (part for _, turn in story.turns(report) for part in turn)
    developments = [part for part in parts if part.members[0] > story.rows[sure - 1]]
    stop = max(
        sure,
        begin + extents.last_in_excess(elapsed, rate) + 1,
        *(np.searchsorted(story.rows, part.members[-1]) + 1 for part in developments),
    )
    early = min(KEPT_USES // 2, stop - begin)
    evidence = max(report.evidence, log_ratio(early, rate * elapsed[early - 1], KEPT_USES // 2))
    return Finding(
        report.id,
        report.detected_at,
        story.rows[begin:stop],
        Features(evidence=evidence, expected=rate * elapsed[stop - begin - 1], sameness=report.sameness),
        absorbed=tuple(report.absorbed),
        openings=[
            Opening(one.id, one.time, story.opening_rows(one.burst), one.absorbed_at)
            for one in report.detections
        ],
        developments=_in_order(developments),
    )


def _of_topic(report: Report, story: Story) -> list[Finding]:
    """The topic, and those of its events that have changed.

    What bursts against a stream's subject is an event. But a busy topic that is one among many, like a match
    on a firehose, is one event from its first burst on, and the later bursts are its developments.
    """
    turns = story.turns(report)
    events, crowded = [], []
    for (surge, (first, *later)), key in zip(turns, story.keys([surge for surge, _ in turns]), strict=True):
        name = event_id(key, first.detected_at)
        opening = Opening(name, first.detected_at, story.opening_rows(surge))
        first = replace(first, id=name, openings=[opening])
        if surge.in_crowd:
            crowded += [first, *later]
        else:
            members = reduce(np.union1d, (part.members for part in later), first.members)
            events.append(replace(first, members=members, developments=_in_order(later)))
    if crowded:
        parts = _in_order(crowded)
        features = Features(evidence=max(part.features.evidence or 0 for part in parts), expected=0.0)
        members = story.rows[story.rows >= parts[0].members[0]]
        events.append(replace(crowded[0], members=members, features=features, developments=parts))

    features = Features(evidence=report.evidence, sameness=report.sameness)
    found = [
        Finding(report.id, report.detected_at, story.rows, features, None, ONGOING, tuple(report.absorbed))
    ]
    for event in events:
        ends = story.numbers[np.searchsorted(story.rows, event.members[[0, -1]])].tolist()
        if report.offspring.get(event.id) != (
            state := (ends[0], ends[1], len(event.members) + len(event.developments))
        ):
            report.offspring[event.id] = state
            found.append(replace(event, topic=report.id))
    return found


def _in_order(parts: list[Finding]) -> list[Finding]:
    return sorted(parts, key=lambda part: part.members[0])
