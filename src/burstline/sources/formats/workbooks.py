"""Excel and OpenDocument workbooks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import DAY, SECOND
from burstline.sources.carried.names import distinct
from burstline.sources.formats.columns import HEADER_WITHIN, is_header, plan_for
from burstline.sources.table import NoPostsError, Table, Wanted, quoted

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_UNIX_DAY = 25_569  # 1970-01-01, as spreadsheets count days


def read_workbook(name: str, data: bytes, wanted: Wanted) -> Iterator[Table]:
    """Every sheet that has a time and a text column."""
    from burstline.sources.formats.delimited import as_typed

    with _opened(name, data) as book:
        sheets = {title: _cells(book, title, 0, "string").fill_null("") for title in book.sheet_names}
    sheets = {title: cells for title, cells in sheets.items() if len(cells)}
    if not sheets:
        raise NoPostsError(f"{name} is empty. Give a file that holds posts.")
    headers = {
        title: row for title, cells in sheets.items() if (row := _header_row(cells, wanted)) is not None
    }
    # Without any header, the first sheet's first row serves to say what is missing.
    for title, row in (headers or {next(iter(sheets)): 0}).items():
        names, body = distinct(sheets[title].row(row)), sheets[title][row + 1 :]
        plan = plan_for(name, names, wanted)
        frame = body.select(
            pl.nth(names.index(column)).replace("", None).alias(column) for column in plan.columns
        )
        rows = as_typed(plan.apply(frame, pl.int_range(row + 2, row + 2 + len(body), eager=True)))
        if plan.carried:
            with _opened(name, data) as book:
                typed = _cells(book, title, row + 1, None)
            rows = rows.with_columns(
                _whole(typed[:, names.index(theirs)]).alias(ours) for ours, theirs in plan.carried.items()
            )
        dates = [_dates(pl.col(ours)) for ours in ("time", "day") if rows.schema.get(ours) == pl.String]
        yield Table(name if len(headers) == 1 else f"{name}, sheet {quoted(title)}", rows.with_columns(dates))


@contextmanager
def _opened(name: str, data: bytes) -> Iterator["ExcelReader"]:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of every empty column
    try:
        yield fastexcel.read_excel(data)
    except fastexcel.FastExcelError:
        raise BurstlineError(
            f"{name} is a zip archive or a damaged workbook. Unpack it, or save it again."
        ) from None


def _cells(book: "ExcelReader", title: str, first: int, kind: Literal["string"] | None) -> pl.DataFrame:
    sheet = book.load_sheet(title, header_row=None, skip_rows=first, dtypes=kind, schema_sample_rows=None)
    return pl.DataFrame(sheet)


def _whole(cells: pl.Series) -> pl.Series:
    """A workbook stores every number as a float."""
    if cells.dtype.is_float() and ((cells % 1 == 0) & (cells.abs() < 10**15)).all():
        return cells.cast(pl.Int64)
    return cells


def _header_row(cells: pl.DataFrame, wanted: Wanted) -> int | None:
    rows = enumerate(cells.head(HEADER_WITHIN).iter_rows())
    return next((number for number, row in rows if is_header(list(row), wanted)), None)


def _dates(cells: pl.Expr) -> pl.Expr:
    """A date that lost its format is a number of days. A time of day comes with the date of day zero."""
    days = cells.str.extract(r"^(\d{5}(?:\.\d+)?)$").cast(pl.Float64, strict=False)
    seconds = ((days - _UNIX_DAY) * (DAY // SECOND)).round().cast(pl.Int64)
    serial = (seconds * SECOND).cast(pl.Datetime("us")).dt.to_string("%F %T")
    return serial.fill_null(cells.str.replace(r"^1899-12-3[01] ", ""))
