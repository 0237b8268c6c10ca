"""One type for each carried column, which only the whole input can settle."""

from collections import defaultdict
from contextlib import suppress

import polars as pl

from burstline.sources.carried.names import CARRIED
from burstline.sources.table import MARK

_ISO_8601 = "%Y-%m-%dT%H:%M:%S%.f"
# No leading zero or plus sign, and no more digits than a spreadsheet keeps: those are codes and ids.
_WHOLE = r"^(0|-?[1-9][0-9]{0,14})$"
_DECIMAL = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][+-][0-9]+)?$"
_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"  # where semicolons are usual, 1.200 may be twelve hundred
_EXACT = 2**53  # a float holds every whole number below it


class Kinds:
    """Runs of rows may differ in a column's type. Each type has a column of its own until all are known."""

    def __init__(self) -> None:
        self._places: dict[tuple[str, pl.DataType], str] = {}
        self._needs: dict[str, dict[pl.DataType, None]] = defaultdict(dict)
        self._long: set[str] = set()

    def add(self, rows: pl.DataFrame, separator: str | None = None) -> pl.DataFrame:
        """Rows that can be joined to any others. With a CSV file's separator, text may stand for numbers."""
        renamed = {}
        for values in rows.select(CARRIED):
            name, kind = values.name, values.dtype
            renamed[name] = self._places.setdefault((name, kind), f"{MARK}{len(self._places)}")
            if values.count():
                self._needs[name][_written_kind(values, separator) if separator else kind] = None
            if kind.is_integer() and (values.cast(pl.Float64).abs() >= _EXACT).any():
                self._long.add(name)
        return rows.rename(renamed) if renamed else rows

    def settle(self, rows: pl.DataFrame) -> pl.DataFrame:
        """With every carried column, last and in its final type."""
        if not self._places:
            return rows
        columns: dict[str, pl.Series] = {}
        for (name, kind), place in self._places.items():
            if name not in columns:
                final = self._common(name) if self._needs[name] else kind
                columns[name] = pl.Series(name, dtype=final).clear(len(rows))
            if place in rows and rows[place].count():
                values = _converted(rows[place], columns[name].dtype).alias(name)
                columns[name] = values.fill_null(columns[name]) if columns[name].count() else values
        return rows.drop(CARRIED).hstack(list(columns.values()))

    def _common(self, name: str) -> pl.DataType:
        kinds = list(self._needs[name])
        floats, integers = sum(kind.is_float() for kind in kinds), sum(kind.is_integer() for kind in kinds)
        numbers = floats + integers == len(kinds) and not (floats and name in self._long)
        if numbers or len({kind.base_type() for kind in kinds}) == 1:
            with suppress(pl.exceptions.PolarsError):
                empty = (pl.DataFrame(schema={"value": kind}) for kind in kinds)
                return pl.concat(empty, how="vertical_relaxed").dtypes[0]
        return pl.String()


def plain(value: pl.Expr, kind: object) -> pl.Expr:
    """In the types that JSON has: times and durations as ISO 8601, and bytes as hexadecimal."""
    if isinstance(kind, pl.Struct):
        parts = (plain(value.struct[part.name], part.dtype).alias(part.name) for part in kind.fields)
        return pl.when(value.is_not_null()).then(pl.struct(*parts))
    if isinstance(kind, pl.List | pl.Array):
        return value.cast(pl.List(kind.inner)).list.eval(plain(pl.element(), kind.inner))
    if isinstance(kind, pl.Datetime):
        return value.dt.to_string(_ISO_8601 + ("%:z" if kind.time_zone else ""))
    if isinstance(kind, pl.Duration | pl.Time):
        return value.dt.to_string("iso")
    if isinstance(kind, pl.Categorical | pl.Enum):
        return value.cast(pl.String)
    return value.bin.encode("hex") if kind == pl.Binary else value


def as_json(value: pl.Expr) -> pl.Expr:
    """A list or record of `plain` values as text."""
    wrapped = pl.struct(value.alias("v")).struct.json_encode()
    return pl.when(value.is_not_null()).then(wrapped.str.strip_prefix('{"v":').str.strip_suffix("}"))


def _converted(values: pl.Series, kind: pl.DataType) -> pl.Series:
    if values.dtype == kind:
        return values
    if kind == pl.String:
        value = plain(pl.first(), values.dtype)
        text = as_json(value) if values.dtype.is_nested() else value.cast(kind)
        return values.to_frame().select(text).to_series()
    return values.str.to_lowercase() == "true" if kind == pl.Boolean else values.cast(kind)


def _written_kind(texts: pl.Series, separator: str) -> pl.DataType:
    """The type that holds all that these texts say."""
    if texts.str.contains(_WHOLE).all():
        return pl.Int64()
    if separator == ";" and texts.str.contains(_THOUSANDS).any():
        return pl.String()
    if texts.str.contains(_DECIMAL).all():
        back = texts.cast(pl.Float64).cast(pl.String)
        differs = texts != back
        if (_digits(texts.filter(differs)) == _digits(back.filter(differs))).all():
            return pl.Float64()
    return pl.Boolean() if texts.str.contains("^(?i:true|false)$").all() else pl.String()


def _digits(numbers: pl.Series) -> pl.Series:
    return numbers.str.replace_all(r"[eE].*|[-.]", "").str.strip_chars("0")
