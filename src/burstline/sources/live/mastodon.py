"""A Mastodon server's public stream, as server-sent events, with gaps filled from its timeline."""

import os
import re
import threading
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import SplitResult

import httpx
import msgspec
import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.live import reconnect
from burstline.sources.live.pump import Item, lines
from burstline.sources.live.reconnect import DroppedError, address, is_final, reconnecting, refusal
from burstline.sources.platforms.found import inside, objects

TOKEN = "MASTODON_TOKEN"
_PAGE = 40


class Mastodon:
    """The cursor is the greatest id that the server has given a post."""

    def __init__(self, url: str, cursor: str | None) -> None:
        self._server = address(url, "https", "http")._replace(path="", query="")
        self._reached = int(cursor) if cursor else None
        self._has_worked = False
        self._token = os.environ.get(TOKEN, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise BurstlineError(f"Mastodon needs a token. Set {TOKEN} to a user's token with read:statuses.")
        _require_private(self._server)

    def __call__(self, halt: threading.Event) -> Iterator[Item]:
        return reconnecting("Mastodon", self._connect, halt)

    def _connect(self) -> Iterator[Item]:
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            with (
                httpx.Client(
                    base_url=self._server.geturl(), headers=headers, timeout=reconnect.SILENCE
                ) as client,
                client.stream("GET", self._stream_url(client)) as response,
            ):
                self._check(response)
                self._has_worked = True
                yield from self._missed(client)  # with the stream open, so that nothing falls between
                yield from self._events(response)
        except httpx.TimeoutException:
            raise DroppedError("it went silent") from None
        except httpx.HTTPError:
            raise DroppedError("a network error") from None
        except msgspec.DecodeError:
            raise DroppedError("its answer was not Mastodon's") from None

    def _stream_url(self, client: httpx.Client) -> str:
        self._check(response := client.get("/api/v2/instance"))
        named = inside(msgspec.json.decode(response.content), "configuration", "urls", "streaming")
        server = address(named, "https", "http") if isinstance(named, str) and named else self._server
        _require_private(server)
        return server._replace(path="/api/v1/streaming/public", query="").geturl()

    def _check(self, response: httpx.Response) -> None:
        status, host = response.status_code, self._server.hostname
        if status == 401:
            raise BurstlineError(
                f"{host} refused the token. Set {TOKEN} to a user's token with read:statuses."
            )
        if not response.is_success:
            if is_final(status) and not self._has_worked:
                raise BurstlineError(
                    f"{host} refused the stream (HTTP {status}). "
                    "Give --url a Mastodon server whose public feed is open to your account."
                )
            raise refusal(status, response.headers.get("Retry-After"))

    def _missed(self, client: httpx.Client) -> Iterator[Item]:
        while before := self._reached:
            response = client.get("/api/v1/timelines/public", params={"min_id": before, "limit": _PAGE})
            if not response.is_success and is_final(response.status_code):
                yield "Gap in the data: Mastodon withholds the posts from while there was no connection."
                return
            self._check(response)
            for status in reversed(objects(msgspec.json.decode(response.content))):
                yield msgspec.json.encode(status), self._advance(status)
            if self._reached == before:
                yield "Caught up with Mastodon's timeline. It does not tell what was deleted meanwhile."
                return

    def _events(self, response: httpx.Response) -> Iterator[Item]:
        event = b""
        for line in lines(response.iter_bytes()):  # as text, lines would also end inside a post
            field, _, value = line.partition(b":")
            if field == b"event":
                event = value.strip()
            elif field == b"data" and event == b"delete":
                yield (
                    msgspec.json.encode({"event": "delete", "payload": value.strip().decode("latin-1")}),
                    None,
                )
            elif field == b"data" and event == b"update":
                try:
                    status = msgspec.json.decode(value)
                except (ValueError, RecursionError):
                    status = None  # the reader counts it
                yield value, self._advance(status)

    def _advance(self, status: object) -> str | None:
        if re.fullmatch(r"[0-9]{1,30}", number := str(inside(status, "id"))):
            self._reached = max(self._reached or 0, int(number))
        return str(self._reached) if self._reached else None


def not_after_now(rows: pl.DataFrame) -> pl.DataFrame:
    """Other servers write these times, and one of them could send many wrong ones in a row."""
    return rows.with_columns(pl.col("time").clip(upper_bound=datetime.now(UTC)))


def _require_private(server: SplitResult) -> None:
    if server.scheme != "https" and server.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise BurstlineError(f"The token would go to {server.hostname} unencrypted. Use a server with https.")
