"""Carried columns from Python's values, as JSON and pandas hold them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import polars as pl

from burstline.sources.table import whole_characters

_MOST_FIELDS = 100  # an object with more is a map whose keys are data, and stays in one column


def fields_of(
    records: list[dict[str, Any]], used: Collection[str], levels: int, above: str = ""
) -> Iterator[tuple[str, list[Any]]]:
    """The values under each dotted name, down to so many levels. With none, objects are left out."""
    for key in dict.fromkeys(chain.from_iterable(records)):
        if (name := above + key) in used:
            continue
        values = [record.get(key) for record in records]
        if dict in set(map(type, values)):
            inner = [value if type(value) is dict else {} for value in values]
            if not above and not levels:
                continue
            if levels and len(set().union(*inner)) <= _MOST_FIELDS:
                yield from fields_of(inner, used, levels - 1, f"{name}.")
                values = [None if type(value) is dict else value for value in values]
                if values.count(None) == len(values):
                    continue
        yield name, values


def series_of(values: list[Any]) -> pl.Series:
    """Values of one type, or lists of them, keep it. Any others become text."""
    if any(issubclass(kind, np.ndarray | np.generic) for kind in set(map(type, values))):
        values = [value.tolist() if isinstance(value, np.ndarray | np.generic) else value for value in values]
    are_lists = _kinds(values) == {list}
    items = list(chain.from_iterable(filter(None, values))) if are_lists else values
    kinds = _kinds(items)
    mixed = kinds == {int, float} and all(float(str(item)) == item for item in items if type(item) is int)
    if mixed or (len(kinds) <= 1 and kinds.isdisjoint((dict, list, tuple))):
        with suppress(TypeError, ValueError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
            flat = pl.Series(items, dtype=pl.Float64 if mixed else None)
            if flat.dtype != pl.Object:
                return pl.Series(values, dtype=pl.List(flat.dtype)) if are_lists else flat
    return texts_of(values)


def texts_of(values: list[Any]) -> pl.Series:
    with suppress(TypeError, OverflowError, UnicodeError, pl.exceptions.PolarsError):
        if isinstance(next((value for value in values if value is not None), ""), str):
            return pl.Series(values, dtype=pl.String)
        if _kinds(values) == {int}:
            return pl.Series(values, dtype=pl.Int64).cast(pl.String)
    return pl.Series(list(map(_text, values)), dtype=pl.String)


def _kinds(values: list[Any]) -> set[type]:
    return set(map(type, values)) - {NoneType}


def _text(value: object) -> str | None:
    with suppress(RecursionError):
        if isinstance(value, dict | list | tuple | bool):
            with suppress(TypeError, UnicodeError):
                return msgspec.json.encode(value, enc_hook=str).decode()
        if value is not None and not (isinstance(value, float | datetime) and value != value):  # NaN, NaT
            return whole_characters(str(value))
    return None
