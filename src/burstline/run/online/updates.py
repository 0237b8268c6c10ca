"""Reading the frames and lists that `Detector.update` is given."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA, TIME
from burstline.settings import ReadOptions
from burstline.sources.carried.values import texts_of
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.formats.choice import Seen
from burstline.sources.formats.columns import plan_for
from burstline.sources.formats.frames import FRAME, PandasFrame, read_pandas, read_polars
from burstline.sources.platforms.found import inside
from burstline.sources.table import Table, overrides, wanted_columns

Update: TypeAlias = pl.DataFrame | PandasFrame | Sequence[Mapping[str, Any]]

_RECORDS = "the list of posts"
_NO_POSTS = SCHEMA.to_frame()


def read_update(posts: Update, options: ReadOptions, seen: Seen) -> pl.DataFrame:
    """The columns of `SCHEMA`, in the order given. Ids may be null."""
    if isinstance(posts, pl.DataFrame):
        if posts.schema == SCHEMA and not (posts["time"].has_nulls() or posts["text"].has_nulls()):
            return posts
        table = read_polars(FRAME, posts.lazy(), wanted_columns(options), seen) if len(posts) else None
    elif isinstance(posts, list | tuple) and all(isinstance(post, Mapping) for post in posts):
        table = _read_records(posts, options, seen) if posts else None
    elif isinstance(posts, PandasFrame):
        table = read_pandas(posts, wanted_columns(options), seen) if len(posts.index) else None
    else:
        raise BurstlineError(
            f"Cannot read posts from this {type(posts).__name__}. "
            "Give a polars or pandas frame, or a list of dicts."
        )
    if table is None:
        return _NO_POSTS
    account = Account(table.name, table.unit, options.strict)
    rows = clean(table, options, account)
    account.require_most()
    if len(rows) < len(table.rows) and (notes := account.summary()):
        warnings.warn(" ".join(notes), stacklevel=3)
    return rows.drop("edited") if "edited" in rows else rows


def _read_records(posts: Sequence[Mapping[str, Any]], options: ReadOptions, seen: Seen) -> Table:
    for path in overrides(wanted_columns(options)).values():
        if "." in path:
            posts = [
                post if (value := inside(post, *path.split("."))) is None else {**post, path: value}
                for post in posts
            ]

    def values(name: str) -> pl.Series:
        return _column([post.get(name) for post in posts])

    names = [name for name in dict.fromkeys(chain.from_iterable(posts)) if isinstance(name, str)]
    plan = plan_for(_RECORDS, names, wanted_columns(options), values, seen, platforms=False)
    frame = pl.DataFrame({name: values(name) for name in plan.columns})
    return plan.table(_RECORDS, frame, pl.Series(np.arange(1, len(posts) + 1)))


def _column(values: list[Any]) -> pl.Series:
    if all(isinstance(value, datetime) and value.tzinfo for value in values):
        return pl.Series([value.astimezone(UTC) for value in values], dtype=TIME)
    return texts_of(values)
