"""Excel and OpenDocument workbooks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.formats.columns import names_posts, plan_for
from burstline.sources.formats.headers import HEADER_WITHIN, as_typed, find_header, named_header
from burstline.sources.table import NoPostsError, Table, Wanted, quoted

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_SWAPPED = (
    "{}: some dates are text, and those that are date cells all have a day up to 12. A spreadsheet "
    "has probably swapped their day and month. Import the original again, with the dates as text."
)


def read_workbook(name: str, data: bytes, wanted: Wanted) -> Iterator[Table]:
    """Every sheet that has a time and a text column."""
    with _opened(name, data) as book:
        sheets = {title: _cells(book, title, 0, "string").fill_null("") for title in book.sheet_names}
    sheets = {title: cells for title, cells in sheets.items() if len(cells)}
    if not sheets:
        raise NoPostsError(f"{name} is empty. Give a file that holds posts.")
    tops = {title: list(map(list, cells.head(HEADER_WITHIN).iter_rows())) for title, cells in sheets.items()}
    headers = {title: named_header(rows, wanted) or find_header(rows) for title, rows in tops.items()}
    titles = [title for title, (_, names) in headers.items() if names_posts(names, wanted)]
    for title in titles or [max(sheets, key=lambda title: len(sheets[title]))]:
        above, names = headers[title]
        # A time of day comes with the date of day zero.
        body = sheets[title][above:].select(pl.all().str.replace(r"^1899-12-3[01] ", "").replace("", None))
        columns = dict(zip(names, body, strict=False))
        plan = plan_for(name, names, wanted, columns.__getitem__)
        frame = pl.DataFrame({column: columns[column] for column in plan.columns})
        label = name if len(titles) < 2 else f"{name}, sheet {quoted(title)}"
        table = plan.table(label, frame, pl.int_range(above + 1, above + 1 + len(body), eager=True))
        table.rows = as_typed(table.rows)
        if plan.carried:
            with _opened(name, data) as book:
                typed = _cells(book, title, above, None)
            table.rows = table.rows.with_columns(
                _whole(typed[:, names.index(theirs)]).alias(ours) for ours, theirs in plan.carried.items()
            )
        dates = table.rows["day" if "day" in table.rows else "time"]
        days = dates.str.extract(r"^\d{4}-\d\d-(\d\d)").drop_nulls()
        if len(days) and (days <= "12").all() and dates.str.contains(r"^\d\d?[-/.]\d\d?[-/.]\d").any():
            table.notes.append(_SWAPPED.format(label))
        yield table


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
