"""Delivering the outbox, with a thread for each webhook so that a dead one delays no other."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from os import PathLike
from pathlib import Path

import httpx

from burstline.alerts import briefings, outbox
from burstline.alerts.messages import payload
from burstline.alerts.options import DISCORD, JSON, SLACK, AlertOptions, Webhook
from burstline.system.retry import Backoff, retry_seconds
from burstline.system.sqlite import connect
from burstline.version import __version__
from burstline.wording import counted

log = logging.getLogger("burstline")

_THREAD = "burstline-alerts"
_TIMEOUT = 10  # seconds, as are the rest
_IDLE = 1.0
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 300.0
_SPACING = {SLACK: 1.0, DISCORD: 0.5, JSON: 0.0}
_REFUSALS = {400, 413, 422}  # of one message, which must not hold up the rest
# Of the webhook, for good. Discord restricts those who ask again. A server of one's own may be mid-upgrade.
_GONE = {SLACK: {403, 404, 410}, DISCORD: {401, 403, 404}, JSON: {410}}
_YET_TO_SEND = "The %s has yet to get %s. Run the same command again to send what is left."
_NOT_SENT = "The %s is gone or closed, and did not get %s. Give --alert one that works."

# httpx logs every request's URL, and these are secrets.
logging.getLogger("httpx").addFilter(lambda record: record.threadName != _THREAD)


class Courier:
    def __init__(self, db_path: str | PathLike[str], options: AlertOptions) -> None:
        self._routes = [_Route(Path(db_path), webhook, options) for webhook in options.webhooks]

    def start(self) -> None:
        for route in self._routes:
            route.start()

    def wake(self) -> None:
        """Say that a transaction has been committed."""
        for route in self._routes:
            route.woken.set()

    def stop(self, drain_seconds: float) -> None:
        """Go on sending for at most this long. What is left stays in the outbox."""
        deadline = time.monotonic() + drain_seconds
        running = [route for route in self._routes if route.is_alive() or route.is_gone]
        for route in running:
            route.draining = True
        self.wake()
        for route in running:
            route.join(max(0, deadline - time.monotonic()))
            route.stopped.set()
        for route in running:
            route.join(_IDLE)  # to record a message that is on its way
            if left := route.waiting():
                log.warning(
                    _NOT_SENT if route.is_gone else _YET_TO_SEND, route.webhook.name, counted(left, "alert")
                )


class _Route(threading.Thread):
    def __init__(self, path: Path, webhook: Webhook, options: AlertOptions) -> None:
        super().__init__(name=_THREAD, daemon=True)
        self.webhook, self.draining, self.is_gone = webhook, False, False
        self.woken, self.stopped = threading.Event(), threading.Event()
        self._path, self._options = path.resolve(), options
        self._backoff = Backoff(_FIRST_PAUSE, _LONGEST_PAUSE)
        self._unrecorded: outbox.Alert | None = None

    def waiting(self) -> int:
        with closing(self._connect()) as db:
            return outbox.waiting(db, self.webhook.key)

    def run(self) -> None:
        headers = {"User-Agent": f"Burstline/{__version__}"}
        with httpx.Client(headers=headers, timeout=_TIMEOUT) as client, closing(self._connect()) as db:
            while not self.stopped.is_set():
                self.woken.clear()
                draining = self.draining  # read first: what was committed before it was set must be seen
                try:
                    self._record(db)
                    if alert := outbox.next_alert(db, self.webhook.key, draining):
                        self.stopped.wait(self._deliver(client, db, alert))
                    elif draining:
                        return
                    else:
                        self.woken.wait(_IDLE)
                except sqlite3.Error as error:
                    self.stopped.wait(self._failed(f"the store is not available ({error})"))

    def _connect(self) -> sqlite3.Connection:
        db = connect(self._path, "rw", 30)
        db.execute("PRAGMA secure_delete = ON")
        return db

    def _deliver(self, client: httpx.Client, db: sqlite3.Connection, alert: outbox.Alert) -> float:
        """Try once. Returns the seconds to wait before the next message."""
        if alert.id.startswith(outbox.BRIEFING):
            body = briefings.payload(db, self._options, self.webhook.kind, alert.id)
        elif news := outbox.news_of(db, alert):
            body = payload(self.webhook.kind, alert, news)
        else:
            outbox.remove(db, self.webhook.key, alert)
            return 0
        headers = {"Idempotency-Key": alert.id}
        try:
            with client.stream("POST", self.webhook.url, json=body, headers=headers) as answer:
                status = answer.status_code
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:  # whose words may hold the URL
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                outbox.reopen(db, self.webhook.key, alert)
            return self._failed(f"the request failed ({type(error).__name__})")
        if answer.is_success:
            self._unrecorded = alert
            self._record(db)
            if self._backoff.failing:
                log.info("The %s works again.", self.webhook.name)
            self._backoff.reset()
        elif status in _REFUSALS:
            log.warning("The %s answered %d to alert %s. It is kept.", self.webhook.name, status, alert.id)
            outbox.postpone(db, self.webhook.key, alert, _LONGEST_PAUSE)
        elif status in _GONE[self.webhook.kind]:
            log.error(
                "The %s answered %d, so it is gone or closed, and this run sends it nothing more. "
                "Mend it or make a new one, and start again.",
                self.webhook.name,
                status,
            )
            self.is_gone = True
            self.stopped.set()
            outbox.reopen(db, self.webhook.key, alert)
        else:
            asked = retry_seconds(answer.headers.get("Retry-After"), 0)
            outbox.reopen(db, self.webhook.key, alert)
            return self._failed(f"it answered {status}", min(asked, outbox.STALE))
        return _SPACING[self.webhook.kind]

    def _record(self, db: sqlite3.Connection) -> None:
        """If the store fails here, this is tried again, and the sending is not."""
        if self._unrecorded:
            outbox.remove(db, self.webhook.key, self._unrecorded)
            self._unrecorded = None

    def _failed(self, cause: str, least: float = 0) -> float:
        pause = self._backoff.failed(least)
        log.warning("Cannot alert the %s: %s. Trying again in %.0f s.", self.webhook.name, cause, pause)
        return pause
