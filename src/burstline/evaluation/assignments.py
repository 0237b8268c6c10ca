"""Reading a file that gives each post's story."""

from pathlib import Path

import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.formats.files import read_file
from burstline.sources.table import quoted

# The readers of posts insist on a time and a text, so our two required columns take those roles.
_COLUMNS = {"time": ["id"], "text": ["story"], "novelty": ["novelty"]}


def read_assignments(path: Path) -> pl.DataFrame | None:
    """The columns id, story and perhaps novelty, or None if the file is of another kind."""
    try:
        table = read_file(path, _COLUMNS)
    except BurstlineError:
        return None  # the reader of events says what is wrong with it
    if any(map(len, table.skipped.values())):
        raise BurstlineError(f"{path} has {table.unit}s that cannot be read. Write it again.")
    rows = table.rows.drop("place").rename({"time": "id", "text": "story"})
    try:
        rows = rows.select(pl.all().cast(pl.String).str.strip_chars().replace("", None)).drop_nulls("id")
        if "novelty" in rows.columns:
            novelty = rows.drop_in_place("novelty").str.replace(",", ".").cast(pl.Float64).fill_nan(None)
            rows = rows.with_columns(novelty) if novelty.count() else rows
    except pl.exceptions.PolarsError:
        raise BurstlineError(f"{path} has a novelty that is no number. Write it like 0.75.") from None
    if len(repeated := rows["id"].filter(rows["id"].is_duplicated())):
        raise BurstlineError(f"{path} has the id {quoted(repeated[0])} twice. Give each post one row.")
    return rows
