"""Any number of inputs as one stream of posts, ordered by time and then id."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from typing import TypeAlias

import polars as pl

from burstline.posts import SCHEMA, Posts
from burstline.settings import ReadOptions

Source: TypeAlias = str | PathLike[str] | Sequence[str | PathLike[str]] | pl.DataFrame


@dataclass(frozen=True)
class InputSummary:
    inputs: list[str]
    posts: int
    first: datetime | None
    last: datetime | None
    has_authors: bool
    notes: list[str]


class Stream:
    def __init__(self, posts: Posts, summary: InputSummary) -> None:
        self._posts = posts
        self.summary = summary

    def batches(self, size: int) -> Iterator[Posts]:
        return self._posts.iter_slices(size)

    def select(self, ids: pl.Series) -> Posts:
        return self._posts.filter(pl.col("id").is_in(ids.cast(pl.String).implode()))


def _read(source, extra):
    items = source if isinstance(source, list | tuple) else [source]
    frames = [i if isinstance(i, pl.DataFrame) else pl.read_parquet(i) for i in items]
    frame = pl.concat(frames, how="diagonal_relaxed")
    if "id" not in frame.columns:
        frame = frame.with_row_index("id")
    schema = {**SCHEMA, **extra}
    return frame.select((pl.col(n) if n in frame.columns else pl.lit(None)).cast(t).alias(n) for n, t in schema.items()).sort("time", "id")


def open_stream(source: Source, options: ReadOptions = ReadOptions()) -> Stream:
    posts = _read(source, {})
    times = posts["time"]
    return Stream(posts, InputSummary([], len(posts), times.min(), times.max(), posts["author"].count() > 0, []))


def read_labelled(source: Source, options: ReadOptions = ReadOptions(), label_column: str = "label") -> pl.DataFrame:
    return _read(source, {label_column: pl.String}).rename({label_column: "label"})
