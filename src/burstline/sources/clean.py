"""From the values that a reader found to the columns of a post, with an account of what was skipped."""

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources.table import Table, counted, quoted
from burstline.sources.times import read_times

_ROUNDED = r"^\d[.,]\d+[eE]\+?\d\d$|^\d[eE]\+\d\d$"  # 1.28E+18
_PLACES_SHOWN = 5


def clean(table: Table, options: ReadOptions) -> tuple[pl.DataFrame, list[str]]:
    """The table's posts (with their labels, if those were read) and notes for the user. Ids may be null."""
    rows, notes = table.rows, list(table.notes)
    names = [*SCHEMA, "label"] if "label" in rows.columns else list(SCHEMA)
    absent = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
    try:
        columns = {
            name: _as_text(rows.get_column(name, default=absent))
            for name in names
            if name not in ("time", "links")
        }
        written = _written_times(rows)
        columns["links"] = rows.get_column("links", default=absent.cast(SCHEMA["links"]))
        columns["time"], zoneless = read_times(written, options, table.name)
    except (pl.exceptions.InvalidOperationError, pl.exceptions.ComputeError):
        raise BurstlineError(
            f"{table.name} has a column that holds neither text, numbers nor times. Convert it to text."
        ) from None
    for name in columns.keys() - {"time", "text", "links"}:
        if (empty := columns[name] == "").any():
            columns[name] = columns[name].set(empty, None)
    if rounded := _mend_ids(columns):
        notes.append(f"{table.name}: {counted(rounded, 'id')} rounded like 1.28E+18, so made anew.")
    posts = pl.DataFrame({name: columns[name] for name in names})

    skipped = dict(table.skipped)
    if posts["time"].has_nulls() or posts["text"].has_nulls():
        timed, has_text = posts["time"].is_not_null(), posts["text"].is_not_null()
        has_time = written.cast(pl.String).fill_null("") != ""
        filled = has_time | (posts["text"].fill_null("").str.strip_chars() != "") | posts["id"].is_not_null()
        if (unreadable := has_time & ~timed).any():
            example = quoted(written.cast(pl.String).filter(unreadable)[0])
            skipped[f"an unreadable time such as {example}"] = rows["place"].filter(unreadable)
        skipped["no time"] = rows["place"].filter(filled & ~has_time)
        skipped["no text"] = rows["place"].filter(timed & ~has_text)
        posts = posts.filter(timed & has_text)
    notes += _account(table, skipped, len(posts))
    if zoneless:
        notes.append(f"Times without a zone were taken as {options.timezone}.")
    return posts, notes


def _as_text(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():  # as pandas makes of whole numbers with gaps
        values = values.fill_nan(None)
        exact = values.abs() < 2 ** (24 if values.dtype == pl.Float32 else 53)
        return values.set(~exact, None).cast(pl.String).str.strip_suffix(".0")
    return values.cast(pl.String)


def _written_times(rows: pl.DataFrame) -> pl.Series:
    """The time column, joined to the date column where it holds only a time of day."""
    if "day" not in rows.columns or rows["time"].dtype not in (pl.String, pl.Time):
        return rows["time"]
    time, day = pl.col("time").cast(pl.String), pl.col("day").cast(pl.String)
    day = day.str.replace(r"[T ]00:00:00(\.0+)?$", "")
    only_clock = time.str.contains(r"^\d\d?:\d\d[^/]*$")
    return rows.select(pl.when(only_clock).then(day + " " + time).otherwise(time)).to_series()


def _mend_ids(columns: dict[str, pl.Series]) -> int:
    """Undo what spreadsheets do to numeric ids. Those rounded beyond repair are dropped, and counted."""
    ids = columns["id"]
    if not ids.str.contains(r"[.,+]").any():
        return 0
    rounded = ids.str.contains(_ROUNDED)
    columns["id"] = ids.set(rounded, None).str.replace(r"^(\d+)\.0$", "$1")
    return int(rounded.sum())


def _account(table: Table, skipped: dict[str, pl.Series], kept: int) -> list[str]:
    """A note for each reason to skip rows, or an error if they were most of the input."""
    reasons = []
    for reason, places in sorted(skipped.items(), key=lambda item: -len(item[1])):
        if len(places):
            shown = ", ".join(map(str, places[:_PLACES_SHOWN])) + (", ..." * (len(places) > _PLACES_SHOWN))
            where = f"{table.unit}{'s' * (len(places) > 1)} {shown}"
            reasons.append(f"{counted(len(places), 'row')} with {reason} ({where})")
    if sum(map(len, skipped.values())) > kept:
        raise BurstlineError(
            f"Most of {table.name} cannot be read: it has {reasons[0]}. "
            "Give each post a row with its text and a time like 2024-03-01T14:30:00Z."
        )
    return [f"{table.name}: skipped {reason}." for reason in reasons]
