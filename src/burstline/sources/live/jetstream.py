"""Bluesky's Jetstream, in both versions."""

import threading
from collections import deque
from collections.abc import Iterator
from urllib.parse import SplitResult, parse_qsl, urlencode

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from burstline.errors import BurstlineError
from burstline.posts import HOUR, MINUTE, SECOND
from burstline.sources.live import reconnect
from burstline.sources.live.pump import LONGEST_FRAME, Item
from burstline.sources.live.reconnect import DroppedError, address, is_final, now, reconnecting, refusal, utc
from burstline.sources.platforms.bluesky import POSTS
from burstline.sources.platforms.found import Fields, iso_time

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
SERVERS = (
    f"wss://jetstream.us-east.bsky.network{V2}",
    f"wss://jetstream.us-west.bsky.network{V2}",
    f"wss://jetstream2.us-east.bsky.network{V1}",
    f"wss://jetstream2.us-west.bsky.network{V1}",
)
WARM_UP = 3 * HOUR  # how far back a first start reads, so that the detector knows what is usual
_OVERLAP = 2 * SECOND  # read again on resuming, since servers differ a little in their times
_GAP = MINUTE


class _Timed(Fields):
    time_us: int | None = None
    time: str | None = None
    payload: "_Timed | None" = None


_DECODER = msgspec.json.Decoder(_Timed)


class Jetstream:
    """The cursor is a time, because a sequence number holds on one server only.

    A server resumes by when it saw each frame, which never decreases. But a frame may show any time that the
    server's operator has imported for its post. So times before the cursor or in the future are ignored.
    """

    def __init__(self, url: str | None, cursor: str | None) -> None:
        self._servers = deque(address(server, "wss", "ws") for server in (SERVERS if url is None else [url]))
        self._reached = min(int(cursor), now()) if cursor else now() - WARM_UP + _OVERLAP
        self._has_read = bool(cursor)
        self._expired = self._has_worked = False
        self._chosen = url is not None

    def __call__(self, halt: threading.Event) -> Iterator[Item]:
        return reconnecting("Bluesky", self._connect, halt)

    def _connect(self) -> Iterator[Item]:
        server = self._servers[0]
        try:
            with connect(
                self._url(server),
                subprotocols=None if server.path.endswith(V1) else [Subprotocol("xrpc.v1.json")],
                compression=None,
                ping_interval=None,  # under back-pressure the answer would not be read in time
                close_timeout=1,
                max_size=LONGEST_FRAME,
                max_queue=1024,
            ) as socket:
                self._has_worked = True
                yield from self._read(socket)
        except InvalidStatus as error:
            status, headers = error.response.status_code, error.response.headers
            if status == 400 and b"CursorTooOld" in error.response.body:
                self._expired = True
                raise DroppedError("the cursor has expired") from None
            if is_final(status) and self._chosen and not self._has_worked:
                raise BurstlineError(
                    f"{server.hostname} refused the stream (HTTP {status}). "
                    f"Give --url a Jetstream server, with {V1} at the end for version 1."
                ) from None
            failure = refusal(status, next(iter(headers.get_all("Retry-After")), None))
        except TimeoutError:
            failure = DroppedError("it went silent")
        except OSError as error:
            failure = DroppedError(error.strerror or "a network error")
        except WebSocketException:
            failure = DroppedError("it was closed")
        self._servers.rotate(-1)
        raise failure

    def _url(self, server: SplitResult) -> str:
        query = [(name, value) for name, value in parse_qsl(server.query) if name != "cursor"]
        query.append(("wantedCollections" if server.path.endswith(V1) else "collections", POSTS))
        if not self._expired:
            query.append(("cursor", str(self._reached - _OVERLAP)))
        return server._replace(path=server.path or V2, query=urlencode(query)).geturl()

    def _read(self, socket: ClientConnection) -> Iterator[Item]:
        resuming = self._has_read
        while True:
            frame = socket.recv(reconnect.SILENCE, decode=False)
            moment, reached = _time_of(frame), self._reached
            # Small steps need no look at this machine's clock, which may be slow.
            if moment >= reached - _OVERLAP and (moment <= reached + _GAP or moment <= now() + _GAP):
                # Version 1 moves an old cursor up without a word, so go by what comes first.
                if resuming and moment > reached + (0 if self._expired else _GAP):
                    yield f"Gap in the data: no posts from {utc(reached)} to {utc(moment)}."
                self._reached, self._has_read = max(reached, moment), True
                self._expired = resuming = False
            yield frame, str(self._reached) if self._has_read else None


def _time_of(frame: bytes) -> int:
    """0 for a frame with no time."""
    try:
        timed = _DECODER.decode(frame)
    except (ValueError, RecursionError):
        return 0
    return timed.time_us or iso_time((timed.payload or timed).time)
