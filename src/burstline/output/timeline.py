"""Posts by event and time."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.kernels.arrays import Array, offsets_of
from burstline.output import tables
from burstline.posts import DAY, MICROSECOND, SECOND, TIME, microseconds, moment
from burstline.settings import duration, zone

if TYPE_CHECKING:
    from burstline.sources import Stream

_LONGEST = timedelta(366)


@dataclass(frozen=True)
class Bins:
    """Periods that follow each other. Times are in microseconds."""

    edges: Array

    @classmethod
    def covering(cls, first: int, last: int, step: int, timezone: str) -> "Bins":
        """Counted from local midnight. Whole days follow the calendar, and whole weeks begin on Monday."""
        local = zone(timezone)
        day, (days, rest) = moment(first, local).date(), divmod(step, DAY)
        if rest:
            start = first - (first - microseconds(datetime.combine(day, time(), local))) % step
            return cls(np.arange(start, last + step + 1, step))
        day -= timedelta(0 if days % 7 else day.weekday())
        dates = range(0, (moment(last, local).date() - day).days + days + 1, days)
        return cls(
            np.array([microseconds(datetime.combine(day + timedelta(n), time(), local)) for n in dates])
        )

    def of(self, times: Array) -> Array:
        return self.edges.searchsorted(times, side="right") - 1

    def count(self, times: Array) -> Array:
        """Of times in order. Those outside every period are left out."""
        return np.diff(times.searchsorted(self.edges))

    def count_stream(self, stream: "Stream") -> Array:
        counts = np.zeros(len(self.edges) - 1, np.int64)
        for posts in stream.columns("time"):
            counts += self.count(posts["time"].to_physical().to_numpy())
        return counts


def post_times(events: list[Event], stream: "Stream") -> list[Array]:
    """The times of each event's posts, in order."""
    ids = tables.pairs(events).select(id="post_id")
    wanted = pl.col("id").is_in(ids["id"].implode())
    parts = [posts.filter(wanted) for posts in stream.columns("id", "time")]
    times = ids.join(pl.concat(parts), on="id", maintain_order="left")["time"].to_physical().to_numpy()
    offsets = offsets_of(np.array([len(event.post_ids) for event in events], np.int64))
    return [np.sort(times[first:stop]) for first, stop in pairwise(offsets.tolist())]


def timeline(events: list[Event], stream: "Stream", every: str | timedelta, timezone: str) -> pl.DataFrame:
    """A row per event and period, from its first post to its last."""
    if not timedelta(seconds=1) <= duration(every) <= _LONGEST:
        raise BurstlineError(f"every={every!r} is out of range. Give a length from 1s to 366d.")
    step = duration(every) // MICROSECOND
    lengths: list[int] = []
    starts = posts = everyone = np.empty(0, np.int64)
    if events:
        times = post_times(events, stream)
        first, last = min(int(own[0]) for own in times), max(int(own[-1]) for own in times)
        if max(last - first, sum(int(own[-1] - own[0]) for own in times)) // step > tables.MOST_ROWS:
            raise BurstlineError(f"Periods of {step / SECOND:g}s are too many here. Give every a longer one.")
        bins = Bins.covering(first, last, step, timezone)
        places = [bins.of(own) for own in times]
        rows = [np.arange(own[0], own[-1] + 1) for own in places]
        posts = np.concatenate([np.bincount(own - own[0]) for own in places])
        lengths, periods = list(map(len, rows)), np.concatenate(rows)
        starts, everyone = bins.edges[periods], bins.count_stream(stream)[periods]
    return tables.names(events)[np.repeat(np.arange(len(events)), lengths)].with_columns(
        time=pl.Series(starts).cast(TIME).dt.convert_time_zone(timezone),
        posts=pl.Series(posts, dtype=pl.Int64),
        stream_posts=pl.Series(everyone),
    )
