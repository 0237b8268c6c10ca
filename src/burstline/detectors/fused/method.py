"""The stages of the fused method, hour by hour."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import Archive
from burstline.detectors.contract import Placement, State
from burstline.detectors.fused.bursts import bar_for
from burstline.detectors.fused.closing import open_slots
from burstline.detectors.fused.follow import follow
from burstline.detectors.fused.joining import Batch
from burstline.detectors.fused.journal import Journal
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.terms import Terms
from burstline.detectors.fused.ongoing import ongoing_topics
from burstline.detectors.fused.reports import Report, Reports
from burstline.detectors.fused.tuning import LEAST_HISTORY, Tuning
from burstline.detectors.fused.weighing import weigh
from burstline.findings import NOTHING, Found
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import spread
from burstline.posts import HOUR, Posts, moment
from burstline.settings import Settings, zone
from burstline.text.authors import author_keys
from burstline.text.words import Words

_DEFAULTS = Tuning()


class _Progress(msgspec.Struct):
    origin: int = 0  # the time of the first post, from which hours are counted
    clock: int = 0
    warm_at: int | None = None
    reports: Reports = msgspec.field(default_factory=Reports)


class Fused:
    """A `StreamingDetector`. `verdicts` says, for each post of the last batch, how far its story got."""

    def __init__(self, settings: Settings, tuning: Tuning = _DEFAULTS) -> None:
        self._tuning = tuning._replace(threshold=tuning.threshold / (settings.sensitivity or 1))
        self._zone = zone(settings.timezone)
        self._memory, self._archive, self._progress = Memory.new(), Archive(), _Progress()
        self.verdicts = Journal.room_for(0).verdicts

    def add(self, posts: Posts, words: Words) -> Placement:
        history, number = self._memory.history, int(self._memory.history.seen[0])
        times = self._advance(posts["time"].to_physical().to_numpy())
        hours = (times - self._progress.origin) / HOUR
        authors = author_keys(posts).astype(np.uint32)
        reposts = words.reposts | posts["repost_of"].is_not_null().to_numpy()
        batch = Batch(number, Terms.room_for(words), hours, authors, reposts)
        journal = Journal.room_for(len(posts))

        whole_hours = hours.astype(np.int64)
        for first, stop in pairwise([*np.flatnonzero(np.diff(whole_hours, prepend=-1)).tolist(), len(posts)]):
            history.begin(whole_hours[first])
            if self._progress.warm_at is None and history.known_posts() >= LEAST_HISTORY:
                self._end_warm_up(int(times[first]))
            weigh(words, first, stop, history, self._tuning, batch.terms)
            follow(batch, first, stop, bar_for(history, self._tuning), self._tuning, self._memory, journal)

        merges = self._progress.reports.apply(journal.notes[: journal.written[0]], posts["id"], times, number)
        if len(posts):
            self._archive.add(
                posts,
                journal.stories,
                merges,
                number=np.arange(number, number + len(posts)),
                language=words.languages,
                author_key=authors,
                wording=batch.terms.wordings,
                repost=reposts,
                unsigned=posts["author"].is_null().to_numpy(),
            )
            self._archive.sweep(self._wanted)
        self.verdicts = journal.verdicts
        return Placement(journal.stories.copy(), journal.novelty, merges)

    def changes(self, *, new_only: bool = False) -> Found:
        if not new_only:
            self._mark_blanked()
        return self._tell(lambda report: not (new_only and report.told), self._now())

    def closed(self) -> Found:
        self._mark_blanked()
        return self._tell(lambda _: False, self._now())

    def finish(self) -> Found:
        if self._progress.warm_at is None:
            self._note_topics(self._progress.clock)
        self._mark_blanked()
        return self._tell(lambda _: True, math.inf)

    def notes(self) -> list[str]:
        if (warm_at := self._progress.warm_at) is not None:
            return [f"The warm-up ended at {moment(warm_at, self._zone):%Y-%m-%d %H:%M}."]
        return [
            f"The input ended within the warm-up, which takes an hour and {LEAST_HISTORY} posts. With no "
            "past to compare with, only ongoing topics can be found."
        ]

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        self._archive.forget(ids, authors)

    def held_ids(self) -> pl.Series:
        return self._archive.ids_in(self._wanted())

    @property
    def warming_up(self) -> bool:
        return self._progress.warm_at is None

    @property
    def open_stories(self) -> int:
        return int(self._open().sum())

    def save(self) -> State:
        self._mark_blanked()
        self._archive.sweep(self._wanted, now=True)
        return {
            **self._memory.arrays(),
            **self._archive.save(),
            "progress": np.frombuffer(msgspec.json.encode(self._progress), np.uint8),
        }

    def restore(self, state: State) -> None:
        for name, array in self._memory.arrays().items():
            array[:] = state[name]
        self._archive.restore(state)
        self._progress = msgspec.json.decode(np.asarray(state["progress"]).tobytes(), type=_Progress)

    def _advance(self, times: Array) -> Array:
        """The clock at each post. It never goes back: a late post counts as arriving now."""
        if not len(times):
            return times
        if not self._memory.history.seen[0]:
            self._progress.origin = self._progress.clock = int(times[0])
        times = np.maximum.accumulate(np.maximum(times, self._progress.clock))
        self._progress.clock = int(times[-1])
        return times

    def _now(self) -> float:
        return (self._progress.clock - self._progress.origin) / HOUR

    def _end_warm_up(self, time: int) -> None:
        self._progress.warm_at = time
        self._note_topics(time)

    def _note_topics(self, time: int) -> None:
        notes = ongoing_topics(self._memory.stories, self._memory.history, self._tuning)
        keys = spread(notes["story"] + self._progress.origin).tolist()
        self._progress.reports.add_topics(notes, keys, time)

    def _tell(self, even_if_open: Callable[[Report], bool], now: float) -> Found:
        reports = self._progress.reports
        owed = [r for r in reports.all() if r.changed and (r.closes <= now or even_if_open(r))]
        for report in owed:
            report.changed, report.told = False, True
        reports.drop_closed(now)
        if not owed:
            return NOTHING
        stories, which = np.unique([report.story for report in owed], return_inverse=True)
        members = self._archive.members(stories)
        numbers = np.split(members.posts["number"].gather(members.rows).to_numpy(), members.offsets[1:-1])
        findings = [report.finding(members.of(i), numbers[i]) for report, i in zip(owed, which, strict=True)]
        return Found(findings, members.posts)

    def _mark_blanked(self) -> None:
        blanked = set(self._archive.blanked_stories().tolist())
        for report in self._progress.reports.all():
            report.changed |= report.story in blanked

    def _open(self) -> Array:
        stories = self._memory.stories
        # Until the warm-up ends, even a closed story may yet be listed as an ongoing topic.
        return open_slots(stories, -math.inf if self.warming_up else self._now(), self._tuning)

    def _wanted(self) -> Array:
        reported = np.array([report.story for report in self._progress.reports.all()], np.int64)
        return np.union1d(self._memory.stories.facts["number"][self._open()], reported)
