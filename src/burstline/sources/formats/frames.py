"""Inputs whose columns have types: Parquet files, and polars and pandas frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.formats.columns import Plan, plan_for
from burstline.sources.platforms.found import inside
from burstline.sources.table import Table, Wanted, overrides, whole_characters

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


def read_parquet(name: str, source: Path | bytes, wanted: Wanted) -> Iterator[Table]:
    try:
        scan = pl.scan_parquet(source, glob=False)
        columns, plan = _planned(name, scan, wanted)
        for start in range(0, max(scan.select(pl.len()).collect().item(), 1), RUN):
            yield _table(name, columns.slice(start, RUN).collect(), plan, start)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise BurstlineError(f"{name} is damaged, cut short or not Parquet. Export it again.") from None


def read_polars(name: str, frame: pl.LazyFrame, wanted: Wanted) -> Table:
    columns, plan = _planned(name, frame, wanted)
    return _table(name, columns.collect(), plan)


def read_pandas(frame: PandasFrame, wanted: Wanted) -> Table:
    columns = {str(level): frame.index.get_level_values(level) for level in frame.index.names if level}
    columns |= {str(column): frame.iloc[:, place] for place, column in enumerate(frame.columns)}
    for path in overrides(wanted).values():
        top, _, inner = path.partition(".")
        if path not in columns and top in columns:
            values = columns[top].map(lambda value, inner=inner: inside(value, *inner.split(".")))
            if values.notna().any():
                columns[path] = values
    plan = plan_for(FRAME, list(columns), wanted)
    return _table(FRAME, pl.DataFrame({name: _from_pandas(columns[name]) for name in plan.columns}), plan)


def _planned(name: str, frame: pl.LazyFrame, wanted: Wanted) -> tuple[pl.LazyFrame, Plan]:
    fields: dict[str, pl.Expr] = {}
    for place, (column, kind) in enumerate(frame.collect_schema().items()):
        fields.update(_leaves(column, pl.nth(place), kind))
    plan = plan_for(name, list(fields), wanted)
    return frame.select(fields[column].alias(column) for column in plan.columns), plan


def _leaves(path: str, value: pl.Expr, kind: object) -> Iterator[tuple[str, pl.Expr]]:
    if isinstance(kind, pl.Struct):
        for field in kind.fields:
            yield from _leaves(f"{path}.{field.name}", value.struct.field(field.name), field.dtype)
    elif not isinstance(kind, pl.List | pl.Array) or kind == pl.List(pl.String):
        yield path, value


def _table(name: str, frame: pl.DataFrame, plan: Plan, before: int = 0) -> Table:
    return Table(name, plan.apply(frame, pl.Series(np.arange(len(frame)) + before + 1)))


def _from_pandas(column: Any) -> pl.Series:
    """By way of numpy, since polars' own conversion needs pyarrow."""
    if getattr(column.dtype, "tz", None):
        return _from_pandas(column.array.tz_convert(None)).dt.replace_time_zone("UTC")
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy().astype("datetime64[us]"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    try:
        texts = column.astype("string").to_numpy(dtype=object, na_value=None)
        return pl.Series(texts.tolist(), dtype=pl.String)
    except UnicodeEncodeError:
        values = column.to_numpy(dtype=object, na_value="")
        return pl.Series([whole_characters(str(value)) for value in values])
