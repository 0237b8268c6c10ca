"""Detecting on a cluster: one worker cuts the input into parts in a shared folder, and all work on those."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

import polars as pl

from burstline.detectors.windows import Period, cut_periods
from burstline.errors import BurstlineError
from burstline.methods import METHODS
from burstline.posts import SCHEMA, Posts
from burstline.run.parallel.groups import Group, Search, divide
from burstline.run.search import Replay, find_in_periods
from burstline.settings import ReadOptions, Settings
from burstline.sources import InputSummary, Source, Stream, open_stream
from burstline.sources.stream import Again
from burstline.system import progress
from burstline.system.cluster import executor
from burstline.system.paths import expanded
from burstline.system.shelf import Handle, PostsFile, Shelf
from burstline.system.workers import through

_LEAD = 512  # tasks under way
_BATCH = 1 << 18  # posts in a file


class _Staged(NamedTuple):
    summary: InputSummary
    batches: list[Handle[Posts]]  # all posts, in order
    periods: list[Period]
    groups: list[Group]
    again: Again | None  # for the carried columns, which no worker needs


def find_remotely(source: Source, reading: ReadOptions, settings: Settings) -> tuple[Replay, Stream]:
    if METHODS[settings.method].stories and reading.by is None:
        raise BurstlineError(
            f"The {settings.method} method runs on a cluster only by groups. "
            "Give --by COLUMN, or leave out --scheduler."
        )
    paths = _paths(source)
    scratch = TemporaryDirectory(prefix="burstline-", ignore_cleanup_errors=True)
    folder = Path(scratch.name) / "parts"
    folder.mkdir()
    shelf = Shelf(folder)
    try:
        with executor(settings.scheduler) as pool:
            progress.report("Reading the input on a worker")
            staged = pool.submit(partial(_stage, paths, reading, settings, folder)).result()
            mapper = partial(through, pool, lead=_LEAD)
            if reading.by is not None:
                found = Search(staged.summary, settings, shelf.share).over(staged.groups, mapper)
            else:
                found = find_in_periods(lambda: staged.periods, staged.summary.posts, settings, mapper, shelf)
    except BaseException as error:
        with suppress(OSError):  # Windows refuses while a file in it is open
            folder.rename(folder.with_name("dropped"))  # so that a busy worker can add no more
        scratch.cleanup()
        if isinstance(error, OSError) and error.strerror:
            raise BurstlineError(
                f"A worker cannot use {error.filename or folder}: {error.strerror}. "
                "Set TMPDIR to a folder that has space, and that every worker sees at the same path."
            ) from None
        raise
    return found, _StagedStream(staged, scratch)


def _paths(source: Source) -> list[str]:
    """In full, since a worker has another current folder."""
    items = source if isinstance(source, list | tuple) else [source]
    paths = [os.fspath(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) < len(items) or "-" in paths:
        raise BurstlineError("Workers can read only files. Save the posts where they all see them.")
    return [str(expanded(path).absolute()) for path in paths]


def _stage(paths: list[str], reading: ReadOptions, settings: Settings, folder: Path) -> _Staged:
    folder.stat()  # fail before a long read
    shelf = Shelf(folder)
    stream = open_stream(paths, replace(reading, columns=False if reading.columns is False else None))
    if reading.by is None:
        periods = list(cut_periods(stream.batches, settings, shelf))
        return _Staged(
            stream.summary, [batch for period in periods for batch in period], periods, [], stream.again
        )
    batches: Period = [shelf.keep(posts) for posts in stream.batches(_BATCH)]
    return _Staged(stream.summary, batches, [], divide(stream, reading.by, shelf.keep), stream.again)


class _StagedStream(Stream):
    """Loads only what an output asks for. Its folder goes when it does."""

    def __init__(self, staged: _Staged, scratch: TemporaryDirectory[str]):
        super().__init__(Group(None, staged.summary.posts, staged.batches), staged.summary, staged.again)
        self._files, self._scratch = cast(list[PostsFile], staged.batches), scratch

    def columns(self, *names: str) -> Iterator[pl.DataFrame]:
        return (file.scan().select(names).collect() for file in self._files)

    def select(self, ids: pl.Series) -> Posts:
        chosen = pl.col("id").is_in(ids.cast(pl.String).implode())
        scans = (file.scan().filter(chosen).select(SCHEMA.names()) for file in self._files)
        return pl.concat([SCHEMA.to_frame().lazy(), *scans]).collect()
