"""Parts of a job. A function takes a handle to its part, and so runs alike in a thread or on a cluster."""

import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import polars as pl

from burstline.detectors.windows import BATCH, periods
from burstline.posts import Posts
from burstline.settings import Settings, duration, zone
from burstline.sources import Stream
from burstline.system import progress

T = TypeVar("T")

Handle: TypeAlias = Callable[[], T]
"""Gives a value when called, from memory or from a file."""

Period: TypeAlias = list[Handle[Posts]]
"""The batches of a run of whole windows."""


def held(value: T) -> Handle[T]:
    return lambda: value


def cut_periods(
    stream: Stream, settings: Settings, keep: Callable[[Posts], Handle[Posts]] = held
) -> Iterator[Period]:
    for posts in periods(stream.batches(BATCH), duration(settings.window or "1d"), zone(settings.timezone)):
        yield [keep(batch) for batch in posts.iter_slices(BATCH)]


def whole(period: Period) -> Posts:
    return pl.concat([batch() for batch in period])


def reported(results: Iterable[T], activity: str, total: int | None = None) -> Iterator[T]:
    for done, result in enumerate(results, 1):
        progress.report(activity, total and done / total)
        yield result


@dataclass(frozen=True)
class Folder:
    """A private folder that all workers see. Each write has a new name, so a task can safely run again."""

    path: Path

    def keep(self, posts: Posts) -> "PostsFile":
        path = self.path / f"{secrets.token_hex(8)}.parquet"
        posts.write_parquet(path, compression="lz4", statistics=False)
        return PostsFile(path)

    def share(self, value: T) -> Handle[T]:
        return partial(_load_once, self.path / str(self.put(value)))

    def take(self, ticket: int) -> Any:
        return _load(self.path / str(ticket))

    def put(self, value: object) -> int:
        ticket = secrets.randbits(63)
        (self.path / str(ticket)).write_bytes(pickle.dumps(value))
        return ticket


@dataclass(frozen=True)
class PostsFile:
    path: Path

    def __call__(self) -> Posts:
        return self.scan().collect()

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.path, glob=False)


def _load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


@lru_cache(2)
def _load_once(path: Path) -> Any:
    return _load(path)
