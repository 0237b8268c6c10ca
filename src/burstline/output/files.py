"""Tables as JSON Lines, CSV or Parquet files."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from burstline.atomic import destination, explaining, replacing
from burstline.errors import BurstlineError

_REPORT = ".html"
_ISO_8601 = "%Y-%m-%dT%H:%M:%S%.f%:z"
# What a spreadsheet would run as a formula. A plain negative number, as in some ids, is harmless.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NEGATIVE = r"^-\d+$"


def is_report(path: str | PathLike[str]) -> bool:
    return Path(path).suffix.lower() == _REPORT


def check_paths(
    outputs: Iterable[str | PathLike[str]], inputs: Iterable[str], reports: Iterable[str | PathLike[str]] = ()
) -> None:
    """Refuse outputs that cannot be written or would destroy something, before any work is spent on them.

    Those that are also in `reports` may be a report instead of a table.
    """
    pages = set(map(Path, reports))
    sources = [Path(os.path.expanduser(name)) for name in inputs]  # noqa: PTH111 (Path's raises on "~a.csv")
    sources += [Path(match) for source in sources for match in glob.glob(str(source), recursive=True)]  # noqa: PTH207
    seen: set[Path] = set()
    for path in map(Path, outputs):
        formats = [*_WRITERS, _REPORT] if path in pages else list(_WRITERS)
        if path.suffix.lower() not in formats:
            cause = f"{path} cannot be a report" if is_report(path) else f"Cannot tell the format of {path}"
            raise BurstlineError(f"{cause}. End its name in {', '.join(formats)}.")
        with explaining(path):
            target = destination(path)
            if not target.parent.is_dir():
                raise BurstlineError(f"There is no folder {path.parent} for {path.name}. Create it first.")
            if target.exists() and not target.is_file():
                raise BurstlineError(f"{path} is not an ordinary file. Choose another name for the output.")
            if target.exists() and any(source.exists() and source.samefile(target) for source in sources):
                raise BurstlineError(f"{path} is also an input. Choose another name for the output.")
            if target.exists() and any(source.resolve() in target.parents for source in sources):
                raise BurstlineError(f"{path} is in a folder of inputs. Write the output somewhere else.")
            if not all(os.access(place, os.W_OK) for place in (target.parent, target) if place.exists()):
                raise BurstlineError(f"Cannot write {path}: permission denied. Choose another place.")
        if target in seen:
            raise BurstlineError(f"{path} is given twice as an output. Give each output its own name.")
        seen.add(target)


def write(table: pl.DataFrame, path: str | PathLike[str]) -> None:
    """Write a table in the format of the path's extension, which `check_paths` has accepted."""
    with replacing(Path(path)) as file:
        _WRITERS[Path(path).suffix.lower()](table, file)


def write_batches(batches: Iterator[pl.DataFrame], schema: pl.Schema, path: str) -> None:
    """Like `write`, for a table that need not fit in memory."""
    suffix = Path(path).suffix.lower()
    with replacing(Path(path)) as file:
        if suffix == ".parquet":
            register_io_source(lambda *_: batches, schema=schema).sink_parquet(file)
            return
        _WRITERS[suffix](schema.to_frame(), file)
        for batch in batches:
            if suffix == ".csv":
                write_csv(batch, file, header=False)
            else:
                _write_jsonl(batch, file)


def _write_jsonl(table: pl.DataFrame, file: BinaryIO) -> None:
    _with_iso_times(table).write_ndjson(file)


def write_csv(table: pl.DataFrame, file: BinaryIO, header: bool = True) -> None:
    table = table.drop("post_ids", strict=False)  # they would overflow a cell
    table = _with_iso_times(table.unnest(pl.selectors.struct(), separator="_"))
    table = table.select(_cell(pl.col(name), kind).alias(name) for name, kind in table.schema.items())
    text = pl.col(pl.String)
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_NEGATIVE)
    table.with_columns(pl.when(is_formula).then("'" + text).otherwise(text).name.keep()).write_csv(
        file, include_header=header
    )


def _write_parquet(table: pl.DataFrame, file: BinaryIO) -> None:
    # Left alone, row groups follow the frame's chunks, and those follow the number of threads.
    table.rechunk().write_parquet(file, row_group_size=1 << 18)


_WRITERS: dict[str, Callable[[pl.DataFrame, BinaryIO], None]] = {
    ".jsonl": _write_jsonl,
    ".csv": write_csv,
    ".parquet": _write_parquet,
}


def _with_iso_times(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(_iso_times(pl.col(name), kind).alias(name) for name, kind in table.schema.items())


def _iso_times(value: pl.Expr, kind: object) -> pl.Expr:
    if isinstance(kind, pl.Struct):
        parts = (_iso_times(value.struct[part.name], part.dtype).alias(part.name) for part in kind.fields)
        return pl.when(value.is_not_null()).then(pl.struct(*parts))
    return value.dt.to_string(_ISO_8601) if isinstance(kind, pl.Datetime) else value


def _cell(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    """A value that fits in one CSV cell: records become JSON, and lists are joined."""
    if isinstance(kind, pl.Struct):
        return pl.when(value.is_not_null()).then(value.struct.json_encode())
    if isinstance(kind, pl.List) and isinstance(kind.inner, pl.DataType):
        return value.list.eval(_cell(pl.element(), kind.inner).cast(pl.String).fill_null("")).list.join(" | ")
    return value
