"""Each event's top authors, and the likes and reposts of its posts.

They are counted from the posts when asked for, so no stored event holds the name of a deleted account.
"""

import re

import polars as pl

from burstline.events import Event
from burstline.output import tables

_TOP = 5
# What a table's columns may be called. The platforms' own exports arrive under the first names.
_COUNTS = {
    "likes": re.compile(r"(likes|(like|likes|favou?rite)[ _]?count|favou?rites)", re.IGNORECASE),
    "reposts": re.compile(r"(reposts|retweets|shares|(repost|retweet|share)s?[ _]?count)", re.IGNORECASE),
}
_REPOST = r"^RT @\w+:"  # all that marks one in many tables


def engagement(events: list[Event], posts: pl.DataFrame, reposts: pl.Series) -> pl.DataFrame:
    """A row per event. `posts` is their `post_table` with the carried columns, and `reposts` are ids."""
    # An author's first post in the event breaks a tie.
    authors = posts.drop_nulls("author").group_by("event_id", "author", maintain_order=True).len()
    top = authors.sort("len", descending=True, maintain_order=True).group_by("event_id")
    columns = [
        top.agg(top_authors=pl.col("author").head(_TOP), top_posts=pl.col("len").cast(pl.Int64).head(_TOP))
    ]

    # A repost bears the counts of its original, which would be added again for every repost.
    own = posts.remove(pl.col("post_id").is_in(reposts.implode()) | pl.col("text").str.contains(_REPOST))
    for ours, pattern in _COUNTS.items():
        names = [
            name for name in posts.columns if pattern.fullmatch(name) and not posts[name].dtype.is_nested()
        ]
        if names:
            columns.append(
                own.group_by("event_id").agg(_total(ours if ours in names else names[0]).alias(ours))
            )

    table = tables.names(events)
    for column in columns:
        table = table.join(column, on="event_id", how="left", maintain_order="left")
    return table


def _total(name: str) -> pl.Expr:
    """Null where no post has a count, or one has something else, such as "1.2K"."""
    given = pl.col(name).cast(pl.String).replace("NaN", None)
    numbers = given.cast(pl.Float64, strict=False)
    known = (numbers.count() > 0) & (numbers.count() == given.count())
    return pl.when(known).then(numbers.sum().round().cast(pl.Int64, strict=False))
