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
from burstline.kernels.arrays import Array
from burstline.posts import SCHEMA, TIME, Posts
from burstline.run.online.clock import LATENESS, NEVER, stamp
from burstline.settings import ReadOptions
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.clean import clean
from burstline.sources.cleaning.identity import identify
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


class Arrivals:
    """Puts posts on the clock. Those of one instant go in order of id, so they wait for a later one."""

    def __init__(self) -> None:
        self._doubted = _NO_POSTS  # from a post that leaps ahead, until it has its witnesses
        self._waiting = _NO_POSTS  # of the latest instant
        self.clock = NEVER
        self.late = 0

    def add(self, rows: pl.DataFrame, *, ended: bool = False) -> Posts:
        """The posts whose place in the stream is now settled."""
        if not len(rows) and not ended:
            return _NO_POSTS
        if rows.width > len(SCHEMA):  # no detector sees, or saves, a carried column
            rows = rows.select(SCHEMA.names())
        rows = self._waiting.vstack(self._stamped(self._doubted.vstack(rows), ended))
        settled = len(rows) if ended else int(np.searchsorted(_times(rows), self.clock))
        rows, self._waiting = rows[:settled], rows[settled:].rechunk()
        return identify(rows.rechunk(), Counter()).sort("time", "id") if settled else _NO_POSTS

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        """Blank the text, links and author of the posts held here that are among these."""
        gone = pl.col("id").is_in(ids) | pl.col("author").is_in(authors)
        blanks = {"text": pl.lit(""), "author": None, "url": None, "links": None}
        columns = {name: pl.when(gone).then(blank).otherwise(name) for name, blank in blanks.items()}
        self._waiting, self._doubted = (
            rows.with_columns(**columns) for rows in (self._waiting, self._doubted)
        )

    def held_ids(self) -> pl.Series:
        return self._waiting.vstack(self._doubted)["id"].drop_nulls()

    def save(self) -> State:
        counts = np.array([self.clock, self.late])
        return {"waiting": self._waiting, "doubted": self._doubted, "arrivals": counts}

    def restore(self, state: State) -> None:
        self._waiting, self._doubted = pl.DataFrame(state["waiting"]), pl.DataFrame(state["doubted"])
        self.clock, self.late = np.array(state["arrivals"]).tolist()

    def _stamped(self, rows: pl.DataFrame, ended: bool) -> pl.DataFrame:
        times = _times(rows)
        stamps = stamp(times, self.clock, ended)
        self.clock = int(stamps.max(initial=self.clock))
        done, offered = len(stamps), len(rows)
        self._doubted = (
            _NO_POSTS if done == offered else rows[done:].filter(times[done:] >= self.clock - LATENESS)
        )
        rows = rows[:done]
        if (stamps != times[:done]).any():
            rows = rows.with_columns(time=pl.Series(stamps).cast(TIME)).filter(stamps != NEVER)
        self.late += offered - len(rows) - len(self._doubted)
        return rows


def _times(rows: pl.DataFrame) -> Array:
    return rows["time"].to_physical().to_numpy(writable=True)
