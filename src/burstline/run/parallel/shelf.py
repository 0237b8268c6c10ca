"""Arrays put by between two passes over a stream: in memory while they are few, then on disk."""

import pickle
import tempfile
import threading
from itertools import count
from pathlib import Path
from typing import Any, Self

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.run.parallel.parts import held

MOST_IN_MEMORY = 450_000_000  # bytes


class Shelf:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._items: dict[int, tuple[Any, ...] | Path] = {}
        self._tickets, self._bytes, self._lock = count(), 0, threading.Lock()
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder:
            self._folder.cleanup()

    share = staticmethod(held)  # threads see the same memory

    def put(self, arrays: tuple[Any, ...]) -> int:
        """Return a ticket for a tuple of arrays, or of such tuples."""
        size = _size(arrays)
        try:
            with self._lock:
                ticket = next(self._tickets)
                if self._bytes + size <= MOST_IN_MEMORY:
                    self._bytes += size
                    self._items[ticket] = arrays
                    return ticket
                self._folder = self._folder or tempfile.TemporaryDirectory(prefix="burstline-")
            self._items[ticket] = path = Path(self._folder.name) / str(ticket)
            with path.open("wb") as file:
                pickle.dump(arrays, file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise BurstlineError(
                f"Cannot write to the temporary folder: {error.strerror}. Set TMPDIR to one with more room."
            ) from None
        return ticket

    def take(self, ticket: int) -> Any:
        item = self._items.pop(ticket)
        if isinstance(item, Path):
            with item.open("rb") as file:
                arrays = pickle.load(file)
            item.unlink()
            return arrays
        with self._lock:
            self._bytes -= _size(item)
        return item


def _size(arrays: Array | tuple[Any, ...]) -> int:
    return sum(map(_size, arrays)) if isinstance(arrays, tuple) else arrays.nbytes
