"""The events that have been reported and may still change, kept up to date from the journal."""

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import after_merges
from burstline.detectors.fused.journal import ABSORBED, GROWN, MERGED, REPORTED
from burstline.events import EVENT, ONGOING, Features
from burstline.findings import Finding, event_id
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts

_ENDLESS = 2**62
_NAMES_KEPT = 4096  # of closed events, for those that follow them


class Report(msgspec.Struct):
    key: int
    detected_at: int
    story: int
    first: int  # it has the story's posts numbered first:stop
    evidence: float  # the most that it has had
    sameness: float
    closes: float  # hours since the stream began
    rate: float | None  # the usual share of posts with its key terms; None for an ongoing topic
    follows: str | None = None
    stop: int = _ENDLESS
    absorbed: list[str] = []
    told: bool = False
    changed: bool = True  # since it was last returned

    @property
    def id(self) -> str:
        return event_id(self.key, self.detected_at)

    def finding(self, rows: Array, numbers: Array) -> Finding:
        """Given the rows of its story's posts, and their numbers in the stream."""
        own = slice(*np.searchsorted(numbers, (self.first, self.stop)))
        passed = int(numbers[own][-1] - numbers[own][0] + 1)  # posts of the stream, while it lasted
        expected = None if self.rate is None else self.rate * passed
        return Finding(
            self.id,
            self.detected_at,
            rows[own],
            Features(evidence=self.evidence, expected=expected, sameness=self.sameness),
            status=ONGOING if self.rate is None else EVENT,
            absorbed=tuple(self.absorbed),
            follows=self.follows,
        )

    def absorb(self, other: "Report") -> None:
        self.absorbed += [other.id, *other.absorbed]
        self.first, self.evidence = min(self.first, other.first), max(self.evidence, other.evidence)
        self.follows = None if self.follows in self.absorbed else self.follows
        self.stop = min(self.stop, other.stop)


class Reports(msgspec.Struct):
    """By story. A story that was under way in the warm-up and burst later has both kinds of report."""

    events: dict[int, Report] = {}
    topics: dict[int, Report] = {}
    names: dict[int, str] = {}  # the ids of recent events, open or not

    def all(self) -> list[Report]:
        return [*self.topics.values(), *self.events.values()]

    def drop_closed(self, now: float) -> None:
        self.events = {story: report for story, report in self.events.items() if now < report.closes}
        self.topics = {story: report for story, report in self.topics.items() if now < report.closes}

    def add_topics(self, notes: Array, keys: list[int], time: int) -> None:
        for entry, key in zip(notes[["story", "evidence", "sameness", "closes"]].tolist(), keys, strict=True):
            self.topics[entry[0]] = Report(key, time, entry[0], 0, entry[1], entry[2], entry[3], None)

    def apply(self, notes: Array, ids: pl.Series, times: Array, number: int) -> Array:
        """Follow the notes on some posts, the first of which has this number. Return the merges."""
        reporting = notes["post"][notes["kind"] == REPORTED]
        keys = iter(hash_texts(ids.gather(reporting)).tolist() if len(reporting) else ())
        for entry in notes[(notes["kind"] == REPORTED) | (notes["kind"] == ABSORBED)].tolist():
            kind, story, other, post, onset, evidence, rate, sameness, _ = entry
            if kind == REPORTED:
                report = Report(next(keys), int(times[post]), story, onset, evidence, sameness, 0, rate)
                self._begin(report, other, number + post)
            else:
                self._merge(story, other)
        merged = notes[(notes["kind"] == MERGED) | (notes["kind"] == ABSORBED)]
        merges = np.column_stack([merged["story"], merged["other"]])
        self._grow(notes[notes["kind"] == GROWN], merges)
        return merges

    def _begin(self, report: Report, predecessor: int, post: int) -> None:
        report.follows = self.names.get(predecessor)
        if topic := self.topics.get(report.story):
            topic.stop, report.follows = min(topic.stop, post), topic.id
        self.events[report.story], self.names[report.story] = report, report.id
        if len(self.names) > _NAMES_KEPT:
            del self.names[next(iter(self.names))]

    def _merge(self, story: int, into: int) -> None:
        if story in self.events:
            self.names[story] = self.events[into].id
        for reports in (self.events, self.topics):
            if gone := reports.pop(story, None):
                if into in reports:
                    reports[into].absorb(gone)
                else:
                    reports[into], gone.story = gone, into

    def _grow(self, notes: Array, merges: Array) -> None:
        stories, which = np.unique(after_merges(notes["story"], merges), return_inverse=True)
        strongest, latest = np.zeros(len(stories)), np.zeros(len(stories), np.int64)
        np.maximum.at(strongest, which, notes["evidence"])
        np.maximum.at(latest, which, np.arange(len(notes)))
        grown = zip(
            stories.tolist(), strongest.tolist(), notes[["sameness", "closes"]][latest].tolist(), strict=True
        )
        for story, evidence, state in grown:
            for report in filter(None, (self.events.get(story), self.topics.get(story))):
                report.sameness, report.closes = state
                report.changed = True
            if story in self.events:
                self.events[story].evidence = max(self.events[story].evidence, evidence)
