"""Staying connected to a service, and saying when the connection was lost."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from urllib.parse import SplitResult, urlsplit

from burstline.errors import BurstlineError
from burstline.posts import SECOND
from burstline.sources.live.pump import Item
from burstline.system.retry import Backoff, retry_seconds

SILENCE = 45.0  # seconds without a frame or a heartbeat, after which a connection counts as dead
FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
RATE_LIMIT_WAIT, LONGEST_RATE_LIMIT_WAIT = 60.0, 900.0
_STEADY = 10.0  # seconds; a connection that delivers for this long starts the back-off anew


class DroppedError(Exception):
    """A connection failed, for a reason in our own words, since a library's could quote a token."""

    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


def is_final(status: int) -> bool:
    """Whether asking again would get the same refusal."""
    return status < 500 and status not in (408, 429)


def refusal(status: int, retry_after: str | None) -> DroppedError:
    wait = retry_seconds(retry_after, RATE_LIMIT_WAIT if status == 429 else 0)
    return DroppedError(f"HTTP {status}", min(wait, LONGEST_RATE_LIMIT_WAIT))


def reconnecting(name: str, connect: Callable[[], Iterator[Item]], halt: threading.Event) -> Iterator[Item]:
    backoff, lost = Backoff(FIRST_WAIT, LONGEST_WAIT, jitter=0.5), False
    while not halt.is_set():
        began = time.monotonic()
        try:
            for item in connect():
                if lost:
                    yield f"Connected to {name} again."
                    lost = False
                yield item
            raise DroppedError("closed by the server")
        except DroppedError as error:
            if not lost and time.monotonic() - began > _STEADY:
                backoff.reset()
            pause = backoff.failed(error.wait)
            yield f"No connection to {name} ({error}). Trying again in {pause:.1f} s."
        halt.wait(pause)
        lost = True


def address(url: str, secure: str, plain: str) -> SplitResult:
    """The parts of a --url, with whichever of the two schemes is as secure as the one given."""
    schemes = {"https": secure, "wss": secure, "http": plain, "ws": plain}
    try:
        parts = urlsplit(url.strip() if "://" in url else f"{secure}://{url.strip()}")
        if parts.scheme in schemes and parts.hostname and parts.port != 0 and parts.hostname.encode("idna"):
            return parts._replace(scheme=schemes[parts.scheme], path=parts.path.rstrip("/"), fragment="")
    except ValueError:
        pass
    raise BurstlineError(f"--url is not a server's address. Write it like {secure}://example.org.")


def server_name(parts: SplitResult) -> str:
    return f"{parts.hostname}-{parts.port}" if parts.port else str(parts.hostname)


def now() -> int:
    return time.time_ns() // 1000


def utc(moment: int, spelling: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    return datetime.fromtimestamp(moment // SECOND, UTC).strftime(spelling)
