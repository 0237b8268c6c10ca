"""How long a server asks its client to wait."""

import time
from email.utils import mktime_tz, parsedate_tz


def retry_seconds(retry_after: str | None, default: float) -> float:
    """A Retry-After header holds either seconds or a date, which is in UTC unless it says otherwise."""
    header = retry_after or ""
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0.0, mktime_tz(date) - time.time()) if (date := parsedate_tz(header)) else default
    except (ValueError, OverflowError):
        return default
