"""Opening a file and choosing its reader."""

import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import cast

import polars as pl

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.formats.blocks import checked, text_blocks, unpacked
from burstline.sources.formats.delimited import read_delimited
from burstline.sources.formats.frames import read_parquet
from burstline.sources.formats.json_files import looks_like_json, read_json
from burstline.sources.formats.workbooks import read_workbook
from burstline.sources.table import NoPostsError, Table, Wanted

STANDARD_INPUT = "standard input"
_TAR = b"ustar\0", b"ustar "


def read_tables(path: Path | None, wanted: Wanted, options: ReadOptions, notes: list[str]) -> Iterator[Table]:
    """A file, or else standard input, a run of rows at a time."""
    name = str(path or STANDARD_INPUT)
    try:
        with path.open("rb") if path else nullcontext(cast(io.BufferedReader, sys.stdin.buffer)) as file:
            start = file.peek()
            is_parquet = start.startswith(b"PAR1") or (start and name.endswith(".parquet"))
            if path and is_parquet and path.is_file():
                yield from read_parquet(name, path.absolute(), wanted)
            else:
                yield from _read_content(name, unpacked(name, file, options, notes), wanted, options, notes)
    except FileNotFoundError:
        raise BurstlineError(f"There is no file {name}. Check the path.") from None
    except IsADirectoryError:
        raise BurstlineError(f"{name} is a folder. Name a file in it.") from None
    except OSError as error:
        raise BurstlineError(f"Cannot read {name}: {error.strerror}. Check the path and rights.") from None


def read_file(path: Path, wanted: Wanted) -> Table:
    """The whole of a file that holds something other than posts."""
    notes: list[str] = []
    tables = list(read_tables(path, wanted, ReadOptions(strict=True), notes))
    if not tables:
        raise NoPostsError(f"{path} has no rows. Give a file that has some.")
    rows = pl.concat([table.rows for table in tables], how="diagonal_relaxed")
    whole = Table(str(path), rows, tables[0].unit, notes=notes)
    for table in tables:
        for reason, places in table.skipped.items():
            whole.skipped[reason] = pl.Series([*whole.skipped.get(reason, []), *places])
    return whole


def _read_content(
    name: str, chunks: Iterator[bytes], wanted: Wanted, options: ReadOptions, notes: list[str]
) -> Iterator[Table]:
    start, chunks = _peek(chunks)
    if start.startswith(b"PAR1"):
        return read_parquet(name, b"".join(chunks), wanted)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(name, b"".join(chunks), wanted)
    if start.startswith((b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!\x1a")) or start.startswith(_TAR, 257):
        raise BurstlineError(f"{name} is an archive other than gzip, bz2 or zstd. Unpack it first.")
    if start:
        start, chunks = _peek(text_blocks(name, chunks, options.encoding, notes))
    if not start.strip():
        raise NoPostsError(f"{name} is {'cut short' if notes else 'empty'}. Give a file that holds posts.")
    if looks_like_json(start):
        return read_json(name, checked(name, chunks), wanted)
    return read_delimited(name, chunks, wanted)


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    first = next(chunks, b"")
    return first[: 1 << 20], chain(iter([first]), chunks)
