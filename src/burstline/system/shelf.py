"""Where a job puts values by for a later step, so that it runs alike in threads and on a cluster."""

import pickle
import secrets
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import Posts

MOST_IN_MEMORY = 450_000_000  # bytes

T = TypeVar("T")

Handle: TypeAlias = Callable[[], T]
"""Gives a value when called, from memory or from a file."""


def held(value: T) -> Handle[T]:
    return lambda: value


class Shelf:
    """In memory while there is little, and then in a temporary folder. Safe to share between threads.

    Given a private folder that all workers see, it keeps everything there and can be sent to them. Each
    write then has a new name and nothing is removed, so a task can safely run again.
    """

    def __init__(self, shared: Path | None = None) -> None:
        self._shared = shared
        self._items: dict[int, tuple[Any, ...]] = {}
        self._bytes, self._lock = 0, threading.Lock()
        self._own: tempfile.TemporaryDirectory[str] | None = None

    def __reduce__(self) -> tuple[type["Shelf"], tuple[Path | None]]:
        return Shelf, (self._shared,)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._own:
            self._own.cleanup()

    def keep(self, posts: Posts) -> Handle[Posts]:
        if not self._shared:
            return held(posts)
        path = self._shared / f"{_ticket()}.parquet"
        posts.write_parquet(path, compression="lz4", statistics=False)
        return PostsFile(path)

    def share(self, value: T) -> Handle[T]:
        """For a value that many tasks read."""
        return partial(_load_once, self._path(self._write(value))) if self._shared else held(value)

    def put(self, arrays: tuple[Any, ...]) -> int:
        """Return a ticket for a tuple of arrays, or of such tuples, that one task will take."""
        if self._shared:
            return self._write(arrays)
        with self._lock:
            if self._bytes + (size := _size(arrays)) <= MOST_IN_MEMORY:
                self._bytes += size
                self._items[ticket := _ticket()] = arrays
                return ticket
        try:
            return self._write(arrays)
        except OSError as error:
            raise BurstlineError(
                f"Cannot write to the temporary folder: {error.strerror}. Set TMPDIR to one with more room."
            ) from None

    def take(self, ticket: int) -> Any:
        with self._lock:
            if ticket in self._items:
                self._bytes -= _size(self._items[ticket])
                return self._items.pop(ticket)
        arrays = _load(path := self._path(ticket))
        if not self._shared:
            path.unlink()
        return arrays

    def _write(self, value: object) -> int:
        with self._path(ticket := _ticket()).open("wb") as file:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        return ticket

    def _path(self, ticket: int) -> Path:
        if self._shared:
            return self._shared / str(ticket)
        with self._lock:
            self._own = self._own or tempfile.TemporaryDirectory(prefix="burstline-")
            return Path(self._own.name) / str(ticket)


@dataclass(frozen=True)
class PostsFile:
    path: Path

    def __call__(self) -> Posts:
        return self.scan().collect()

    def scan(self) -> pl.LazyFrame:
        return pl.scan_parquet(self.path, glob=False)


def _ticket() -> int:
    return secrets.randbits(63)


def _size(arrays: Any) -> int:
    return sum(map(_size, arrays)) if isinstance(arrays, tuple) else int(arrays.nbytes)


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


@lru_cache(2)
def _load_once(path: Path) -> Any:
    return _load(path)
