"""Tables as JSON Lines, CSV or Parquet files, and events also as GeoJSON."""

from collections.abc import Callable, Iterator
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from burstline.events import Development, Event
from burstline.output import geojson, tables
from burstline.sources.carried.kinds import as_json, plain
from burstline.system.atomic import replacing

# What a spreadsheet would run as a formula. A plain negative number, as in some ids, is harmless.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NEGATIVE = r"^-\d+$"
_DEVELOPMENT_FIELDS = [field.name for field in fields(Development) if field.name != "post_ids"]


def write(table: pl.DataFrame, path: str | PathLike[str]) -> None:
    """Write a table in the format of the path's extension, which `check_paths` has accepted."""
    with replacing(Path(path)) as file:
        _WRITERS[Path(path).suffix.lower()](table, file)


def write_events(events: list[Event], timezone: str, path: str | PathLike[str]) -> None:
    if geojson.is_geojson(path):
        with replacing(Path(path)) as file:
            geojson.write(events, file)
        return
    table = tables.event_table(events, timezone)
    if Path(path).suffix.lower() == ".csv":
        figures = pl.when(pl.col("figures").list.len() > 0).then("figures")
        table = table.with_columns(figures).hstack(tables.claimed_table(events))
    write(table, path)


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
    _each(table, plain).write_ndjson(file)


def write_csv(table: pl.DataFrame, file: BinaryIO, header: bool = True) -> None:
    if "post_ids" in table:  # so these are events, whose ids would overflow a cell
        parts = pl.col("developments").list.eval(pl.struct(pl.element().struct.field(_DEVELOPMENT_FIELDS)))
        table = table.drop("post_ids").with_columns(pl.when(parts.list.len() > 0).then(parts))
    table = _each(_each(table.unnest(pl.selectors.struct(), separator="_"), plain), _cell)
    if header:  # a carried column's name is a stranger's text too
        names = pl.DataFrame([table.columns], orient="row")
        _each(names, _cell).write_csv(file, include_header=False)
    table.write_csv(file, include_header=False)


def _cell(value: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if isinstance(kind, pl.List) and not kind.inner.is_nested():
        value = value.list.eval(pl.element().cast(pl.String).fill_null("")).list.join(" | ")
    elif kind.is_nested():
        value = as_json(value)
    elif kind != pl.String:
        return value
    is_formula = value.str.contains(_FORMULA) & ~value.str.contains(_NEGATIVE)
    return pl.when(is_formula).then("'" + value).otherwise(value)


def _write_parquet(table: pl.DataFrame, file: BinaryIO) -> None:
    # Left alone, row groups follow the frame's chunks, and those follow the number of threads.
    table.rechunk().write_parquet(file, row_group_size=1 << 18)


_WRITERS: dict[str, Callable[[pl.DataFrame, BinaryIO], None]] = {
    ".jsonl": _write_jsonl,
    ".csv": write_csv,
    ".parquet": _write_parquet,
}
FORMATS = tuple(_WRITERS)


def _each(table: pl.DataFrame, change: Callable[[pl.Expr, pl.DataType], pl.Expr]) -> pl.DataFrame:
    """Columns go by their place, since polars takes a name such as "*" for a pattern."""
    columns = enumerate(table.schema.items())
    return table.select(change(pl.nth(place), kind).alias(name) for place, (name, kind) in columns)
