"""Bluesky's Jetstream, in both versions."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import SplitResult, parse_qsl, urlencode

import msgspec
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from burstline.errors import BurstlineError
from burstline.posts import HOUR, MINUTE, SECOND
from burstline.sources.live import reconnect
from burstline.sources.live.pump import LONGEST_FRAME, Item
from burstline.sources.live.reconnect import DroppedError, address, is_final, reconnecting, refusal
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
    """The cursor is a time, because a sequence number holds on one server only."""

    def __init__(self, url: str | None, cursor: str | None) -> None:
        self._servers = deque(address(server, "wss", "ws") for server in (SERVERS if url is None else [url]))
        self._reached = int(cursor) if cursor else None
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
            start = self._reached - _OVERLAP if self._reached else time.time_ns() // 1000 - WARM_UP
            query.append(("cursor", str(start)))
        return server._replace(path=server.path or V2, query=urlencode(query)).geturl()

    def _read(self, socket: ClientConnection) -> Iterator[Item]:
        resumed_from = self._reached
        while True:
            frame = socket.recv(reconnect.SILENCE, decode=False)
            if moment := _time_of(frame):
                # Version 1 moves an old cursor up without a word, so go by what comes first.
                if resumed_from and moment > resumed_from + (0 if self._expired else _GAP):
                    yield f"Gap in the data: no posts from {_utc(resumed_from)} to {_utc(moment)}."
                if not 0 <= (self._reached or 0) - moment <= _OVERLAP:  # or each resumption would slip back
                    self._reached = moment
                self._expired, resumed_from = False, None
            yield frame, str(self._reached) if moment else None


def _time_of(frame: bytes) -> int:
    """0 for a frame with no time that could serve as a cursor."""
    try:
        timed = _DECODER.decode(frame)
    except (ValueError, RecursionError):
        return 0
    moment = timed.time_us or iso_time((timed.payload or timed).time)
    return moment if 10**15 + _OVERLAP <= moment < 10**16 else 0  # less would be read as a sequence number


def _utc(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment // SECOND, UTC):%Y-%m-%d %H:%M:%S} UTC"
