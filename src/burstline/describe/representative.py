"""The few posts that show a reader most of an event."""

import numpy as np
import polars as pl

from burstline.describe.headline import contest, with_languages
from burstline.describe.sample import evenly
from burstline.events import Development, Event

_SHOWN = 8
_DEVELOPMENTS = 5
_READ = 60  # posts, spread evenly
_LEAST = 0.2  # of the best score; a post with less shares next to nothing with the others


def representative(event: Event, posts: pl.DataFrame) -> pl.DataFrame:
    """The sources of its headline and of its strongest developments', then its best other reports.

    No two are worded alike. `posts` are in order of time, and have `id`, `author` and `text`.
    """
    if posts.is_empty():
        return posts
    strongest = sorted(event.developments, key=lambda part: -part.score)[:_DEVELOPMENTS]
    told: list[Event | Development] = [event, *sorted(strongest, key=lambda part: part.start)]
    named = (posts["id"].index_of(one.headline_post_id) for one in told if one.headline_post_id)
    sources = [row for row in named if row is not None]
    rows = list(dict.fromkeys([*sources, *evenly(np.arange(len(posts)), _READ).tolist()]))

    sentences = contest(with_languages(posts[rows]), np.array([0, len(rows)])).sentences
    score, is_source = pl.col("score"), pl.col("post") < len(set(sources))
    best = (
        sentences.filter(is_source | (score >= _LEAST * score.max()))
        .sort(pl.when(is_source).then("post"), -score, nulls_last=True, maintain_order=True)
        .unique("post", keep="first", maintain_order=True)
        .unique("wording", keep="first", maintain_order=True)
    )
    return posts[[rows[post] for post in best["post"].head(_SHOWN)] or [0]]
