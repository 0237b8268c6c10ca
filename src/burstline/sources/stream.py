"""Any number of inputs as one stream of posts, ordered by time and then id."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

import polars as pl

from burstline import progress
from burstline.errors import BurstlineError
from burstline.posts import Posts
from burstline.settings import ReadOptions
from burstline.sources.clean import clean
from burstline.sources.files import read_file
from burstline.sources.frames import FRAME, PandasFrame, read_pandas, read_polars
from burstline.sources.identity import identify
from burstline.sources.narrow import Narrowing
from burstline.sources.table import POST_COLUMNS, Table, Wanted, counted

_Input: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame
Source: TypeAlias = _Input | Sequence[_Input]
"""A path, a polars or pandas frame, or a list of those."""

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class InputSummary:
    """What was read."""

    inputs: list[str]
    posts: int
    first: datetime | None  # in UTC, and None without posts
    last: datetime | None
    has_authors: bool
    notes: list[str]  # sentences for the user: what was skipped, left out or assumed


class Stream:
    """Posts in order, which can be gone through any number of times."""

    def __init__(self, posts: Posts, summary: InputSummary) -> None:
        self._posts = posts
        self.summary = summary

    def batches(self, size: int) -> Iterator[Posts]:
        """Batches of exactly `size` posts, but for the last."""
        return self._posts.iter_slices(size)

    def select(self, ids: pl.Series) -> Posts:
        """The posts with these ids, in the stream's order."""
        return self._posts.filter(self._posts["id"].is_in(ids.cast(pl.String).implode()))


def open_stream(source: Source, options: ReadOptions = _DEFAULTS) -> Stream:
    """Read Parquet, CSV or JSON Lines files, or frames, with at least a time and a text column."""
    return Stream(*_read(source, options, POST_COLUMNS))


def read_labelled(
    source: Source, options: ReadOptions = _DEFAULTS, label_column: str = "label"
) -> pl.DataFrame:
    """The posts that `open_stream` gives, with a `label` column of text that is null where empty."""
    return _read(source, options, {**POST_COLUMNS, "label": [label_column]})[0]


def _read(source: Source, options: ReadOptions, wanted: Wanted) -> tuple[pl.DataFrame, InputSummary]:
    narrowing = Narrowing(options)
    names, parts, notes = [], [], []
    for table in _tables(source, options, wanted):
        part, part_notes = clean(table, options)
        names.append(table.name)
        parts.append(part)
        notes += part_notes if len(part) else [f"{table.name} holds no posts."]
    if not any(map(len, parts)):
        subject = f"{names[0]} holds no" if len(names) == 1 else "None of the inputs holds any"
        raise BurstlineError(f"{subject} posts. Give a table with a row for each post.")

    posts = _in_order(narrowing.apply(identify(pl.concat(parts), notes), notes))
    anonymous = posts["author"].null_count()
    if anonymous:
        subject = (
            "The input has" if anonymous == len(posts) else f"For {counted(anonymous, 'post')} there are"
        )
        notes.append(f"{subject} no authors, so each post counts as its own author.")
    first, last = (posts["time"][0], posts["time"][-1]) if len(posts) else (None, None)
    notes = list(dict.fromkeys(notes))
    return posts, InputSummary(names, len(posts), first, last, anonymous < len(posts), notes)


def _tables(source: Source, options: ReadOptions, wanted: Wanted) -> Iterator[Table]:
    inputs = source if isinstance(source, Sequence) and not isinstance(source, str | bytes) else [source]
    if not inputs:
        raise BurstlineError("There is no input. Give at least one file of posts.")
    seen = set()
    for done, item in enumerate(inputs):
        if isinstance(item, str | os.PathLike):
            path = Path(os.path.expanduser(item))  # noqa: PTH111 (Path.expanduser raises on "~posts.csv")
            if (real := os.path.realpath(path)) not in seen:  # or its posts without ids would count twice
                seen.add(real)
                progress.report(f"Reading {path}", done / len(inputs) if len(inputs) > 1 else None)
                yield read_file(path, wanted, options.encoding)
        elif isinstance(item, pl.DataFrame | pl.LazyFrame):
            yield read_polars(FRAME, item.lazy(), wanted)
        elif isinstance(item, PandasFrame):
            yield read_pandas(item, wanted)
        else:
            raise BurstlineError(
                f"Cannot read posts from a {type(item).__name__}. Give a path, or a polars or pandas frame."
            )


def _in_order(posts: pl.DataFrame) -> pl.DataFrame:
    """Most inputs are in order already, and checking costs far less than sorting."""
    if posts["time"].is_sorted():
        time, ids = posts["time"], posts["id"]
        if not ((time[1:] == time[:-1]) & (ids[1:] < ids[:-1])).any():
            return posts
    return posts.sort("time", "id")
