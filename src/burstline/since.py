"""`--since` when detecting: the posts before it are learnt from, and the report begins at it."""

from dataclasses import replace
from datetime import datetime

from burstline.events import ONGOING, Event
from burstline.settings import ReadOptions
from burstline.sources.cleaning.narrow import Narrowing


def start_of_report(reading: ReadOptions) -> datetime | None:
    return Narrowing(reading).since


def with_history(reading: ReadOptions) -> ReadOptions:
    return replace(reading, since=None)


def is_reported(event: Event, since: datetime | None) -> bool:
    """An earlier event needs more than a few last posts, or old news would lead the list."""
    if since is None or event.end < since:
        return since is None
    turns = [event.start, event.peak, *(part.start for part in event.developments)]
    turns += [figure.time for figure in event.figures]
    return event.status == ONGOING or event.detected_at > since or any(t and t >= since for t in turns)
