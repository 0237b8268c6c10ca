"""Inputs whose columns have types: Parquet files, and polars and pandas frames."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.carried.names import CARRIED, distinct
from burstline.sources.carried.values import series_of, texts_of
from burstline.sources.formats.choice import SAMPLE, Seen
from burstline.sources.formats.columns import Plan, plan_for
from burstline.sources.platforms.found import inside
from burstline.sources.table import Table, Wanted, overrides

FRAME = "the data frame"
RUN = 1 << 18  # rows of a Parquet file that are read together


@runtime_checkable
class PandasFrame(Protocol):
    """A pandas frame, known by its shape so that pandas need not be installed."""

    @property
    def iloc(self) -> Any: ...
    @property
    def columns(self) -> Any: ...
    @property
    def index(self) -> Any: ...
    def copy(self, deep: bool) -> Any: ...


def read_parquet(name: str, source: Path | bytes, wanted: Wanted) -> Iterator[Table]:
    try:
        scan = pl.scan_parquet(source, glob=False)
        columns, plan = _planned(name, scan, wanted, None)
        for start in range(0, max(scan.select(pl.len()).collect().item(), 1), RUN):
            yield _table(name, columns.slice(start, RUN).collect(), plan, start)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise BurstlineError(f"{name} is damaged, cut short or not Parquet. Export it again.") from None


def read_polars(name: str, frame: pl.LazyFrame, wanted: Wanted, seen: Seen | None = None) -> Table:
    columns, plan = _planned(name, frame, wanted, seen)
    table = _table(name, columns.collect(), plan)
    objects = table.rows.select(CARRIED & pl.selectors.object())  # which no file can hold
    table.rows = table.rows.with_columns(series_of(values.to_list()).alias(values.name) for values in objects)
    return table


def read_pandas(frame: PandasFrame, wanted: Wanted, seen: Seen | None = None) -> Table:
    columns = {str(level): frame.index.get_level_values(level) for level in frame.index.names if level}
    columns |= {name: frame.iloc[:, place] for place, name in enumerate(distinct(map(str, frame.columns)))}
    for path in overrides(wanted).values():
        top, _, inner = path.partition(".")
        if path not in columns and top in columns:
            values = columns[top].map(lambda value, inner=inner: inside(value, *inner.split(".")))
            if values.notna().any():
                columns[path] = values
    first = np.arange(min(len(frame.index), SAMPLE))
    plan = plan_for(FRAME, list(columns), wanted, lambda name: _from_pandas(columns[name].take(first)), seen)
    own = pl.DataFrame({name: _from_pandas(columns[name]) for name in plan.post_columns})
    table = _table(FRAME, own, replace(plan, carried={}))
    kept = [_kept_from_pandas(columns[theirs]).alias(ours) for ours, theirs in plan.carried.items()]
    table.rows = table.rows.hstack(kept)
    return table


def _planned(name: str, frame: pl.LazyFrame, wanted: Wanted, seen: Seen | None) -> tuple[pl.LazyFrame, Plan]:
    schema = frame.collect_schema().items()
    leaves = [leaf for at, (column, kind) in enumerate(schema) for leaf in _leaves(column, pl.nth(at), kind)]
    fields = dict(zip(distinct(path for path, _, _ in leaves), leaves, strict=True))
    lists = {path for path, (_, _, kind) in fields.items() if kind.is_nested() and kind != pl.List(pl.String)}
    top = cache(lambda: frame.head(SAMPLE).collect())
    plan = plan_for(name, list(fields), wanted, lambda path: top().select(fields[path][1])[:, 0], seen, lists)
    return frame.select(fields[column][1].alias(column) for column in plan.columns), plan


def _leaves(path: str, value: pl.Expr, kind: Any) -> Iterator[tuple[str, pl.Expr, pl.DataType]]:
    if isinstance(kind, pl.Struct):
        for field in kind.fields:
            yield from _leaves(f"{path}.{field.name}", value.struct.field(field.name), field.dtype)
    else:
        yield path, value, kind


def _table(name: str, frame: pl.DataFrame, plan: Plan, before: int = 0) -> Table:
    return plan.table(name, frame, pl.Series(np.arange(len(frame)) + before + 1))


def _kept_from_pandas(column: Any) -> pl.Series:
    """In its own type."""
    if zone := getattr(column.dtype, "tz", None):
        instants = _from_pandas(column)
        return instants.dt.convert_time_zone(zone.key) if hasattr(zone, "key") else instants
    if column.dtype.kind == "M":
        return _from_pandas(column)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    values = series_of(column.astype(object).to_numpy(na_value=None).tolist())
    return values.cast(pl.Categorical) if column.dtype == "category" and values.dtype == pl.String else values


def _from_pandas(column: Any) -> pl.Series:
    """By way of numpy, since polars' own conversion needs pyarrow."""
    if getattr(column.dtype, "tz", None):
        return _from_pandas(column.array.tz_convert(None)).dt.replace_time_zone("UTC")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy().astype("datetime64[us]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return texts_of(column.astype(object).to_numpy(na_value=None).tolist())
