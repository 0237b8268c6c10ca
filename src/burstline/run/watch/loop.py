"""Following a feed into a store until it ends or is told to stop."""

import logging
import os
import re
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Protocol

import platformdirs

from burstline.alerts import AlertOptions, Courier
from burstline.errors import BurstlineError
from burstline.events import News
from burstline.run.watch.live import Live, cursor_of
from burstline.run.watch.status import Heartbeat, Pulse
from burstline.settings import DEFAULT_KEEP, DEFAULT_MIRROR, Settings, duration
from burstline.since import start_of_report, with_history
from burstline.sources.live import FeedOptions, open_feed
from burstline.store import Store, replayed
from burstline.store.migrations import backups
from burstline.system.paths import expanded

log = logging.getLogger("burstline")

# Seconds for which unsent alerts are still tried. The rest wait in the store for the next run.
_DRAIN_AT_END, _DRAIN_AT_STOP = 30, 2


@dataclass(frozen=True, kw_only=True)
class WatchOptions:
    db: str | None = None
    keep: timedelta = field(default_factory=lambda: duration(DEFAULT_KEEP))
    settings: Settings = field(default_factory=Settings)
    feed: FeedOptions = field(default_factory=FeedOptions)
    alerts: AlertOptions = field(default_factory=AlertOptions)
    pageviews: bool = False
    mirror: str = DEFAULT_MIRROR
    contact: str | None = None


class Display(Protocol):
    def news(self, news: News) -> None: ...
    def status(self, beat: Heartbeat) -> None: ...


def watch(
    sources: list[str],
    options: WatchOptions,
    display: Display,
    stop: threading.Event,
    under_way: Callable[[Path], None] | None = None,
) -> Heartbeat:
    """Return the last heartbeat. `under_way` is given the store once the feed has opened."""
    unopened = open_feed(sources, options.feed, None, stop)  # a feed connects only once it is read
    name = unopened.name
    with ExitStack() as stack:
        store = stack.enter_context(Store.open(default_path(name) if options.db is None else options.db))
        cursor = cursor_of(store, name)
        unread = replayed.unread(store.db, cursor) if unopened.is_replay and store.get("posts") else None
        since, feeding = start_of_report(options.feed.reading), options.feed
        if since and _has_history(store):
            feeding = replace(feeding, reading=with_history(feeding.reading))
        feed = open_feed(sources, feeding, cursor, stop, unread)
        pageviews = None
        if options.pageviews:
            from burstline.wikipedia.live import LivePageviews

            folder = Path(f"{store.path}-pageviews")
            pageviews = LivePageviews(options.settings, folder, options.mirror, options.contact)
        live = Live(store, feed, options.settings, options.alerts, options.keep, pageviews, since)
        log.info(
            "%s %s", f"Resuming after {live.posts:,} posts in" if live.posts else "Storing in", store.path
        )
        for backup in backups(store.path):
            log.warning(
                "%s is this store as it was before an upgrade. Posts that are deleted stay in it, "
                "so remove it once you are sure that you will not go back.",
                backup,
            )
        if pageviews:
            pageviews.start()
            stack.callback(pageviews.stop)
        courier, drain = Courier(store.path, options.alerts), _DRAIN_AT_STOP
        courier.start()
        stack.callback(lambda: courier.stop(drain))
        pulse = Pulse(store, feed, live)

        def announce(new: list[News]) -> None:
            if new:
                courier.wake()
            for news in new:
                display.news(news)

        for turn, arrival in enumerate(feed):
            if not turn:
                pulse.begin([Path(source).name for source in sources] if feed.is_replay else [name])
                if under_way:
                    under_way(store.path)
            for note in arrival.notes:
                log.warning("%s", note)
            if arrival.notes:
                pulse.note([_without_folders(note, sources) for note in arrival.notes])
            announce(live.take(arrival))
            announce(live.tidy())
            if pulse.due:
                display.status(pulse.beat())
        if stop.is_set():
            announce(live.save())
            return pulse.beat("stopped")
        announce(live.finish())
        if every := options.alerts.digest:
            log.info(
                "The last %s may yet go on, so its briefing waits. `export --every %s` shows it.",
                every,
                every,
            )
        drain = _DRAIN_AT_END
        return pulse.beat("finished")


def _has_history(store: Store) -> bool:
    """Whether it takes the posts before --since. They would be late for a store begun without them."""
    if not store.get("posts"):
        with store.transaction():
            store.set("has history", True)
    return bool(store.get("has history"))


def _without_folders(note: str, sources: list[str]) -> str:
    """Stored notes are shown on the dashboard, which others may read."""
    for source in sources:
        if len((folder := expanded(source).parent).parts) > 1:
            note = note.replace(f"{folder}{os.sep}", "")
    return note


def default_path(feed_name: str) -> Path:
    folder = platformdirs.user_data_path("burstline")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BurstlineError(f"Cannot make the folder {folder}: {error.strerror}. Give --db.") from None
    return folder / (re.sub(r"[^\w.-]+", "-", feed_name) + ".db")
