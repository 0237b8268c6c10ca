"""The inputs of a stream, remembered so that their other columns can be read when an output asks."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.formats.frames import PandasFrame
from burstline.system.paths import expanded

Input: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | PandasFrame


class ChangedError(BurstlineError):
    """An input is no longer what was read."""


class Origin:
    def __init__(self) -> None:
        self._inputs: list[Input] = []
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def add(self, item: Input) -> None:
        """A frame is copied without its data, so that sorting or filtering it in place changes nothing."""
        if isinstance(item, Path):
            item = item.absolute()
            self._stamps[item] = _stamp(item)
        elif isinstance(item, pl.DataFrame):
            item = item.clone()
        elif isinstance(item, PandasFrame):
            item = item.copy(deep=False)
        self._inputs.append(item)

    def drop_last(self) -> None:
        """It was a file that holds no posts."""
        if isinstance(item := self._inputs.pop(), Path):
            del self._stamps[item]

    def inputs(self) -> list[Input]:
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise ChangedError(
                    f"{path} has changed or gone since it was read, so its other columns are missing. "
                    "Run detect again, with columns=True to read them at once."
                )
        return self._inputs


def has_pipe(items: Sequence[Input]) -> bool:
    """Whether any input can be read only once."""
    paths = [item for item in items if isinstance(item, str | os.PathLike)]
    found = filter(_stamp, map(expanded, paths))
    return "-" in paths or not all(path.is_file() or path.is_dir() for path in found)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
