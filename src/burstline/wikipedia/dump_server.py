"""Requests to dumps.wikimedia.org or a mirror, within Wikimedia's rules."""

import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

import httpx

from burstline.errors import BurstlineError
from burstline.system import progress
from burstline.system.retry import Backoff, retry_seconds
from burstline.version import __version__

T = TypeVar("T")

CONNECTIONS = 2
_ATTEMPTS = 5
_PAUSE = 5.0  # seconds at first, where the server names none
_LONGEST_PAUSE = 900.0
_PASSING = {429, 500, 502, 503, 504}
_EXPECTED = {HTTPStatus.NOT_FOUND, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE}


class DumpServer:
    """Shared by the threads of one download, so that a pause holds for them all."""

    def __init__(self, address: str, contact: str | None) -> None:
        agent = f"Burstline/{__version__} ({contact or 'page-view downloader'}) httpx/{httpx.__version__}"
        if not (agent.isascii() and agent.isprintable()):
            raise BurstlineError("--contact cannot be sent. Give an email or web address in plain ASCII.")
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise BurstlineError(f"--mirror {address!r} is no web address. Start it with https://.")
        self.stopped = threading.Event()
        self._host = url.host
        self._quiet_until = 0.0
        self.notes = reminders(url.host, contact)
        self._client = httpx.Client(
            base_url=url,
            headers={"User-Agent": agent, "Accept-Encoding": "identity"},
            limits=httpx.Limits(max_connections=CONNECTIONS),
            timeout=60,
            follow_redirects=True,
        )

    def close(self) -> None:
        self._client.close()

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise BurstlineError("The download was stopped. Run the command again to resume.")

    def ask(
        self,
        method: str,
        path: str,
        take: Callable[[httpx.Response], T],
        headers: Callable[[], dict[str, str]] = dict,
    ) -> T:
        """What `take` makes of the answer, be it a success, 404 or 416. Passing failures are tried again."""
        backoff = Backoff(_PAUSE, 4 * _PAUSE)
        for _ in range(_ATTEMPTS):
            while (wait := self._quiet_until - time.monotonic()) > 0 and not self.stopped.wait(wait):
                pass
            self.raise_if_stopped()
            try:
                with self._client.stream(method, path, headers=headers()) as response:
                    if response.is_success or response.status_code in _EXPECTED:
                        return take(response)
                    cause = f"{self._host} answered {response.status_code} for {path}"
                    if response.status_code not in _PASSING:
                        raise BurstlineError(f"{cause}. Give --contact, or try a --mirror.")
                    pause = retry_seconds(response.headers.get("Retry-After"), backoff.failed())
            except httpx.RequestError as error:
                cause, pause = f"The connection to {self._host} failed ({error})", backoff.failed()
            self._quiet_until = max(self._quiet_until, time.monotonic() + pause)  # a live run asks again
            if pause > _LONGEST_PAUSE:
                raise BurstlineError(
                    f"{cause}. Run the command again in {pause / 60:.0f} minutes, as it asks."
                )
            progress.report(f"{cause}. Waiting {pause:.0f} s")
        raise BurstlineError(f"{cause}. Run the command again later: it resumes where it stopped.")


def reminders(host: str, contact: str | None) -> list[str]:
    if contact or not host.endswith(".wikimedia.org"):
        return []
    return ["Wikimedia may block downloads that name no way to reach you. Give --contact."]
