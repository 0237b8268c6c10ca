"""`--since` when detecting: the posts before it are learnt from, and the report begins at it."""

from dataclasses import replace
from datetime import datetime

from burstline.events import ONGOING, Event
from burstline.settings import ReadOptions
from burstline.sources.cleaning.narrow import Narrowing

_STILL_NEWS = 0.25  # of an earlier event's posts


def start_of_report(reading: ReadOptions) -> datetime | None:
    return Narrowing(reading).since


def with_history(reading: ReadOptions) -> ReadOptions:
    return replace(reading, since=None)


def is_reported(event: Event, since: datetime | None) -> bool:
    """An earlier event needs more than a few last posts, or old news would lead the list."""
    if since is None or event.end < since:
        return since is None
    if event.status == ONGOING or event.detected_at > since:
        return True
    turns = [event.start, *(part.start for part in event.developments), *(one.time for one in event.figures)]
    return max(turns) >= since or _posts_from(event, since) >= _STILL_NEWS * event.posts


def _posts_from(event: Event, since: datetime) -> int:
    """Roughly, for a time within the event."""
    start, end = event.start.timestamp(), event.end.timestamp()
    return sum(event.volume[round(len(event.volume) * (since.timestamp() - start) / (end - start)) :])
