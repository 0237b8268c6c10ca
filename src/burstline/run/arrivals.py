"""From the posts of each update to the stream that a file of them all would have given."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.errors import BurstlineError
from burstline.posts import SCHEMA, TIME, Posts
from burstline.settings import ReadOptions
from burstline.sources.account import Account
from burstline.sources.clean import clean
from burstline.sources.frames import FRAME, PandasFrame, nested, read_pandas, read_polars
from burstline.sources.identity import identify
from burstline.sources.table import Table, overrides, require_columns, wanted_columns, whole_characters

Update: TypeAlias = pl.DataFrame | PandasFrame | Sequence[Mapping[str, Any]]

_RECORDS = "the list of posts"
_NEVER = -(2**62)
_NO_POSTS = SCHEMA.to_frame()


def read_update(posts: Update, options: ReadOptions) -> pl.DataFrame:
    """The columns of `SCHEMA`, in the order given. Ids may be null."""
    if isinstance(posts, pl.DataFrame):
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
                post if (value := nested(post, path)) is None else {**post, path: value} for post in posts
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


class Arrivals:
    """Posts of one instant go in order of id, so those of the latest wait until a later one has come."""

    def __init__(self) -> None:
        self._waiting = _NO_POSTS
        self._clock = _NEVER  # the time of the last post let through
        self._count = 0  # posts let through

    def add(self, rows: pl.DataFrame) -> Posts:
        """The posts whose place in the stream is now settled."""
        if not len(rows):
            return _NO_POSTS
        rows = self._waiting.vstack(rows)
        times = rows["time"].to_physical().to_numpy()
        waits = times == times.max()
        settled = len(rows) - int(waits.sum())
        if waits[settled:].all():  # as nearly always; slicing costs far less than filtering
            rows, self._waiting = rows[:settled], rows[settled:].rechunk()
        else:
            rows, self._waiting = rows.filter(~waits), rows.filter(waits)
        return self._let_through(rows)

    def finish(self) -> Posts:
        rows, self._waiting = self._waiting, _NO_POSTS
        return self._let_through(rows)

    def save(self) -> State:
        return {"waiting": self._waiting, "arrivals": np.array([self._clock, self._count])}

    def restore(self, state: State) -> None:
        self._waiting = pl.DataFrame(state["waiting"])
        self._clock, self._count = np.array(state["arrivals"]).tolist()

    def _let_through(self, rows: pl.DataFrame) -> Posts:
        if not len(rows):
            return _NO_POSTS
        late = rows["time"].to_physical().to_numpy() <= self._clock
        if late.any():  # an id made from its content could be that of a post which is through already
            numbered = pl.format("late-{}", pl.int_range(pl.len()) + self._count)
            rows = rows.with_columns(pl.col("id").fill_null(pl.when(pl.Series(late)).then(numbered)))
        self._count += len(rows)
        posts = identify(rows.rechunk(), Counter())
        if len(posts) > 1:
            posts = posts.sort("time", "id")
        times = np.maximum(posts["time"].to_physical().to_numpy(), self._clock)
        self._clock = int(times[-1])
        return posts.with_columns(time=pl.Series(times).cast(TIME)) if late.any() else posts
