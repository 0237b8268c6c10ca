"""Cutting a stream into windows of time that follow the clock of a time zone."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from burstline.posts import DAY, HOUR, MICROSECOND, SECOND, Posts, instants, moment
from burstline.settings import Settings, zone
from burstline.system.shelf import Handle, Shelf

BATCH = 65_536  # posts; fixed, because Twevent counts an n-gram only in the batches that repeat it

_MONDAY = 4 * DAY  # the first after 1970 began; weeks count from it

Period: TypeAlias = list[Handle[Posts]]
"""The batches of a run of whole windows."""


class Span(NamedTuple):
    """A window, and the posts first:stop that fall in it."""

    start: int
    end: int
    first: int
    stop: int


def bounds(time: int, length: timedelta, zone: ZoneInfo) -> tuple[int, int]:
    """The window that holds this time. Days, and runs of hours, stretch or shrink when the clock changes."""
    size = length // MICROSECOND
    offset = (moment(time, zone).utcoffset() or timedelta()) // MICROSECOND
    local = time + offset - (time + offset - _MONDAY) % size
    if size <= HOUR or size % HOUR:  # an hour that the clock repeats is two windows
        return local - offset, local - offset + size
    opening = datetime(1970, 1, 1, tzinfo=zone) + local * MICROSECOND
    return int(opening.timestamp()) * SECOND, int((opening + length).timestamp()) * SECOND


def spans(posts: Posts, length: timedelta, zone: ZoneInfo) -> Iterator[Span]:
    """The windows that hold posts."""
    times, first = instants(posts["time"]), 0
    while first < len(times):
        start, end = bounds(int(times[first]), length, zone)
        end = max(end, int(times[first]) + 1)
        stop = int(np.searchsorted(times, end))
        yield Span(start, end, first, stop)
        first = stop


def periods(batches: Iterable[Posts], window: timedelta, zone: ZoneInfo) -> Iterator[Posts]:
    """The posts of each period: the fewest whole windows that make a day. Periods are the units of work."""
    pieces: list[Posts] = []
    end = 0
    for batch in batches:
        for span in spans(batch, period_of(window), zone):
            if pieces and span.end != end:
                yield pl.concat(pieces)
                pieces = []
            pieces.append(batch[span.first : span.stop])
            end = span.end
    if pieces:
        yield pl.concat(pieces)


def cut_periods(
    batches: Callable[[int], Iterable[Posts]], settings: Settings, shelf: Shelf
) -> Iterator[Period]:
    """`batches` gives the input in batches of a size."""
    for posts in periods(batches(BATCH), settings.window_length, zone(settings.timezone)):
        yield [shelf.keep(batch) for batch in posts.iter_slices(BATCH)]


def whole(period: Period) -> Posts:
    return pl.concat([batch() for batch in period])


def period_of(window: timedelta) -> timedelta:
    return window * -(-timedelta(1) // window)
