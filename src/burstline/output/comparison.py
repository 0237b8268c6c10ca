"""Who took part in each event, by one of the input's columns, beside their share of the whole stream."""

from typing import TYPE_CHECKING

import polars as pl

from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.output import tables
from burstline.sources.carried.names import ROW
from burstline.wording import plain

if TYPE_CHECKING:
    from burstline.sources import Stream

_OF_POSTS = ("author", "lang")  # these become part of a post, and so are not carried
_NAMES_SHOWN = 20


def comparison(events: list[Event], stream: "Stream", column: str) -> pl.DataFrame:
    """A row per event and value, with the commonest values first. A missing value is a group too."""
    posts = _posts_with(stream, column)
    groups = _sizes(posts, "group").sort("posts", "group", descending=[True, False], nulls_last=True)
    if len(groups) * len(events) > tables.MOST_ROWS:
        raise BurstlineError(
            f"The column {column!r} has {len(groups):,} values, too many for {len(events):,} events. "
            "Compare by a column of a few groups."
        )
    groups = groups.select("group", stream_posts="posts", stream_authors="authors")
    members = tables.pairs(events).join(posts, left_on="post_id", right_on="id")
    keys = ["event_id", "group"]
    share, usual = (
        pl.col("posts") / pl.col("posts").sum().over("event_id"),
        pl.col("stream_posts") / len(posts),
    )
    table = (
        tables.names(events)
        .join(groups, how="cross", maintain_order="left_right")
        .join(_sizes(members, *keys), on=keys, how="left", nulls_equal=True, maintain_order="left")
        .with_columns(pl.col("posts", "authors").fill_null(0))
        .select(
            *("event_id", "name", "group", "posts", "authors"),
            share=share,
            stream_posts="stream_posts",
            stream_authors="stream_authors",
            stream_share=usual,
            ratio=share / usual,
        )
    )
    if not posts["author"].count():
        table = table.with_columns(authors=pl.lit(None, pl.Int64), stream_authors=pl.lit(None, pl.Int64))
    return table.rename({"group": f"input_{column}" if column in {*table.columns} - {"group"} else column})


def _sizes(posts: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """As everywhere, a post without an author counts as its own."""
    authors = pl.col("author").drop_nulls().n_unique() + pl.col("author").null_count()
    return posts.group_by(keys).agg(posts=pl.len().cast(pl.Int64), authors=authors.cast(pl.Int64))


def _posts_with(stream: "Stream", column: str) -> pl.DataFrame:
    """The id, author and group of every post."""
    if not isinstance(column, str):
        raise BurstlineError('compare takes the name of one column. Give one such as "party".')
    nothing = pl.DataFrame(schema=dict.fromkeys(("id", *_OF_POSTS), pl.String))
    posts = pl.concat([nothing, *stream.columns("id", *_OF_POSTS)])
    if column in _OF_POSTS or posts.is_empty():
        return posts.select("id", "author", group=column if column in _OF_POSTS else pl.lit(None, pl.String))
    if (values := stream.carried_column(column)) is None:
        carried = stream.carried(pl.Series(dtype=pl.String)).drop("id", ROW, strict=False).columns
        known = ", ".join(map(plain, [*_OF_POSTS, *carried][:_NAMES_SHOWN]))
        raise BurstlineError(
            f"There is no column {column!r} among those that detect was given and kept. Choose from {known}."
        )
    if values.dtypes[1].is_nested():
        raise BurstlineError(f"The column {column!r} holds lists. Compare by one with a value for each post.")
    values.columns = ["id", "group"]
    return posts.select("id", "author").join(values, on="id", how="left")
