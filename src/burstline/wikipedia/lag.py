"""How far page views lag behind posts (Osborne et al., Table 1)."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import polars as pl

from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.posts import TIME
from burstline.wikipedia.matching import candidates, hours_near
from burstline.wording import counted

_DELAYS = range(-2, 7)


class Shift(NamedTuple):
    latency: int  # in hours; negative where Wikipedia comes later, as in the paper
    mean: float  # of the distance, 1 - cosine, from an event to its nearest title
    deviation: float
    events: int


def lag_table(
    events: Sequence[Event], spikes: pl.DataFrame, tested: Iterable[datetime], lang: str | None = None
) -> list[Shift]:
    """A row for each latency. All rows measure the same events, so that they can be compared."""
    if not events:
        raise BurstlineError("No event was found, so there is no lag to measure. Try a smaller --min-size.")
    covered = (
        hours_near(events, _DELAYS)
        .filter(pl.col("hour").is_in(pl.Series(list(tested), dtype=TIME).implode()))
        .filter(2 * pl.len().over("delay") > pl.n_unique("event"))
        .filter(pl.len().over("event") == pl.n_unique("delay"))
    )
    if covered.is_empty():
        raise BurstlineError(
            "The page views do not cover the hours round any event. "
            "Give views from 48 hours before the posts to 6 hours after them."
        )
    nearest = candidates(events, spikes, _DELAYS, lang).group_by("event", "delay").agg(pl.max("similarity"))
    distance = (1 - pl.col("similarity").fill_null(0)).clip(0)
    table = (
        covered.join(nearest, on=["event", "delay"], how="left")
        .group_by(latency=-pl.col("delay"))
        .agg(mean=distance.mean(), deviation=distance.std(ddof=0), events=pl.len())
    )
    return [Shift(*row) for row in table.sort("latency").rows()]


def conclusion(table: list[Shift]) -> str:
    """A sentence on the latency at which the streams agree best."""
    best = min(table, key=lambda row: (round(row.mean, 6), abs(row.latency)))
    measured = f"Events measured: {best.events:,}."
    if max(row.mean for row in table) - best.mean < 1e-6:
        return f"{measured} No latency fits better than another."
    if best.latency == 0:
        return f"{measured} The streams agree best in the same hour."
    relation = "lags" if best.latency < 0 else "leads"
    hours = counted(abs(best.latency), "hour")
    return f"{measured} The streams agree best when Wikipedia {relation} by {hours}."
