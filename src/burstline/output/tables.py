"""Events and their posts as frames."""

from dataclasses import fields, is_dataclass
from datetime import datetime
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

import polars as pl

from burstline import wording
from burstline.events import FIGURES, MAGNITUDE, Event, Storyline, latest_figures

if TYPE_CHECKING:
    from burstline.sources import Stream

MOST_ROWS = 20_000_000  # of a table whose size an argument decides; more is a slip, and would fill the memory
_SCALARS = {str: pl.String(), int: pl.Int64(), float: pl.Float64(), bool: pl.Boolean()}


def event_table(events: list[Event], timezone: str) -> pl.DataFrame:
    return column(events, Event, timezone).struct.unnest()


def claimed(event: Event) -> dict[str, float | None]:
    """Its latest figures, for the formats that want them flat."""
    values = {figure.what: figure.value for figure in latest_figures(event)}
    return {f"claimed_{what}": values.get(what) for what in FIGURES}


def claimed_table(events: list[Event]) -> pl.DataFrame:
    schema = {f"claimed_{what}": pl.Float64 if what == MAGNITUDE else pl.Int64 for what in FIGURES}
    return pl.DataFrame([claimed(event) for event in events], dict.fromkeys(schema, pl.Float64)).cast(
        pl.Schema(schema)
    )


def storyline_table(storylines: list[Storyline], timezone: str) -> pl.DataFrame:
    return column(storylines, Storyline, timezone).struct.unnest()


def with_carried(posts: pl.DataFrame, carried: pl.DataFrame) -> pl.DataFrame:
    """A `post_table` with the carried columns, which come by `id`."""
    return posts.join(carried, left_on="post_id", right_on="id", how="left", maintain_order="left")


def names(events: list[Event]) -> pl.DataFrame:
    """The columns with which a table about events begins."""
    rows = [(event.id, wording.name(event)) for event in events]
    return pl.DataFrame(rows, {"event_id": pl.String, "name": pl.String}, orient="row")


def pairs(events: list[Event]) -> pl.DataFrame:
    """The `event_id` and `post_id` of each event's posts."""
    ids = column([event.post_ids for event in events], list[str], "UTC")
    return names(events).select("event_id", post_id=ids).explode("post_id").drop_nulls()


def post_table(events: list[Event], stream: "Stream", timezone: str) -> pl.DataFrame:
    """A row per event and post, in the order of the events and then of time."""
    members = pairs(events)
    posts = stream.select(members["post_id"].unique()).select(
        pl.col("id").alias("post_id"),
        pl.col("time").dt.convert_time_zone(timezone),
        "author",
        "text",
        pl.col("url").alias("link"),
    )
    return members.join(posts, on="post_id", how="left", maintain_order="left")


def column(values: list[Any], annotation: Any, timezone: str) -> pl.Series:
    """Values as a series whose type follows from their annotation, even when there are none."""
    if get_origin(annotation) is UnionType:
        (annotation,) = (kind for kind in get_args(annotation) if kind is not NoneType)
    if annotation is datetime:
        return pl.Series(values, dtype=pl.Datetime("us", "UTC")).dt.convert_time_zone(timezone)
    if annotation in _SCALARS:
        return pl.Series(values, dtype=_SCALARS[annotation])
    if is_dataclass(annotation):
        hints = get_type_hints(annotation)
        parts = {
            field.name: column([getattr(v, field.name, None) for v in values], hints[field.name], timezone)
            for field in fields(annotation)
        }
        nested = pl.DataFrame(parts).to_struct()
    else:
        nested = _lists(values, get_args(annotation)[0], timezone)
    present = pl.Series([value is not None for value in values], dtype=pl.Boolean)
    return pl.select(pl.when(present).then(nested)).to_series()


def _lists(values: list[Any], item: Any, timezone: str) -> pl.Series:
    # One flat series, cut up afterwards, is much quicker than a series for each list.
    lengths = pl.lit(pl.Series([len(value or ()) for value in values], dtype=pl.Int64))
    items = column([one for value in values for one in value or ()], item, timezone)
    whole = pl.lit(items.implode().head(len(values)))
    lists = whole.list.slice(lengths.cum_sum() - lengths, lengths)
    return pl.select(lists).to_series().cast(pl.List(items.dtype))  # slicing turns nested times into numbers
