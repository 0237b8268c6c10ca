"""Streams that are made by putting real happenings among unrelated real posts."""

from datetime import timedelta

import numpy as np
import polars as pl

from burstline.posts import SECOND, TIME

MATCH = "match"  # begins the id of each of a match's posts in a firehose

_PACE = 50  # posts of chatter a second
_FORUM_POSTS = 350_000


def background(haystack: pl.DataFrame) -> pl.DataFrame:
    return haystack.filter(pl.col("label").is_null())


def among_titles(haystack: pl.DataFrame, titles: pl.DataFrame) -> pl.DataFrame:
    """The haystack, with a random title in place of each unlabelled post."""
    times = background(haystack)["time"]
    chatter = titles.select("id", "text").sample(len(times), seed=0, shuffle=True)
    chatter = chatter.with_columns(times, id="title" + pl.col("id"))
    return pl.concat([haystack.drop_nulls("label"), chatter], how="diagonal").sort("time", "id")


def firehose(
    match: pl.DataFrame, haystack: pl.DataFrame, forum: pl.DataFrame, lead: timedelta
) -> pl.DataFrame:
    """A match's posts at their true times, among shuffled chatter that begins `lead` before them."""
    first, last = match["time"].min() - lead, match["time"].max()
    count = int((last - first).total_seconds() * _PACE)
    texts = pl.concat(
        [background(haystack).select("text"), forum.select("text").sample(_FORUM_POSTS, seed=0)]
    )
    offsets = np.sort(np.random.default_rng(0).integers(0, count * SECOND // _PACE, count))
    chatter = texts.sample(count, seed=0, shuffle=True).select(
        id="chatter" + pl.int_range(count).cast(pl.String),
        time=pl.Series(int(first.timestamp() * SECOND) + offsets).cast(TIME),
        text="text",
    )
    return pl.concat([match.select(id=MATCH + pl.col("id"), time="time", text="text"), chatter]).sort(
        "time", "id"
    )
