"""How a live run is doing, for the status line and for other processes that read the store."""

import logging
import time
from collections import deque
from datetime import UTC, datetime

import msgspec
import polars as pl

from burstline.events import EVENT
from burstline.posts import MINUTE
from burstline.run.online.clock import LATENESS
from burstline.run.online.detector import CORRECTED
from burstline.run.watch.live import Live
from burstline.sources.live import Feed
from burstline.store import Store, events
from burstline.wording import counted

_RATE_BEATS = 10
_NOTES_KEPT = 50
_JUDGED = 1000  # the latest posts, by which a run's health is judged
_MANY, _TOO_FEW = 0.2, 10  # the share of them that is unhealthy to lose, and a number that proves nothing
_LONGEST_ID = 100  # characters in the log
_QUIET = 60  # seconds between reports of late posts

log = logging.getLogger("burstline")


class Heartbeat(msgspec.Struct):
    """Kept in the store's `state` table as "heartbeat". `posts`, `late` and `events` span restarts."""

    source: str
    is_replay: bool
    state: str  # "running", "stopped", or "finished" at the end of the input
    at: datetime  # the wall clock
    quiet_since: datetime  # the wall clock when this run last took a post, or else began
    clock: datetime | None  # the posts' time
    lag: float | None  # seconds by which the posts' time trails the wall clock; None in a replay
    warming_up: bool
    rate: float  # posts a second
    posts: int
    late: int
    repeats: int
    stories: int
    events: int
    unreadable: int = 0
    unwanted: int = 0  # left out by the reading options
    dropping: bool = False  # many of the latest posts were late or unreadable


class Pulse:
    def __init__(self, store: Store, feed: Feed, live: Live) -> None:
        self._store, self._feed, self._live = store, feed, live
        self._counts = deque([(time.monotonic(), live.posts)], _RATE_BEATS)
        self._quiet_since = datetime.now(UTC)
        self._losses = deque([self._offered_and_lost()])
        self._told_late, self._told_corrections = live.detector.late, live.detector.corrections
        self._quiet_until = time.monotonic() + _QUIET

    @property
    def due(self) -> bool:
        return time.monotonic() - self._counts[-1][0] >= 1

    def begin(self, inputs: list[str]) -> None:
        """Add to the names of what the store has read, and replace the last run's heartbeat."""
        with self._store.transaction():
            self._store.set("inputs", list(dict.fromkeys([*self._store.get("inputs", []), *inputs])))
        self.beat()

    def note(self, sentences: list[str]) -> None:
        """Keep the feed's latest notes, as "notes", so that a gap in the data is on record."""
        with self._store.transaction():
            dated = ([datetime.now(UTC), sentence] for sentence in sentences)
            self._store.set("notes", [*self._store.get("notes", []), *dated][-_NOTES_KEPT:])

    def beat(self, state: str = "running") -> Heartbeat:
        now, posts, detector = datetime.now(UTC), self._live.posts, self._live.detector
        if posts > self._counts[-1][1]:
            self._quiet_since = now
        then, earlier = self._counts[0]
        self._counts.append((time.monotonic(), posts))
        self._tell_of_clock(ending=state != "running")
        clock = detector.clock
        beat = Heartbeat(
            source=self._feed.name,
            is_replay=self._feed.is_replay,
            state=state,
            at=now,
            quiet_since=self._quiet_since,
            clock=clock,
            lag=max((now - clock).total_seconds(), 0) if clock and not self._feed.is_replay else None,
            warming_up=self._live.detector.warming_up,
            rate=(posts - earlier) / max(time.monotonic() - then, 1e-3),
            posts=posts,
            late=detector.late,
            repeats=self._live.repeats,
            stories=detector.open_stories,
            events=events.count(self._store.db, EVENT),
            unreadable=self._live.unreadable,
            unwanted=self._live.unwanted,
            dropping=self._is_dropping(),
        )
        with self._store.transaction():
            self._store.set("heartbeat", beat)
        return beat

    def _offered_and_lost(self) -> tuple[int, int]:
        live = self._live
        return live.posts + live.unreadable, live.detector.late + live.unreadable

    def _is_dropping(self) -> bool:
        losses, (offered, lost) = self._losses, self._offered_and_lost()
        if (offered, lost) != losses[-1]:
            losses.append((offered, lost))
        while len(losses) > 1 and offered - losses[1][0] >= _JUDGED:
            losses.popleft()
        return lost - losses[0][1] > max(_TOO_FEW, _MANY * (offered - losses[0][0]))

    def _tell_of_clock(self, ending: bool) -> None:
        detector = self._live.detector
        if detector.corrections > self._told_corrections:
            log.warning("%s", CORRECTED)
            self.note([CORRECTED])
        self._told_corrections, self._told_late = detector.corrections, min(self._told_late, detector.late)
        if detector.late > self._told_late and (ending or time.monotonic() >= self._quiet_until):
            late = detector.late - self._told_late
            rows = detector.last_late.tail(late).with_columns(pl.col("time").dt.to_string("%F %R UTC"))
            log.warning(
                "Left out %s over %d minutes behind the clock, ending with %s.",
                counted(late, "post"),
                LATENESS // MINUTE,
                ", ".join(f"{post_id[:_LONGEST_ID]} ({when})" for post_id, when in rows.iter_rows()),
            )
            self._told_late, self._quiet_until = detector.late, time.monotonic() + _QUIET
