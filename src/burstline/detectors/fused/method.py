"""The fused method as a detector: it feeds the kernels, and keeps their reports and the posts behind them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import Archive, Members, after_merges
from burstline.detectors.contract import NO_MERGES, Placement, State
from burstline.detectors.fused.closing import open_slots
from burstline.detectors.fused.developments import Search, Surge, rehearse_search
from burstline.detectors.fused.follow import Batch, follow
from burstline.detectors.fused.journal import ABSORBED, DEVELOPED, GROWN, MERGED, REPORTED, Journal
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.terms import terms_of
from burstline.detectors.fused.reports import Detection, Report, Reports
from burstline.detectors.fused.telling import Story, findings_of, stories_of
from burstline.detectors.fused.tuning import WARM_UP, Tuning
from burstline.findings import NOTHING, Finding, Found, event_id
from burstline.kernels.ahead import wait_for
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import HOUR, Posts, instants, moment
from burstline.settings import Settings, zone
from burstline.system.workers import Mapper, in_parallel
from burstline.text.authors import author_keys
from burstline.text.words import Words

_DEFAULTS = Tuning()
_INTERNAL = ("marks", "counted", "exposure", "share")  # columns of the archive


class _Progress(msgspec.Struct):
    posts: int = 0
    origin: int = 0  # the time of the first post, from which hours are counted
    clock: int = 0
    warm_at: int | None = None
    reports: Reports = msgspec.field(default_factory=Reports)


class Fused:
    """A `StreamingDetector`. `verdicts` says, for each post of the last batch, how far its story got."""

    def __init__(self, settings: Settings, tuning: Tuning = _DEFAULTS) -> None:
        self._tuning = tuning._replace(sensitivity=float(settings.in_force("sensitivity")))
        self._zone = zone(settings.timezone)
        self._memory, self._archive, self._progress = Memory.new(), Archive(), _Progress()
        self.verdicts = Journal.room_for(0).verdicts

    def add(self, posts: Posts, words: Words) -> Placement:
        progress, number = self._progress, self._progress.posts
        times = self._advance(instants(posts["time"]))
        batch = Batch(
            number, terms_of(words), (times - progress.origin) / HOUR, author_keys(posts).astype(np.uint32)
        )
        journal = Journal.room_for(len(posts))
        wait_for(follow.__module__, meanwhile=rehearse_search)
        follow(batch, self._tuning, self._memory, journal)

        if len(posts):
            self._archive.add(
                posts,
                journal.stories,
                number=np.arange(number, number + len(posts)),
                language=words.languages,
                author_key=batch.authors,
                wording=batch.terms.wordings,
                repost=words.reposts | ~_nulls(posts["repost_of"]),
                unsigned=_nulls(posts["author"]),
                marks=batch.terms.marks,
                counted=journal.counted,
                exposure=journal.exposure,
                share=journal.shares,
            )
        merges = self._apply(journal, posts["id"], times, number) if journal.written[0] else NO_MERGES
        self._archive.sweep(self._wanted)
        self.verdicts = journal.verdicts
        return Placement(journal.stories.copy(), journal.novelty, merges[:, :2])

    def changes(self, *, new_only: bool = False) -> Found:
        now = self._now()
        if not new_only:
            self._mark_blanked()
            return self._tell(lambda _: True, now)()
        # Developments and a topic's events are found only by searching, which costs far less than telling.
        reports = self._progress.reports
        due = [
            r
            for r in reports.open.values()
            if r.changed and (not r.told or r.quiet_for <= 0 or r.closes <= now)
        ]
        reports.drop_closed(now)
        if not due:
            return NOTHING
        members, findings = self._archive.members(np.array([report.story for report in due])), []
        for report, story in zip(due, stories_of(members), strict=True):
            surges = len(report.surges)
            story.search(report, self._tuning)
            is_owed = not report.told or report.closes <= now
            if is_owed or len(report.surges) > surges:
                own = _findings(self._tuning, (report, story))
                # A topic is large, and its events are the news. It stays `changed`.
                report.changed, report.told = not is_owed and report.rate is None, True
                findings += own[1:] if report.changed else own
        return Found(findings, members.posts.drop(_INTERNAL)) if findings else NOTHING

    def closed(self) -> Callable[[], Found]:
        self._mark_blanked()
        return self._tell(lambda _: False, self._now())

    def finish(self) -> Found:
        self._mark_blanked()
        return self._tell(lambda _: True, math.inf, in_parallel)()

    def notes(self) -> list[str]:
        if (warm_at := self._progress.warm_at) is not None:
            return [f"The warm-up ended at {moment(warm_at, self._zone):%Y-%m-%d %H:%M}."]
        return [
            f"The input ended within the warm-up, which takes {WARM_UP} posts. With so little past to "
            "compare with, a happening may be listed as an ongoing topic, or missed."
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
        return int(open_slots(self._memory.stories, self._now(), self._tuning).sum())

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
        progress = self._progress
        if not len(times):
            return times
        if not progress.posts:
            progress.origin = progress.clock = int(times[0])
        times = np.maximum.accumulate(np.maximum(times, progress.clock))
        if progress.posts < WARM_UP <= progress.posts + len(times):
            progress.warm_at = int(times[WARM_UP - 1 - progress.posts])
        progress.posts, progress.clock = progress.posts + len(times), int(times[-1])
        return times

    def _now(self) -> float:
        return (self._progress.clock - self._progress.origin) / HOUR

    def _apply(self, journal: Journal, ids: pl.Series, times: Array, number: int) -> Array:
        """Follow the notes on some posts, the first of which has this number. Return the merges."""
        notes = journal.notes[: journal.written[0]]
        reports, kinds = self._progress.reports, notes["kind"]
        merged = np.flatnonzero((kinds == MERGED) | (kinds == ABSORBED))
        merges = np.column_stack(
            [notes["story"][merged], notes["other"][merged], number + notes["post"][merged]]
        )
        # Absorbed stories are searched in a small archive of their own, to spare passes over the whole.
        absorbed = notes["story"][kinds == ABSORBED]
        part = self._archive
        if len(absorbed):
            involved = np.isin(after_merges(merges[:, 0], merges), after_merges(absorbed, merges))
            part = self._archive.part(merges[involved, 0])
        passed = 0  # merges that it has been given
        is_noted = (kinds != GROWN) & (kinds != MERGED)
        grown = notes[kinds == GROWN]
        if len(grown):
            is_noted[reports.count(notes)] = True
        noted = np.flatnonzero(is_noted)
        keys = list(hash_texts(ids.gather(notes["post"][noted]))) if len(noted) else []
        for at, key in zip(noted.tolist(), keys, strict=True):
            kind, story, other, row, onset, evidence, rate, *_ = notes[at].tolist()
            post, time = number + row, int(times[row])
            burst = Surge(onset, post, evidence, notes["marks"][at].tolist())
            if kind == DEVELOPED:
                reports.open[story].surges.append(burst)
                reports.open[story].told = False
            elif kind == GROWN:
                reports.open[story].look_again(post, time)
            elif kind == ABSORBED:  # what burst within it must be found while its posts can be told apart
                before = int(np.searchsorted(merged, at))
                part.merge(merges[passed:before])
                passed, [gone] = before, stories_of(part.members(np.array([story])))
                gone.search(reports.open[story], self._tuning, before=post)
                reports.merge(story, other, time)
            else:
                name = event_id(key, time)
                if kind == REPORTED:
                    report = Report(
                        name, time, story, onset, post, evidence, rate, Search(post, post), [burst]
                    )
                    report.detections.append(Detection(name, time, burst))
                else:
                    report = Report(name, time, story, 0, post, evidence, None, Search(-1, -1))
                reports.begin(report)
        self._archive.merge(merges)
        if len(grown):
            reports.grow(grown, journal.counted[grown["post"]], merges)
        return merges

    def _tell(
        self, even_if_open: Callable[[Report], bool], now: float, mapper: Mapper = map
    ) -> Callable[[], Found]:
        reports = self._progress.reports
        owed = [r for r in reports.open.values() if r.changed and (r.closes <= now or even_if_open(r))]
        reports.drop_closed(now)
        if not owed:
            return lambda: NOTHING
        for report in owed:
            report.changed, report.told = False, True
        members = self._archive.members(np.array([report.story for report in owed]))
        return partial(_found, owed, members, self._tuning, mapper)

    def _mark_blanked(self) -> None:
        for story in self._archive.blanked_stories().tolist():
            if report := self._progress.reports.open.get(story):
                report.changed, report.offspring = True, {}

    def _wanted(self) -> Array:
        stories = self._memory.stories
        still_open = stories.facts["number"][open_slots(stories, self._now(), self._tuning)]
        return np.union1d(still_open, np.fromiter(self._progress.reports.open, np.int64))


def _found(reports: list[Report], members: Members, tuning: Tuning, mapper: Mapper) -> Found:
    told = mapper(partial(_findings, tuning), zip(reports, stories_of(members), strict=True))
    return Found(list(chain.from_iterable(told)), members.posts.drop(_INTERNAL))


def _findings(tuning: Tuning, pair: tuple[Report, Story]) -> list[Finding]:
    report, story = pair
    return [report.with_kept(one, story.rows, story.numbers) for one in findings_of(report, story, tuning)]


def _nulls(column: pl.Series) -> Array:
    nulls = column.null_count()
    return np.full(len(column), nulls > 0) if nulls in (0, len(column)) else column.is_null().to_numpy()
