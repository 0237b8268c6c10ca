"""Tables as JSON Lines, CSV or Parquet files."""

from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from burstline.system.atomic import replacing

_ISO_8601 = "%Y-%m-%dT%H:%M:%S%.f%:z"
# What a spreadsheet would run as a formula. A plain negative number, as in some ids, is harmless.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NEGATIVE = r"^-\d+$"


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
    items = pl.selectors.list().list.eval(pl.element().cast(pl.String).fill_null(""))
    table = table.with_columns(items.list.join(" | "))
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
FORMATS = tuple(_WRITERS)


def _with_iso_times(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(_iso_times(pl.col(name), kind).alias(name) for name, kind in table.schema.items())


def _iso_times(value: pl.Expr, kind: object) -> pl.Expr:
    if isinstance(kind, pl.Struct):
        parts = (_iso_times(value.struct[part.name], part.dtype).alias(part.name) for part in kind.fields)
        return pl.when(value.is_not_null()).then(pl.struct(*parts))
    return value.dt.to_string(_ISO_8601) if isinstance(kind, pl.Datetime) else value
