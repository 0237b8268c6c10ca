"""Who wrote each post, as a number."""

import polars as pl

from burstline.arrays import Array
from burstline.posts import Posts


def author_keys(posts: Posts) -> Array:
    """Equal for posts by one author. A post without an author is its own. Not to be stored."""
    name = pl.col("author")
    return (
        posts.select(pl.when(name.is_null()).then(pl.col("id").hash(1)).otherwise(name.hash()))
        .to_series()
        .to_numpy()
    )
