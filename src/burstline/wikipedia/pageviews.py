"""Any number of page-view files and folders as one series of hours."""

import heapq
import os
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

import polars as pl

from burstline.errors import BurstlineError
from burstline.system import progress
from burstline.system.paths import expanded
from burstline.wikipedia.dump_files import HOUR, DumpFile
from burstline.wikipedia.titles import language_of
from burstline.wikipedia.view_tables import read_view_table
from burstline.wording import counted

Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Hour: TypeAlias = tuple[datetime, pl.DataFrame]
"""An hour's start in UTC, and the `title` and `views` of its articles. Rows of one title are to be added."""

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")


def read_hours(paths: Paths, project: str, notes: list[str]) -> Iterator[Hour]:
    """Each hour once, in order. What the user should know is added to `notes` on the way."""
    language = language_of(project)
    files = {path: DumpFile.named(path) for path in list_files(paths)}
    dumps = [dump for dump in files.values() if dump]
    tables = [path for path, dump in files.items() if not dump]
    last, repeats = None, 0
    for hour, rows in heapq.merge(
        _dump_hours(dumps, language, notes), _table_hours(tables, language, notes), key=lambda hour: hour[0]
    ):
        if last and hour <= last:
            repeats += 1
            continue
        if last and (missing := (hour - last) // HOUR - 1):
            notes.append(
                f"No page views for {counted(missing, 'hour')} from {last + HOUR:%Y-%m-%d %H:%M} UTC: "
                "left out, not counted as zero."
            )
        last = hour
        yield hour, rows
    if repeats:
        notes.append(f"Left out {counted(repeats, 'hour')} that another file had already given.")


def list_files(paths: Paths) -> list[Path]:
    """The files named, and of each folder its Wikimedia files or, if it has none, its tables."""
    found: list[Path] = []
    for name in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = expanded(name)
        if os.path.isdir(path):  # noqa: PTH112 - Path's own test raises where rights are lacking
            inside = sorted(path.rglob("[!.]*"))
            files = [file for file in inside if DumpFile.named(file)]
            files = files or [file for file in inside if file.suffix.lower() in _TABLE_SUFFIXES]
            if not files:
                raise BurstlineError(f"{path} holds no page views. Get some with `burstline wiki pageviews`.")
            found += files
        elif os.path.exists(path):  # noqa: PTH110
            found.append(path)
        else:
            raise BurstlineError(f"There is no file or folder {path}. Check the path.")
    return list({path.resolve(): path for path in found}.values())


def _dump_hours(dumps: list[DumpFile], language: str, notes: list[str]) -> Iterator[Hour]:
    # Of two files for one hour, the newer format comes first: it counts phones and leaves out robots.
    for done, dump in enumerate(sorted(dumps, key=lambda dump: (dump.start, dump.raw, -dump.hours))):
        progress.report(f"Reading {dump.path.name}", done / len(dumps))
        yield from dump.read(language, notes).items()


def _table_hours(paths: list[Path], language: str, notes: list[str]) -> Iterator[Hour]:
    if not paths:
        return
    progress.report("Reading page views")
    tables = [read_view_table(path, language, notes).with_columns(file=at) for at, path in enumerate(paths)]
    rows = pl.concat(tables)
    if len(tables) > 1:  # exports may overlap
        rows = rows.filter(pl.col("file") == pl.col("file").min().over("hour", "title"))
    for (hour,), part in rows.sort("hour").group_by("hour", maintain_order=True):
        yield hour, part.select("title", "views")
