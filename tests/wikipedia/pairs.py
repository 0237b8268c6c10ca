"""Events and spikes to match with each other."""

from datetime import timedelta

import polars as pl

from burstline.evaluation.simulate import at
from burstline.events import VOLUME_BINS, Event
from burstline.posts import TIME


def story(headline, hour=0, score=1.0):
    """An hour of posts that starts at twenty past this hour."""
    start = at(hour=hour) + timedelta(minutes=20)
    end = start + timedelta(hours=1)
    return Event(headline, start, end, end, score, headline, [], 24, 24, [1] * VOLUME_BINS, "1", ["1"])


def spiking(*pages):
    """Spikes, from pairs of title and hour."""
    rows = [(at(hour=hour), title, 5000, 6.0) for title, hour in pages]
    return pl.DataFrame(
        rows, {"hour": TIME, "title": pl.String, "views": pl.Int64, "z": pl.Float64}, orient="row"
    )
