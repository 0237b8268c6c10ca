"""The events and topics that have been reported and may still change, kept up to date from the journal."""

from dataclasses import replace

import msgspec
import numpy as np

from burstline.detectors.archive import after_merges
from burstline.detectors.fused.developments import Search, Surge
from burstline.detectors.fused.journal import GROWN
from burstline.findings import Finding
from burstline.kernels.arrays import Array

_LOOKS = (16, 64, 256, 1024)  # the posts that an event has gained when its storyline is looked at again


class Detection(msgspec.Struct):
    """The moment at which a story became an event, or at which that event had grown a good deal."""

    id: str
    time: int
    burst: Surge
    absorbed_at: int | None = None


class Report(msgspec.Struct):
    id: str
    detected_at: int
    story: int
    onset: int  # the number of the post at which its burst began, as it seemed then
    detected: int  # and of the one at which it was found
    evidence: float
    rate: float | None  # the usual share of posts like its own; None for a topic
    search: Search
    surges: list[Surge] = []  # its bursts, and those of the stories that it has absorbed
    detections: list[Detection] = []  # its own, and those of the events that it has absorbed
    sameness: float = 0.0
    closes: float = 0.0  # hours since the stream began
    absorbed: list[str] = []
    told: bool = False
    changed: bool = True  # since it was last returned
    quiet_for: int = 0  # the posts, of those that count, that it must gain before it can burst again
    # Of a topic: the events that burst against it, each with its posts when it was last returned.
    offspring: dict[str, tuple[int, int, int]] = {}
    kept: tuple[int, int] | None = None  # the numbers of the first and last posts that 0.1.0 gave an event

    def with_kept(self, finding: Finding, rows: Array, numbers: Array) -> Finding:
        """The last two arguments are those of all its story's posts."""
        if not self.kept:
            return finding
        begin, stop = np.searchsorted(numbers, (self.kept[0], self.kept[1] + 1))
        return replace(finding, members=np.union1d(finding.members, rows[begin:stop]))

    def look_again(self, post: int, time: int) -> None:
        if self.detections and self.detections[0].id == self.id:  # so neither a topic nor an event of 0.1.0
            self.detections.append(
                Detection(self.id, time, Surge(self.detections[0].burst.onset, post, 0, []))
            )
            self.told = False

    def absorb(self, other: "Report", time: int) -> None:
        if ends := [*(self.kept or ()), *(other.kept or ())]:
            self.kept = min(ends), max(ends)
        self.absorbed += [other.id, *other.absorbed]
        for detection in other.detections:
            detection.absorbed_at = detection.absorbed_at or time
        self.detections += other.detections
        self.told, self.changed = False, True  # the storylines of later events depend on this
        self.evidence = max(self.evidence, other.evidence)
        self.surges += other.surges
        self.onset = min(self.onset, other.onset)


class Reports(msgspec.Struct):
    open: dict[int, Report] = {}  # by story
    gained: dict[int, int] = {}  # by story: the posts that have joined it since it was reported

    def begin(self, report: Report) -> None:
        # Some posts of an event go to a topic, and would burst there too.
        told = [msgspec.structs.replace(surge, is_told=True) for surge in report.surges]
        for topic in self.open.values():
            if topic.rate is None:
                topic.surges += told
        self.open[report.story] = report

    def count(self, notes: Array) -> list[int]:
        """Count the posts that the notes add. Return the places of those that call for another look."""
        grown = np.flatnonzero(notes["kind"] == GROWN)
        grown = grown[np.argsort(notes["story"][grown], kind="stable")]
        runs = np.unique(notes["story"][grown], return_index=True, return_counts=True)
        looks = []
        for story, first, count in zip(*(column.tolist() for column in runs), strict=True):
            before = self.gained.get(story, 0)
            self.gained[story] = before + count
            looks += [grown[first + size - before - 1] for size in _LOOKS if before < size <= before + count]
        return looks

    def merge(self, story: int, into: int, time: int) -> None:
        self.open[into].absorb(self.open.pop(story), time)

    def grow(self, notes: Array, counted: Array, merges: Array) -> None:
        """`counted` says of each note whether its post counts as evidence."""
        stories = after_merges(notes["story"], merges)[::-1]
        stories, latest, which = np.unique(stories, return_index=True, return_inverse=True)
        gains = np.bincount(which[counted[::-1]], minlength=len(stories)).tolist()
        states = notes[["sameness", "closes"]][::-1][latest].tolist()
        for story, state, gain in zip(stories.tolist(), states, gains, strict=True):
            report = self.open[story]
            (report.sameness, report.closes), report.changed = state, True
            report.quiet_for -= gain

    def drop_closed(self, now: float) -> None:
        if all(now < report.closes for report in self.open.values()):
            return
        self.open = {story: report for story, report in self.open.items() if now < report.closes}
        self.gained = {story: posts for story, posts in self.gained.items() if story in self.open}
