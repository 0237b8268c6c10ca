"""How a live run is doing, for the status line and for other processes that read the store."""

import time
from collections import deque
from datetime import UTC, datetime

import msgspec

from burstline.events import EVENT
from burstline.run.watch.live import Live
from burstline.sources.live import Feed
from burstline.store import Store, events

_RATE_BEATS = 10
_NOTES_KEPT = 50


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


class Pulse:
    def __init__(self, store: Store, feed: Feed, live: Live) -> None:
        self._store, self._feed, self._live = store, feed, live
        self._counts = deque([(time.monotonic(), live.posts)], _RATE_BEATS)
        self._quiet_since = datetime.now(UTC)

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
        )
        with self._store.transaction():
            self._store.set("heartbeat", beat)
        return beat
