"""Reading the frames and lists that `Detector.update` is given."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA, TIME
from burstline.settings import ReadOptions
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.formats.frames import FRAME, PandasFrame, read_pandas, read_polars
from burstline.sources.platforms.found import inside
from burstline.sources.table import Table, overrides, require_columns, wanted_columns, whole_characters

Update: TypeAlias = pl.DataFrame | PandasFrame | Sequence[Mapping[str, Any]]

_RECORDS = "the list of posts"
_NO_POSTS = SCHEMA.to_frame()


def read_update(posts: Update, options: ReadOptions) -> pl.DataFrame:
    """The columns of `SCHEMA`, in the order given. Ids may be null."""
    if isinstance(posts, pl.DataFrame):
        if posts.schema == SCHEMA and not (posts["time"].has_nulls() or posts["text"].has_nulls()):
            return posts
        table = read_polars(FRAME, posts.lazy(), wanted_columns(options)) if len(posts) else None
    elif isinstance(posts, list | tuple) and all(isinstance(post, Mapping) for post in posts):
        table = _read_records(posts, options) if posts else None
    elif isinstance(posts, PandasFrame):
        table = read_pandas(posts, wanted_columns(options)) if len(posts.index) else None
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


def _read_records(posts: Sequence[Mapping[str, Any]], options: ReadOptions) -> Table:
    for path in overrides(wanted_columns(options)).values():
        if "." in path:
            posts = [
                post if (value := inside(post, *path.split("."))) is None else {**post, path: value}
                for post in posts
            ]
    found = _match(frozenset().union(*posts), options)
    columns = {ours: _column([post.get(theirs) for post in posts]) for ours, theirs in found.items()}
    return Table(_RECORDS, pl.DataFrame({**columns, "place": np.arange(1, len(posts) + 1)}))


@lru_cache(16)
def _match(keys: frozenset[str], options: ReadOptions) -> dict[str, str]:
    return require_columns(_RECORDS, sorted(map(str, keys)), wanted_columns(options))


def _column(values: list[Any]) -> pl.Series:
    if all(isinstance(value, datetime) and value.tzinfo for value in values):
        return pl.Series([value.astimezone(UTC) for value in values], dtype=TIME)
    # Only NaN and its like differ from themselves.
    texts = [None if value is None or value != value else whole_characters(str(value)) for value in values]
    return pl.Series(texts, dtype=pl.String)
