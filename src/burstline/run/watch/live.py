"""A detector and its store, kept in step so that the process may die at any moment."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from burstline.alerts import AlertOptions, queue_alerts
from burstline.errors import BurstlineError
from burstline.events import EVENT, ONGOING, Event, News
from burstline.methods import METHODS
from burstline.posts import MICROSECOND, microseconds, moment
from burstline.run.online.detector import Detector
from burstline.run.watch.digest import Digest
from burstline.settings import Settings, duration, flag
from burstline.since import is_reported
from burstline.sources.live import PIPE, Arrival, Feed
from burstline.sources.live.feed import MOST
from burstline.store import Store, deletions, events, posts, replayed

if TYPE_CHECKING:
    from burstline.wikipedia.live import LivePageviews

_MOST_UNSAVED = 1_000_000  # posts, all of which a restart has to replay
_EVER = datetime.min.replace(tzinfo=UTC)
_CONFIRMABLE = timedelta(days=2)  # since an event's detection


class _Chore:
    """Work that is due every so many seconds, or less often if it would take over a tenth of the time."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._due = seconds, time.monotonic() + seconds

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due

    def done(self, began: float) -> None:
        now = time.monotonic()
        self._due = now + max(self._seconds, 9 * (now - began))


class Live:
    """Takes a feed's arrivals. The store always holds a snapshot and every post that has come since."""

    def __init__(
        self,
        store: Store,
        feed: Feed,
        settings: Settings,
        alerts: AlertOptions,
        keep: timedelta,
        pageviews: "LivePageviews | None" = None,
        since: datetime | None = None,
    ) -> None:
        self._store, self._feed, self._alerts, self._keep = store, feed, alerts, keep
        self._pageviews, self._since = pageviews, since
        self._refresh, self._snapshot, self._erasure = _Chore(3), _Chore(300), _Chore(60)
        self._cursor = cursor_of(store, feed.name)
        self._helper = ThreadPoolExecutor(1)  # it detects while this thread writes
        self._unwritten: list[Event] = []  # found in the last arrival
        self._provisional: list[str] = store.get("provisional", [])
        self.posts: int = store.get("posts", 0)  # ever taken, which numbers the next
        self.repeats = self.unreadable = self.unwanted = 0  # what this run has dropped
        self._is_service = not feed.is_replay and feed.name != PIPE
        self._saved: int = store.get("saved", 0)  # those that the snapshot has seen
        options = _detector_options(settings)
        if self.posts:
            _require_same(store, options)
        else:  # a start that got no post binds nobody
            with store.transaction():
                store.set("settings", options)
                store.set("created", datetime.now(UTC))
        # What a service sends from before the first start is its warm-up. What the user pipes in is wanted.
        self._alerts_since = datetime.fromisoformat(store.get("created")) if self._is_service else _EVER

        self._upgrading = bool(store.get("may be stuck"))  # from a migration until the next snapshot
        saved = io.BytesIO(snapshot) if (snapshot := store.snapshot()) else None
        if self._upgrading:
            self.detector = Detector.inherited(saved, ongoing=True, **options)
        else:
            self.detector = Detector.load(saved) if saved else Detector(ongoing=True, **options)
        del saved, snapshot
        begins = [self.detector.clock, self._alerts_since if self._is_service else None, since]
        self._digest = Digest(store, alerts, max(filter(None, begins), default=None))
        self._corrections = self.detector.corrections  # those that the stored posts have followed
        if self._upgrading and (clock := self._clock()) is not None:
            for batch in posts.stranded(store.db, self._saved, clock):
                self.detector.reconsider(batch)
        for batch in posts.since(store.db, self._saved):
            self.detector.add(batch)
        if pending := deletions.pending(store.db):
            self._pass_on(pending)
        self._lingering = bool(pending)  # deleted text is still in the snapshot or the log
        self._stale = self.posts > self._saved or self._upgrading  # some events are newer than the store's
        if self._upgrading:
            self._take_over()

    def take(self, arrival: Arrival) -> list[News]:
        """Commit an arrival's posts, events, alerts and cursor together. Return the news.

        In a backlog, the events wait for the next arrival, and are written while that is being detected.
        A restart would find them again.
        """
        db = self._store.db
        gone, first_new = arrival.deletions, self.posts
        offered, before = deletions.without_stored_versions(db, arrival.posts, gone.edits), self._clock()
        fresh = self.detector.admit(posts.unseen(db, offered, ids_are_unique=self._is_service))
        self.repeats += len(arrival.posts) - len(fresh)
        self.unreadable += arrival.unreadable
        self.unwanted += arrival.unwanted
        if not (len(arrival.posts) or gone or self._unwritten or arrival.cursor not in (None, self._cursor)):
            return []
        # A deletion must find every event that quotes its post.
        may_wait = len(fresh) > MOST and not gone and not deletions.has_notices(db)
        with self._store.transaction():
            found, new = self._helper.submit(self.detector.catch_up), self._write_unwritten()
            if self._feed.is_replay and len(arrival.posts):
                replayed.add(db, arrival.posts)
            if len(fresh):
                self._withdraw_provisional()
                posts.add(db, fresh, self.posts, (before, self._clock()))
                self.posts, self._stale = self.posts + len(fresh), True
                self._store.set("posts", self.posts)
            if not may_wait:
                new += self._write(found.result())
            if erased := deletions.honour(db, gone, first_new):
                self._pass_on(erased)
                self._lingering = self._stale = True
            if arrival.cursor is not None:
                self._store.set(f"cursor {self._feed.name}", arrival.cursor)
                self._cursor = arrival.cursor
        self._unwritten = found.result() if may_wait else []
        # An event that quotes a post deleted or edited in the same batch is shown as the store has it.
        return [events.as_stored(db, news) for news in new] if erased else new

    def tidy(self) -> list[News]:
        """Do whatever chores are due. Return the news."""
        if self._pageviews and self._pageviews.new_hours():
            self._confirm_recent(self._pageviews)
        new = []
        if self._digest.due(self.detector.clock):
            new = self.refresh()
            self._digest.queue(self.detector.clock)
        unsaved = self.posts - self._saved
        if (
            unsaved >= _MOST_UNSAVED
            or (unsaved and self._snapshot.due)
            or (self._lingering and self._erasure.due)
        ):
            return new + self.save()
        # In a backlog, an event will have grown again before anyone has seen it.
        return new + self.refresh() if self._refresh.due and not self._unwritten else new

    def refresh(self) -> list[News]:
        """Write the events that have changed. Return the news."""
        if not self._stale:
            return []
        began = time.monotonic()
        with self._store.transaction():
            changed = self._helper.submit(self.detector.changes)
            new = self._write_unwritten() + self._write(changed.result())
        self._stale = False
        self._refresh.done(began)
        return new

    def save(self) -> list[News]:
        """Refresh, take a snapshot, and let go of the posts that nothing needs any more."""
        new = self.refresh()
        if self.posts == self._saved and not (self._lingering or self._upgrading):
            return new
        self._take_snapshot()
        return new

    def finish(self) -> list[News]:
        """End the stream. The snapshot is from before its end, so that more input can follow another day."""
        new = self.save()
        self._digest.queue(self.detector.clock)
        owed = self.detector.finish()
        with self._store.transaction():
            last = self._write(owed)
            self._store.set("provisional", [*self._provisional, *(e.id for e, part in last if not part)])
        return [*new, *last]

    def _take_snapshot(self) -> None:
        began, saved = time.monotonic(), io.BytesIO()
        held, saving = self.detector.held_ids(), self._helper.submit(self.detector.save, saved)
        with self._store.transaction():
            self._store.set("saved", self.posts)
            self._store.set("may be stuck", False)
            deletions.settle(self._store.db)
            if not self._upgrading and (clock := self._clock()) is not None:
                before = clock - self._keep // MICROSECOND
                posts.expire(self._store.db, before, held)
            saving.result()
            self._store.set_snapshot(saved.getbuffer())
        self._saved, self._upgrading = self.posts, False
        if self._lingering:
            self._lingering = not self._store.empty_log()
        self._snapshot.done(began)
        self._erasure.done(began)

    def _take_over(self) -> None:
        """Go on with the events that 0.1.0 stored. Until the snapshot is committed, a restart redoes it."""
        stored = (event for status in (EVENT, ONGOING) for event in events.whole(self._store.db, status))
        if self.detector.take_over(stored):
            self._provisional = []  # this detector would not find them again
            with self._store.transaction():
                self._store.set("provisional", [])
            self._take_snapshot()

    def _pass_on(self, changed: list[int]) -> None:
        """Tell the detector of posts that the store has erased or edited."""
        deleted, edited = deletions.outcome(self._store.db, changed)
        self.detector.forget(deleted)
        self.detector.reword(edited)

    def _clock(self) -> int | None:
        return microseconds(clock) if (clock := self.detector.clock) else None

    def _withdraw_provisional(self) -> None:
        """Events that only the end of the input brought about are void once the input goes on."""
        if self._provisional:
            for event_id in self._provisional:
                events.remove(self._store.db, event_id)
            self._provisional = []
            self._store.set("provisional", [])

    def _write_unwritten(self) -> list[News]:
        found, self._unwritten = self._unwritten, []
        return self._write(found) if found else []

    def _write(self, changed: list[Event]) -> list[News]:
        db = self._store.db
        if self.detector.corrections > self._corrections and (clock := self._clock()) is not None:
            posts.follow_back(db, clock)  # before any of those posts joins an event
            self._digest.follow_back(moment(clock))
            self._corrections = self.detector.corrections
        changed = [event for event in changed if is_reported(event, self._since) or self._is_stored(event)]
        if self._pageviews:
            changed = self._pageviews.confirm(changed)
        new = [news for event in changed for news in events.news_of(db, event)]
        new = [
            news for news in new if not news.development or news.subject.detected_at >= (self._since or _EVER)
        ]
        new.sort(key=lambda news: news.subject.detected_at)
        for event in changed:
            events.write(db, event)
        self._alert(changed)
        return new

    def _is_stored(self, event: Event) -> bool:
        return any(events.is_known(self._store.db, name) for name in (event.id, *event.absorbed))

    def _alert(self, changed: list[Event]) -> None:
        if since := self._since:
            changed = [
                replace(
                    event, developments=[part for part in event.developments if part.detected_at >= since]
                )
                for event in changed
            ]
        if not self._feed.is_replay:
            queue_alerts(self._store.db, self._alerts, changed, datetime.now(UTC), self._alerts_since)
        elif clock := self.detector.clock:
            queue_alerts(self._store.db, self._alerts, changed, clock, None)

    def _confirm_recent(self, pageviews: "LivePageviews") -> None:
        if not (clock := self.detector.clock):
            return
        recent = events.detected_since(self._store.db, clock - _CONFIRMABLE)
        confirmed = [new for new, old in zip(pageviews.confirm(recent), recent, strict=True) if new != old]
        with self._store.transaction():
            for event in confirmed:
                events.write_body(self._store.db, event)
            self._alert(confirmed)


def cursor_of(store: Store, feed_name: str) -> str | None:
    cursor: str | None = store.get(f"cursor {feed_name}")
    return cursor


def _detector_options(settings: Settings) -> dict[str, Any]:
    """Those that were given, with each length of time spelled one way."""
    method = METHODS[settings.method]
    names = ("method", "timezone", "lang", *["wiki"] * method.phrases, *method.options)
    given = {name: value for name in names if (value := getattr(settings, name)) is not None}
    for name in given.keys() & {"window", "deferral"}:
        given[name] = f"{duration(given[name]).total_seconds():.0f}s"
    return given


def _require_same(store: Store, options: dict[str, Any]) -> None:
    stored = store.get("settings")
    if not METHODS[stored["method"]].phrases:  # 0.1.0 noted a table that it did not use
        stored.pop("wiki", None)
    for field in fields(Settings):
        if (value := stored.get(field.name)) != options.get(field.name):
            was = f"without {flag(field.name)}" if value is None else f"with {flag(field.name)} {value}"
            raise BurstlineError(f"{store.path} was begun {was}. Keep to that, or give another --db.")
