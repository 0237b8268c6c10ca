"""How long to wait before trying again."""

import random
import time
from email.utils import mktime_tz, parsedate_tz


class Backoff:
    """Pauses, in seconds, that double with each failure in a row.

    Each is cut by up to the share `jitter`, so that a server's clients do not return as one.
    """

    def __init__(self, first: float, longest: float, jitter: float = 0) -> None:
        self._first, self._longest, self._jitter = first, longest, jitter
        self._pause: float | None = None

    @property
    def failing(self) -> bool:
        return self._pause is not None

    def failed(self, least: float = 0) -> float:
        """Count a failure, and return the pause."""
        self._pause = self._first if self._pause is None else min(2 * self._pause, self._longest)
        return max(self._pause * random.uniform(1 - self._jitter, 1), least)

    def reset(self) -> None:
        self._pause = None


def retry_seconds(retry_after: str | None, default: float) -> float:
    """A Retry-After header holds either seconds or a date, which is in UTC unless it says otherwise."""
    header = retry_after or ""
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if (date := parsedate_tz(header)) else default
    except (ValueError, OverflowError):
        return default
