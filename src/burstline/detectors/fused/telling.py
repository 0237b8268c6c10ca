"""From a report and its story's posts to findings: an event with its developments, or a topic's events."""

from dataclasses import replace

import numpy as np
import polars as pl

from burstline.detectors.archive import Members
from burstline.detectors.fused import extents
from burstline.detectors.fused.bursts import log_ratio
from burstline.detectors.fused.developments import Surge, Thread, distinct, search
from burstline.detectors.fused.reports import Report
from burstline.detectors.fused.tuning import KEPT_USES, Tuning
from burstline.events import ONGOING, Features
from burstline.findings import Finding, event_id
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import SECOND

_COLUMNS = ("number", "marks", "author_key", "time", "exposure", "share", "counted")
_ENDLESS = 2**62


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
        joined = np.maximum(self.numbers, members.merged_at[self.rows])
        parts = self.numbers, joined, self._marks, own["author_key"], self._times / SECOND, self._exposure
        self.thread = Thread._make(part[own["counted"]] for part in (*parts, own["share"]))

    def search(self, report: Report, tuning: Tuning, before: int = _ENDLESS) -> None:
        stop = np.searchsorted(self.thread.numbers, before)
        thread = Thread._make(part[:stop] for part in self.thread)
        report.surges += search(thread, report.search, report.rate is None, tuning)

    def surges(self, report: Report) -> list[tuple[Surge, Finding]]:
        """They have no ids of their own."""
        surges, findings = distinct(report.surges), []
        for surge, stop in zip(surges, [*(surge.onset for surge in surges[1:]), _ENDLESS], strict=False):
            extent = extents.of_surge(surge, stop, self.thread, self.numbers, self._marks, self._exposure)
            # It was found as soon as it passed the bar, so its strength shows only in what came after.
            size, expected = len(extent.members) / surge.unit, (extent.expected + 1) / surge.unit
            evidence = max(surge.evidence, log_ratio(size, expected, KEPT_USES // 2))
            features = Features(evidence=evidence, expected=float(extent.expected))
            # A topic's past is searched once it is one.
            time = max(int(self._times[np.searchsorted(self.numbers, surge.detected)]), report.detected_at)
            findings.append((surge, Finding(report.id, time, self.rows[extent.members], features)))
        return findings

    def named(self, surges: list[tuple[Surge, Finding]]) -> list[tuple[Surge, Finding]]:
        """Each after the post at which it was found, which may also have given the topic its id."""
        rows = self.rows[np.searchsorted(self.numbers, [surge.detected for surge, _ in surges])]
        return [
            (surge, replace(part, id=event_id(~key, part.detected_at)))
            for (surge, part), key in zip(surges, hash_texts(self._posts["id"].gather(rows)), strict=True)
        ]


def stories_of(members: Members) -> list[Story]:
    picked = members.posts.select(_COLUMNS).with_columns(pl.col("time").to_physical())[members.rows]
    columns = {name: picked[name].to_numpy() for name in _COLUMNS}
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
    developments = [part for _, part in story.surges(report) if part.members[0] > story.rows[sure - 1]]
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
        follows=report.follows,
        developments=sorted(developments, key=lambda part: part.members[0]),
    )


def _of_topic(report: Report, story: Story) -> list[Finding]:
    """The topic, and those of its events that have changed.

    What bursts against a stream's subject is an event. But a busy topic that is one among many, like a match
    on a firehose, is one event from its first burst on, and the later bursts are its developments.
    """
    surges = story.named(story.surges(report))
    events = [part for surge, part in surges if not surge.in_crowd]
    if crowded := [part for surge, part in surges if surge.in_crowd]:
        whole, start = crowded[0], min(part.members[0] for part in crowded)
        parts = sorted(crowded, key=lambda part: part.members[0])
        features = Features(evidence=max(part.features.evidence or 0 for part in parts), expected=0.0)
        members = story.rows[story.rows >= start]
        events.append(replace(whole, members=members, features=features, developments=parts))

    features = Features(evidence=report.evidence, sameness=report.sameness)
    found = [
        Finding(report.id, report.detected_at, story.rows, features, None, ONGOING, tuple(report.absorbed))
    ]
    for event in events:
        ends = story.numbers[np.searchsorted(story.rows, event.members[[0, -1]])].tolist()
        if report.offspring.get(event.id) != (state := (ends[0], ends[1], len(event.members))):
            report.offspring[event.id] = state
            found.append(replace(event, follows=report.id))
    return found
