"""Page views as a CSV or Parquet table with the columns `hour_end`, `title` and `views`."""

from pathlib import Path

import polars as pl

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.cleaning.times import read_times
from burstline.sources.formats.files import read_file
from burstline.sources.table import Wanted, quoted
from burstline.wikipedia.titles import articles

# The readers of posts know a row by its time and its text.
_COLUMNS: Wanted = {"time": ["hour_end"], "text": ["title"], "views": ["views"]}
_CURE = "Give a UTF-8 table with the columns hour_end (like 2024-03-01T15:00:00Z), title and views."
_GROUPED = r"^\d{1,3}(?:[,.'’\s]\d{3})+$"  # 12,345


def read_view_table(path: Path, language: str, notes: list[str]) -> pl.DataFrame:
    """The `hour` (its start), `title` and `views` of articles. A lost row would read as no views: none is."""
    try:
        table = read_file(path, _COLUMNS)
        times, zoneless = read_times(table.rows["time"], ReadOptions(), table.name)
    except BurstlineError as error:  # its cure is for a file of posts
        raise BurstlineError(f"{str(error).rpartition('. ')[0]}. {_CURE}") from None
    if "views" not in table.rows.columns:
        raise BurstlineError(f"{path} has no views column. {_CURE}")
    for reason, places in table.skipped.items():
        if len(places):
            raise BurstlineError(
                f"{path} has {reason} on {table.unit} {places[0]}. Mend it, or export it again."
            )

    written = table.rows.select("place", pl.exclude("place").cast(pl.String).fill_null(""))
    digits = pl.col("views").str.replace_all(r"\D", "")
    views = pl.when(pl.col("views").str.contains(_GROUPED)).then(digits).otherwise("views")
    rows = written.with_columns(
        end=times.dt.truncate("1m"), count=views.str.replace(r"[.,]0+$", "").cast(pl.UInt32, strict=False)
    ).remove(time="", text="", views="")
    for column, what, sound in (
        ("time", "the end of an hour", pl.col("end").dt.minute() == 0),
        ("views", "a number of views", pl.col("count").is_not_null()),
    ):
        if len(bad := rows.remove(sound)):
            where = f"{path}, {table.unit} {bad['place'][0]}"
            raise BurstlineError(f"{where}: {quoted(bad[column][0])} is not {what}. Mend or remove the row.")

    rows = rows.select(hour=pl.col("end") - pl.duration(hours=1), title="text", views="count")
    rows = articles(rows.filter(pl.col("views") > 0), language)
    if rows.is_empty():
        raise BurstlineError(f"{path} holds no views of articles. {_CURE}")
    notes += table.notes + [f"{path}: times without a zone were taken as UTC."] * zoneless
    return rows
