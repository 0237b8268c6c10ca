"""Polars frames as pandas frames. Polars' own conversion needs pyarrow, which pandas does not bring."""

from typing import Any

import polars as pl

from burstline.errors import BurstlineError

_NULLABLE = (pl.Int8, pl.Int16, pl.Int32, pl.Int64, pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64, pl.Boolean)


def to_pandas(frame: pl.DataFrame) -> Any:
    """Any of Burstline's tables as a pandas frame. Lists and records become Python lists and dicts."""
    if not isinstance(frame, pl.DataFrame):
        raise BurstlineError("to_pandas takes a polars frame. Give it one such as result.timeline().")
    try:
        import pandas
    except ImportError:
        raise BurstlineError("pandas is not installed. Run pip install pandas.") from None

    def converted(values: pl.Series) -> Any:
        kind = values.dtype
        if isinstance(kind, pl.Datetime) and kind.time_zone:
            return pandas.Series(values.to_numpy()).dt.tz_localize("UTC").dt.tz_convert(kind.time_zone)
        if kind in _NULLABLE and values.has_nulls():  # as floats, long ids would be rounded
            whole = pandas.Series(values.fill_null(strategy="zero").to_numpy()).convert_dtypes()
            return whole.mask(values.is_null().to_numpy())
        if kind in (*_NULLABLE, pl.Float32, pl.Float64, pl.Datetime, pl.Duration):
            return pandas.Series(values.to_numpy())
        if kind in (pl.Categorical, pl.Enum):
            return pandas.Series(values.to_list(), dtype="category")
        return pandas.Series(values.to_list(), dtype=None if kind == pl.String else object)

    return pandas.DataFrame({values.name: converted(values) for values in frame})
