"""Following Wikimedia's page views hour by hour, beside a live run that never waits for them."""

import logging
import shutil
import threading
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.settings import Settings
from burstline.system.retry import Backoff
from burstline.wikipedia.download import LATEST_PUBLICATION, fetch, pageviews_path, size_of
from burstline.wikipedia.dump_files import HOUR, DumpFile
from burstline.wikipedia.dump_server import DumpServer
from burstline.wikipedia.matching import rescored, with_coverage
from burstline.wikipedia.spike_log import SpikeLog
from burstline.wikipedia.spikes import NEW_AFTER
from burstline.wikipedia.titles import language_of

log = logging.getLogger("burstline")

_POLL, _LONGEST_PAUSE = 300.0, 3600.0  # seconds
_OVERDUE = 6 * HOUR  # two to three hours is usual
_FETCHED = NEW_AFTER * HOUR + _OVERDUE  # how far back a start reaches: enough to test the newest hour
_KEPT = 72 * HOUR  # of files and spikes, so that a restart confirms the events that are still open
_ATTEMPTS = 3  # at a file that the server has
_SPARE = 1 << 30  # bytes of disk that are left for the store


class LivePageviews:
    def __init__(self, settings: Settings, folder: Path, mirror: str, contact: str | None = None) -> None:
        self._settings, self._folder = settings, folder
        self._language = language_of(settings.project)
        self._server = DumpServer(mirror, contact)
        self._spikes = SpikeLog(settings.new_page_views)
        self._hour = _now().replace(minute=0, second=0, microsecond=0) - _KEPT  # the next to read
        self._first_wanted = _now() - _FETCHED + HOUR  # an earlier hour is read only if its file is here
        self._failures = 0  # at that hour
        self._top = 1.0
        self._news = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="burstline-pageviews", daemon=True)

    def start(self) -> None:
        for note in self._server.notes:
            log.warning("%s", note)
        self._thread.start()

    def stop(self) -> None:
        """A download that is under way resumes at the next start."""
        self._server.stopped.set()
        self._thread.join(5)

    def new_hours(self) -> bool:
        """Whether an hour has been tested since the last call."""
        if news := self._news.is_set():
            self._news.clear()
        return news

    def confirm(self, events: list[Event]) -> list[Event]:
        """The events with their pages and scores. One that has its page already only gets a longer curve."""
        events = with_coverage(events, self._spikes.tested)
        fresh = [event for event in events if not event.wikipedia]
        self._top = max([self._top, *(event.score for event in fresh)])
        found = self._spikes.match(fresh, self._settings.lang, self._settings.wiki)
        scored = iter(rescored(fresh, found, self._settings.method, self._top))
        return [
            replace(event, wikipedia=self._spikes.with_curve(event.wikipedia))
            if event.wikipedia
            else next(scored)
            for event in events
        ]

    def _follow(self) -> None:
        stopped, backoff = self._server.stopped, Backoff(_POLL, _LONGEST_PAUSE)
        with closing(self._server):
            while not stopped.is_set():
                pause = _POLL
                try:
                    advanced = self._advance()
                    backoff.reset()
                    if advanced:
                        self._hour, self._failures = self._hour + HOUR, 0
                        continue
                except Exception as error:  # whatever it is, it may pass, and detection goes on
                    pause = backoff.failed()
                    if not stopped.is_set():
                        log.warning("Page views are held up, and will be tried again: %s", error)
                stopped.wait(pause)

    def _advance(self) -> bool:
        """Read the next hour or give it up. False if it has to be waited for."""
        path, age = pageviews_path(self._hour), _now() - self._hour - HOUR
        file = DumpFile(self._folder / path.rpartition("/")[2], self._hour, 1, raw=False)
        self._tidy()
        if self._failures >= _ATTEMPTS:
            return self._give_up("cannot be read")
        if not file.path.exists():
            if age > _FETCHED:
                return self._hour < self._first_wanted or self._give_up("were held up for too long")
            if age < HOUR:
                return False
            if (size := size_of(self._server, path)) is None:
                passed_over = age > LATEST_PUBLICATION or (
                    age > _OVERDUE and self._later_hour_is_out(age // HOUR)
                )
                return passed_over and self._give_up("were not published")
            if shutil.disk_usage(self._folder).free < size + _SPARE:
                raise BurstlineError(f"There is too little room in {self._folder}. Free some.")
        self._failures += 1  # until it is read
        self._read(path, file)
        return True

    def _read(self, path: str, file: DumpFile) -> None:
        if not file.path.exists():
            fetch(self._server, path, file.path)
        try:
            pages = file.read(self._language, [])[file.start]
        except BurstlineError:
            file.path.unlink()
            raise
        if self._spikes.update(file.start, pages):
            log.info("Tested Wikipedia's page views for %s UTC.", f"{file.start:%Y-%m-%d %H:%M}")
            self._news.set()

    def _later_hour_is_out(self, hours: int) -> bool:
        later = (pageviews_path(self._hour + step * HOUR) for step in range(1, hours))
        return any(size_of(self._server, path) is not None for path in later)

    def _give_up(self, cause: str) -> bool:
        log.warning("Page views for %s UTC %s, and are left out.", f"{self._hour:%Y-%m-%d %H:%M}", cause)
        return True

    def _tidy(self) -> None:
        oldest = _now() - _KEPT - HOUR
        self._spikes.forget_before(oldest)
        self._folder.mkdir(parents=True, exist_ok=True)
        for path in self._folder.glob("pageviews-*"):
            file = DumpFile.named(Path(path.name.removesuffix(".part")))
            if file and file.start < oldest:
                path.unlink()


def _now() -> datetime:
    return datetime.now(UTC)
