"""The posts that were missed on a Mastodon server, as far as its limits allow, and their times."""

import re
import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

import httpx
import msgspec

from burstline.posts import DAY, MINUTE, SECOND
from burstline.sources.live import reconnect
from burstline.sources.live.reconnect import now, utc
from burstline.sources.platforms.found import Record, inside, iso_time, objects

_PAGE = 40
_NO_ID = 10**30  # above them all
_MOST_PAGES = 250  # of the 300 that an account gets in 15 minutes, so that some are left for the next outage
_LONGEST = 60.0  # seconds for which the live posts wait
_ATTEMPTS = 3  # at one page
_FIRST_ID_TIME = 1_500_000_000 * SECOND  # in 2017, Mastodon began to put the time in its ids
_LIMITED = "The server limits how many can be fetched."


class Backlog(NamedTuple):
    statuses: list[Record]  # oldest first
    gap: str | None  # a note on what is lacking


class _CutShortError(Exception):
    """With the cause, as a sentence."""


class Timelines:
    """Read from the newest post backwards. So the work has an end, and what is lacking is the oldest."""

    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._limited_until = 0.0

    def since(self, client: httpx.Client, since: int, halt: threading.Event) -> Backlog:
        deadline, found = time.monotonic() + _LONGEST, dict[int, Record]()
        reached = dict.fromkeys(self._paths, _NO_ID)  # the least id read of each unfinished timeline
        cause = _LIMITED
        try:
            for _ in range(_MOST_PAGES):
                path = max(reached, key=reached.__getitem__)
                query = {"since_id": since, "limit": _PAGE}
                if (before := reached[path]) < _NO_ID:
                    query["max_id"] = before
                page = self._page(client, path, query, deadline, halt)
                if older := {n: status for status in page if since < (n := id_of(status)) < before}:
                    found |= older
                    reached[path] = min(older)
                    continue
                del reached[path]
                if not reached:
                    return Backlog(_in_order(found), None)
        except _CutShortError as error:
            cause = str(error)
        first, last = received(since), received(max(reached.values())) or now()
        span = f"from {utc(first)} to" if first else "from the last connection to"
        return Backlog(_in_order(found), f"Gap in the data: posts are missing {span} {utc(last)}. {cause}")

    def _page(
        self, client: httpx.Client, path: str, query: dict[str, int], deadline: float, halt: threading.Event
    ) -> list[Record]:
        pause = 0.0
        for _ in range(_ATTEMPTS):
            if self._limited_until >= deadline:
                raise _CutShortError(_LIMITED)
            stopped = halt.wait(max(pause, self._limited_until - time.monotonic()))
            if stopped or (left := deadline - time.monotonic()) <= 0:
                raise _CutShortError("The server was too slow to give them.")
            try:
                response = client.get(path, params=query, timeout=left)
                if response.status_code == 429:
                    self._limited_until = time.monotonic() + asked_wait(response)
                elif response.is_success:
                    return objects(msgspec.json.decode(response.content))
                elif reconnect.is_final(response.status_code):
                    raise _CutShortError("The server withholds them.")
            except (httpx.HTTPError, msgspec.DecodeError):
                pass
            pause = 2 * pause or reconnect.FIRST_WAIT
        raise _CutShortError("The server failed to give them.")


def asked_wait(response: httpx.Response) -> float:
    """Mastodon's own 429 has no Retry-After, but a proxy's may."""
    asked = response.headers.get("Retry-After")
    if (
        not asked
        and response.status_code == 429
        and (reset := iso_time(response.headers.get("X-RateLimit-Reset")))
    ):
        asked = f"{(reset - now()) / SECOND:f}" if reset > now() else None
    return reconnect.refusal(response.status_code, asked).wait


def id_of(status: object) -> int:
    """0 for none that is a number."""
    return int(number) if re.fullmatch(r"[0-9]{1,30}", number := str(inside(status, "id"))) else 0


def id_at(moment: int) -> int:
    return moment // 1000 << 16


def received(number: int) -> int:
    """When the server got the post with this id, or 0 if its ids do not tell."""
    return moment if _FIRST_ID_TIME < (moment := (number >> 16) * 1000) < now() + DAY else 0


def mend_times(newest_first: Iterable[Record]) -> None:
    """Other servers write these times, and one could send many wrong ones in a row."""
    following = now()
    for status in newest_first:
        written, latest = _written(status), received(id_of(status))
        if written > (latest or now()) + MINUTE:
            written = latest or following
            status["created_at"] = utc(written, "%Y-%m-%dT%H:%M:%SZ")
        following = written or following


def _written(status: Record) -> int:
    return iso_time(str(status.get("created_at")))


def _in_order(found: dict[int, Record]) -> list[Record]:
    statuses = [found[number] for number in sorted(found)]
    mend_times(reversed(statuses))
    return statuses
