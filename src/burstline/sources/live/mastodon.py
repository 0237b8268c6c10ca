"""A Mastodon server's public or hashtag streams, as server-sent events, with gaps filled from timelines."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from queue import Queue
from urllib.parse import SplitResult, urlencode

import httpx
import msgspec

from burstline.errors import BurstlineError
from burstline.posts import SECOND
from burstline.sources.live import reconnect
from burstline.sources.live.feed import MOST
from burstline.sources.live.pump import Item, fill, lines
from burstline.sources.live.reconnect import DroppedError, address, is_final, now, reconnecting
from burstline.sources.live.timelines import Timelines, asked_wait, id_at, id_of, mend_times, received
from burstline.sources.platforms.found import inside, objects

TOKEN = "MASTODON_TOKEN"
_ORIGINS = {"local": "its own users' posts", "remote": "other servers' posts"}


class Mastodon:
    """The cursor is the greatest id that the server has given a post."""

    def __init__(self, url: str, hashtags: Sequence[str], cursor: str | None) -> None:
        self._server = address(url, "https", "http")._replace(path="", query="")
        self._hashtags = hashtags
        self._paths = [
            f"/api/v1/timelines/{name}" for name in [f"tag/{tag}" for tag in hashtags] or ["public"]
        ]
        self._timelines = Timelines(self._paths)
        self._reached = int(cursor) if cursor else 0
        self._began = 0  # the id of the moment of the first connection
        self._token = os.environ.get(TOKEN, "").strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise BurstlineError(f"Mastodon needs a token. Set {TOKEN} to a user's token with read:statuses.")
        _require_private(self._server)

    def __call__(self, halt: threading.Event) -> Iterator[Item]:
        return reconnecting("Mastodon", lambda: self._connect(halt), halt)

    def _connect(self, halt: threading.Event) -> Iterator[Item]:
        headers = {"Authorization": f"Bearer {self._token}"}
        try:
            with ExitStack() as stack:
                client = stack.enter_context(
                    httpx.Client(base_url=self._server.geturl(), headers=headers, timeout=reconnect.SILENCE)
                )
                configuration = inside(self._get(client, "/api/v2/instance"), "configuration")
                yield from self._check_access(client, inside(configuration, "timelines_access"))
                responses = []
                for url in self._stream_urls(inside(configuration, "urls", "streaming")):
                    responses.append(stack.enter_context(client.stream("GET", url)))
                    self._check(responses[-1])
                events = stack.enter_context(_listening(responses))
                since, self._began = self._reached or self._began, self._began or id_at(now())
                if since:  # with the streams open, so that nothing falls between
                    yield from self._missed(client, since, halt)
                for event, data in events:
                    yield self._item(event, data)
        except httpx.TimeoutException:
            raise DroppedError("it went silent") from None
        except httpx.HTTPError:
            raise DroppedError("a network error") from None
        except msgspec.DecodeError:
            raise DroppedError("its answer was not Mastodon's") from None

    def _get(self, client: httpx.Client, path: str) -> object:
        self._check(response := client.get(path))
        return msgspec.json.decode(response.content)

    def _stream_urls(self, named: object) -> list[str]:
        server = address(named, "https", "http") if isinstance(named, str) and named else self._server
        _require_private(server)
        streams = [("hashtag", urlencode({"tag": tag})) for tag in self._hashtags] or [("public", "")]
        return [
            server._replace(path=f"/api/v1/streaming/{name}", query=query).geturl() for name, query in streams
        ]

    def _check_access(self, client: httpx.Client, access: object) -> Iterator[str]:
        """A feed that is switched off answers as usual, with no posts. Some accounts may see it anyway."""

        def disabled(feeds: str) -> list[str]:
            return [origin for origin in _ORIGINS if inside(access, feeds, origin) == "disabled"]

        feeds, name = ("hashtag_feeds", "hashtag feeds") if self._hashtags else ("live_feeds", "public feed")
        hidden = [
            origin
            for origin in disabled(feeds)
            if not any(objects(self._get(client, f"{path}?{origin}=true&limit=1")) for path in self._paths)
        ]
        host = self._server.hostname
        if len(hidden) == len(_ORIGINS):
            if self._hashtags and len(disabled("live_feeds")) < len(_ORIGINS):
                cure = "Leave out --hashtag to follow its public feed, or give --url another server."
            elif len(disabled("hashtag_feeds")) < len(_ORIGINS):
                cure = "Follow hashtags there, as with --hashtag news, or give --url another server."
            else:
                cure = "Give --url another server, or ask its staff to let your account view the feeds."
            raise BurstlineError(f"{host} has switched off its {name}. {cure}")
        for origin in hidden:
            yield f"{host} keeps {_ORIGINS[origin]} out of its {name}, so they are not read."

    def _check(self, response: httpx.Response) -> None:
        status, host = response.status_code, self._server.hostname
        if status == 401:
            raise BurstlineError(
                f"{host} refused the token. Set {TOKEN} to a user's token with read:statuses."
            )
        if not response.is_success:
            if is_final(status) and not self._began:
                raise BurstlineError(
                    f"{host} refused the stream (HTTP {status}). "
                    "Give --url a Mastodon server whose public feed is open to your account."
                )
            raise DroppedError(f"HTTP {status}", asked_wait(response))

    def _missed(self, client: httpx.Client, since: int, halt: threading.Event) -> Iterator[Item]:
        """These go before the live posts, which would move the clock past them."""
        if len(self._paths) > 1 and received(since):  # one stream may have died before the others
            since -= id_at(int(reconnect.SILENCE * SECOND))
        backlog = self._timelines.since(client, since, halt)
        yield (
            backlog.gap or "Caught up with Mastodon's timeline. It does not tell what was deleted meanwhile."
        )
        for status in backlog.statuses:
            yield msgspec.json.encode(status), self._advance(status)

    def _item(self, event: str, data: bytes) -> Item:
        if event == "delete":
            return msgspec.json.encode({"event": event, "payload": data.strip().decode("latin-1")}), None
        try:
            status = msgspec.json.decode(data, type=dict)
        except (ValueError, RecursionError):
            return data, None  # the reader counts it
        if event == "status.update":
            return msgspec.json.encode({"event": event, "payload": status}), None
        mend_times([status])
        return msgspec.json.encode(status), self._advance(status)

    def _advance(self, status: object) -> str | None:
        self._reached = max(self._reached, id_of(status))
        return str(self._reached) if self._reached else None


@contextmanager
def _listening(responses: list[httpx.Response]) -> Iterator[Iterator[tuple[str, bytes]]]:
    """The events of all streams, until one ends. They are read from now on, also while nobody asks."""
    queue: Queue[tuple[str, bytes] | Exception | None] = Queue(MOST)
    closed = threading.Event()

    def events() -> Iterator[tuple[str, bytes]]:
        for item in iter(queue.get, None):
            if isinstance(item, Exception):
                raise item
            yield item

    for response in responses:
        source = partial(_events, response)
        threading.Thread(target=fill, args=(source, queue, closed), name="mastodon", daemon=True).start()
    try:
        yield events()
    finally:
        closed.set()


def _events(response: httpx.Response, _: threading.Event) -> Iterator[tuple[str, bytes]]:
    event = ""
    for line in lines(response.iter_bytes()):  # as text, lines would also end inside a post
        field, _colon, value = line.partition(b":")
        if field == b"event":
            event = value.strip().decode("latin-1")
        elif field == b"data" and event in ("update", "status.update", "delete"):
            yield event, value


def _require_private(server: SplitResult) -> None:
    if server.scheme != "https" and server.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise BurstlineError(f"The token would go to {server.hostname} unencrypted. Use a server with https.")
