"""What CSV files and workbooks share: a header to be found, and cells that people typed."""

import re
from collections.abc import Sequence
from statistics import median_high

import polars as pl

from burstline.sources.carried.names import distinct
from burstline.sources.platforms import adapt_table
from burstline.sources.table import Wanted, match_columns

HEADER_WITHIN = 50  # lines or rows
_DATED = re.compile(r"(?=.{5,60}$)(.*(\d[-/.年] ?\d\d?[-/.月] ?\d|\d:\d\d)|1\d{9}(\d{3})?(\.\d+)?$)")


def is_dated(row: list[str]) -> bool:
    return any(map(_DATED.match, row))


def named_header(rows: Sequence[list[str]], wanted: Wanted) -> tuple[int, list[str]] | None:
    """The number of rows above the posts and the columns' names, if a row has the usual names."""
    for above, row in enumerate(rows, 1):
        if len(row) > 1 and ({"time", "text"} <= match_columns(row, wanted).keys() or adapt_table(row)):
            return above, distinct(row)
    return None


def find_header(rows: Sequence[list[str]]) -> tuple[int, list[str]]:
    """The same, by content: the fullest row before those with a time. Without one, columns go by number."""
    widths = [max((at for at, cell in enumerate(row, 1) if cell), default=0) for row in rows]
    dated = [at for at, row in enumerate(rows) if is_dated(row)]
    usual = median_high([widths[at] for at in dated] or widths)
    first = next((at for at in dated if widths[at] >= usual), len(rows))
    least = max(usual - 1, min(usual, 2))
    if heads := [at for at in range(first) if at not in dated and widths[at] >= least]:
        head = max(heads, key=lambda at: min(usual, sum(map(bool, rows[at]))))
        return head + 1, distinct(rows[head])
    return 0, [str(number + 1) for number in range(len(rows[first % len(rows)]))]


def as_typed(rows: pl.DataFrame) -> pl.DataFrame:
    """People leave spaces round values. A text stays as it is, and may be empty: the post was a picture."""
    values = pl.selectors.string() - pl.selectors.by_name("text")
    return rows.with_columns(values.str.strip_chars(), pl.col("text").fill_null(""))
