"""Inputs whose columns have types: Parquet files, and polars and pandas frames."""

from typing import Any, Protocol, runtime_checkable

import numpy as np
import polars as pl

from burstline.sources.table import Table, Wanted, require_columns, whole_characters

FRAME = "the data frame"


@runtime_checkable
class PandasFrame(Protocol):
    """A pandas frame, known by its shape so that pandas need not be installed."""

    @property
    def iloc(self) -> Any: ...
    @property
    def columns(self) -> Any: ...
    @property
    def index(self) -> Any: ...


def read_polars(name: str, frame: pl.LazyFrame, wanted: Wanted) -> Table:
    schema = frame.collect_schema()
    found = require_columns(name, [column for column in schema if not schema[column].is_nested()], wanted)
    rows = frame.select(**{ours: pl.nth(schema.names().index(theirs)) for ours, theirs in found.items()})
    return Table(name, rows.collect().with_row_index("place", 1))


def read_pandas(frame: PandasFrame, wanted: Wanted) -> Table:
    columns = {str(level): frame.index.get_level_values(level) for level in frame.index.names if level}
    columns |= {str(column): frame.iloc[:, place] for place, column in enumerate(frame.columns)}
    found = require_columns(FRAME, list(columns), wanted)
    rows = pl.DataFrame({ours: _from_pandas(columns[theirs]) for ours, theirs in found.items()})
    return Table(FRAME, rows.with_row_index("place", 1))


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
