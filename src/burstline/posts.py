"""Posts, which travel through Burstline as batches of typed columns."""

from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, TypeAlias

import polars as pl
from numpy.typing import NDArray

Posts: TypeAlias = pl.DataFrame
"""A frame with exactly the columns of `SCHEMA`, ordered by time and then id."""

TIME = pl.Datetime("us", "UTC")

SCHEMA = pl.Schema(
    {
        "id": pl.String(),  # unique, never null
        "time": TIME,  # never null
        "author": pl.String(),  # null where unknown: the post then counts as its own author
        "text": pl.String(),  # never null
        "lang": pl.String(),  # the platform's language tag, as given
        "url": pl.String(),  # where the original post can be read
        "repost_of": pl.String(),  # the id of the post that this one repeats
        "reply_to": pl.String(),  # the id of the post that this one answers
        "links": pl.List(pl.String()),  # expanded
        "local_id": pl.String(),  # a second id, by which delete notices name the post
    }
)

FEW = 100  # values that Python goes through before polars would have started

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MICROSECOND = timedelta(microseconds=1)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment(time: int, zone: tzinfo = UTC) -> datetime:
    """The instant so many microseconds after 1970 began."""
    return (_EPOCH + int(time) * MICROSECOND).astimezone(zone)


def microseconds(instant: datetime) -> int:
    return (instant - _EPOCH) // MICROSECOND


def instants(times: pl.Series) -> NDArray[Any]:
    """A column of `TIME` in microseconds. It is a hundred times quicker than by way of `to_physical`."""
    return times.to_numpy().view("int64")


def detached(rows: pl.DataFrame) -> pl.DataFrame:
    """With their own copy of their strings, which would otherwise keep a whole frame in memory."""
    return rows.with_columns(pl.col(pl.String) + "")
