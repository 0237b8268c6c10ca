"""Cutting a stream into windows of time that follow the clock of a time zone."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from burstline.arrays import Array
from burstline.detectors.describe import moment
from burstline.posts import DAY, HOUR, SECOND

_MONDAY = 4 * DAY  # the first after 1970 began; weeks count from it
_MICROSECOND = timedelta(microseconds=1)


class Piece(NamedTuple):
    """The posts first:stop of one batch."""

    batch: int
    first: int
    stop: int


class Span(NamedTuple):
    start: int
    end: int
    pieces: list[Piece]


def bounds(time: int, length: timedelta, zone: ZoneInfo) -> tuple[int, int]:
    """The window that holds this time. Days, and runs of hours, stretch or shrink when the clock changes."""
    size = length // _MICROSECOND
    offset = (moment(time, zone).utcoffset() or timedelta()) // _MICROSECOND
    local = time + offset - (time + offset - _MONDAY) % size
    if size <= HOUR or size % HOUR:  # an hour that the clock repeats is two windows
        return local - offset, local - offset + size
    opening = datetime(1970, 1, 1, tzinfo=zone) + local * _MICROSECOND
    return int(opening.timestamp()) * SECOND, int((opening + length).timestamp()) * SECOND


def spans(batches: Iterable[Array], length: timedelta, zone: ZoneInfo) -> Iterator[Span]:
    """The windows that hold posts, given the times of each batch."""
    span = None
    for batch, times in enumerate(batches):
        first = 0
        while first < len(times):
            if span is None or times[first] >= span.end:
                if span:
                    yield span
                start, end = bounds(int(times[first]), length, zone)
                span = Span(start, max(end, int(times[first]) + 1), [])
            stop = int(np.searchsorted(times, span.end))
            span.pieces.append(Piece(batch, first, stop))
            first = stop
    if span:
        yield span
