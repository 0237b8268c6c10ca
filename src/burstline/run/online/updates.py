"""Reading the frames and lists that `Detector.update` is given."""

import warnings
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import FEW, SCHEMA, TIME
from burstline.run.online.plain import read_plain
from burstline.settings import ReadOptions, zone
from burstline.sources.carried.values import texts_of
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.formats.choice import Seen
from burstline.sources.formats.columns import Plan, plan_for
from burstline.sources.formats.frames import FRAME, PandasFrame, read_pandas, read_polars
from burstline.sources.platforms.found import inside
from burstline.sources.table import Table, overrides, wanted_columns

Update: TypeAlias = pl.DataFrame | PandasFrame | Sequence[Mapping[str, Any]]

_RECORDS = "the list of posts"
_NO_POSTS = SCHEMA.to_frame()
_MOST_PLANS = 256


class Updates:
    """Reads one stream's updates, and keeps to the columns that it chose for the first."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.seen: Seen = {}
        self._plans: dict[tuple[object, ...], Plan] = {}  # by the kind of update and its columns' names

    def read(self, posts: Update) -> pl.DataFrame:
        """The columns of `SCHEMA`, in the order given. Ids may be null."""
        if isinstance(posts, pl.DataFrame) and _is_ready(posts):
            return posts
        records = _few_records(posts)
        is_frame, names = records is not posts, _names(records)
        plan = self._plans.get((is_frame, *names))
        if plan and (rows := read_plain(records, plan, zone(self._options.timezone))) is not None:
            return rows
        rows = _read_in_full(posts, self._options, self.seen)
        if names and not plan:
            if len(self._plans) == _MOST_PLANS:
                self._plans.clear()
            self._plans[is_frame, *names] = _plan(records, self._options, self.seen, platforms=is_frame)
        return rows


def _is_ready(posts: pl.DataFrame) -> bool:
    if posts.columns != _NO_POSTS.columns or posts.dtypes != _NO_POSTS.dtypes:
        return False
    return not (posts["time"].has_nulls() or posts["text"].has_nulls())


def _few_records(posts: Update) -> Sequence[Mapping[str, Any]]:
    """The rows of a small, flat update, or else none."""
    if isinstance(posts, list | tuple):
        return posts if len(posts) <= FEW and all(isinstance(post, Mapping) for post in posts) else []
    if isinstance(posts, pl.DataFrame) and len(posts) <= FEW:
        is_flat = all(not kind.is_nested() or kind == SCHEMA["links"] for kind in posts.dtypes)
        return posts.to_dicts() if is_flat else []
    return []


def _names(posts: Sequence[Mapping[str, Any]]) -> list[str]:
    return [name for name in dict.fromkeys(chain.from_iterable(posts)) if isinstance(name, str)]


def _read_in_full(posts: Update, options: ReadOptions, seen: Seen) -> pl.DataFrame:
    if isinstance(posts, pl.DataFrame):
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
        warnings.warn(" ".join(notes), stacklevel=4)
    return rows.drop("edited") if "edited" in rows else rows


def _read_records(posts: Sequence[Mapping[str, Any]], options: ReadOptions, seen: Seen) -> Table:
    for path in overrides(wanted_columns(options)).values():
        if "." in path:
            posts = [
                post if (value := inside(post, *path.split("."))) is None else {**post, path: value}
                for post in posts
            ]
    plan = _plan(posts, options, seen, platforms=False)
    frame = pl.DataFrame({name: _column(posts, name) for name in plan.columns})
    return plan.table(_RECORDS, frame, pl.Series(np.arange(1, len(posts) + 1)))


def _plan(posts: Sequence[Mapping[str, Any]], options: ReadOptions, seen: Seen, *, platforms: bool) -> Plan:
    sample = partial(_column, posts)
    return plan_for(_RECORDS, _names(posts), wanted_columns(options), sample, seen, platforms=platforms)


def _column(posts: Sequence[Mapping[str, Any]], name: str) -> pl.Series:
    values: list[Any] = [post.get(name) for post in posts]
    if all(isinstance(value, datetime) and value.tzinfo for value in values):
        return pl.Series([value.astimezone(UTC) for value in values], dtype=TIME)
    return texts_of(values)
