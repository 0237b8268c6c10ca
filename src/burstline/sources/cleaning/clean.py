"""From the values that a reader found to the columns of a post, with an account of what was skipped."""

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources.cleaning.account import Account
from burstline.sources.cleaning.times import CLOCK_ONLY, DateOrder, read_times
from burstline.sources.platforms.tables import links_in
from burstline.sources.spool import widened
from burstline.sources.table import CHOSEN, MARK, Table, without_missing

_ROUNDED = r"^\d[.,]\d+[eE]\+?\d\d$|^\d[eE]\+\d\d$"  # 1.28E+18
_TEXTS = {*(name for name, kind in SCHEMA.items() if kind == pl.String), CHOSEN, "author_id"}


def clean(
    table: Table, options: ReadOptions, account: Account, order: DateOrder | None = None
) -> pl.DataFrame:
    """The table's posts, with any chosen, `edited`, `author_id` and carried columns. Ids may be null."""
    rows = table.rows
    try:
        written = _written_times(rows)
        times, zoneless = read_times(written, options, table.name, order)
        columns = {"time": times} | {name: as_text(rows[name]) for name in _TEXTS if name in rows}
        if "links" in rows:
            columns["links"] = _as_links(rows["links"])
        if "edited" in rows:
            columns["edited"] = _as_versions(rows["edited"], options)
    except (pl.exceptions.InvalidOperationError, pl.exceptions.ComputeError):
        raise BurstlineError(
            f"{table.name} has a column that holds neither text, numbers nor times. Convert it to text."
        ) from None
    for name in (columns.keys() - {"text"}) & _TEXTS:
        columns[name] = columns[name].replace("", None) if name == CHOSEN else without_missing(columns[name])
    account.notes += table.notes
    if "id" in columns and _mend_ids(columns, rows["id"]):
        account.notes.append(f"{table.name}: ids that were rounded like 1.28E+18 were made anew.")
    if zoneless:
        account.notes.append(f"Times without a zone were taken as {options.timezone}.")
    posts = pl.DataFrame(columns | {name: rows[name] for name in rows.columns if name.startswith(MARK)})
    posts = widened(posts, pl.Schema(SCHEMA | posts.schema))

    skipped, places = dict(table.skipped), rows["place"]
    if posts["time"].has_nulls() or posts["text"].has_nulls():
        timed, has_text = posts["time"].is_not_null(), posts["text"].is_not_null()
        has_time = written.cast(pl.String).fill_null("") != ""
        filled = has_time | (posts["text"].fill_null("").str.strip_chars() != "") | posts["id"].is_not_null()
        if (unreadable := has_time & ~timed).any():
            skipped[account.unreadable(written.cast(pl.String).filter(unreadable))] = places.filter(
                unreadable
            )
        for reason, lacking in (("no time", filled & ~has_time), ("no text", timed & ~has_text)):
            skipped[reason] = places.filter(lacking)
        posts, places = posts.filter(timed & has_text), places.filter(timed & has_text)
    account.skip(skipped)
    account.keep(posts["time"], places)
    return posts


def _as_links(values: pl.Series) -> pl.Series:
    if isinstance(values.dtype, pl.List):
        return values.cast(SCHEMA["links"])
    return pl.select(links_in(pl.lit(values.cast(pl.String).replace("", None)))).to_series()


def _as_versions(edits: pl.Series, options: ReadOptions) -> pl.Series:
    numbers = edits.to_physical().cast(pl.Int64, strict=False)
    if edits.dtype == pl.String and numbers.null_count() > edits.null_count():
        return read_times(edits, options, "edited")[0].to_physical().fill_null(numbers)
    return numbers


def as_text(values: pl.Series) -> pl.Series:
    if values.dtype.is_float():  # as pandas makes of whole numbers with gaps
        values = values.fill_nan(None)
        exact = values.abs() < 2 ** (24 if values.dtype == pl.Float32 else 53)
        return values.set(~exact, None).cast(pl.String).str.strip_suffix(".0")
    return values.cast(pl.String)


def _written_times(rows: pl.DataFrame) -> pl.Series:
    """The time column, joined to the date where it holds only a time of day, and to the zone."""
    if "day" not in rows and "zone" not in rows:
        return rows["time"]
    time = pl.col("time").cast(pl.String)
    if "day" in rows:
        day = pl.col("day").cast(pl.String).str.replace(r"[T ]00:00:00(\.0+)?$", "")
        time = time.str.replace(r"^(\d\d?)$", "$1:00")
        time = pl.when(time.str.contains(CLOCK_ONLY)).then(day + " " + time).otherwise(time)
    if "zone" in rows:
        stated = time.str.contains(r":\d\d.*(Z|[+-]\d+|[A-Z]{3})$")
        time = (
            pl.when(stated).then(time).otherwise(time + (" " + pl.col("zone").cast(pl.String)).fill_null(""))
        )
    return rows.select(time).to_series()


def _mend_ids(columns: dict[str, pl.Series], found: pl.Series) -> bool:
    """Undo what spreadsheets do to numeric ids. True if any were rounded beyond repair, and so dropped."""
    ids = columns["id"]
    if found.dtype.is_float():
        return ids.count() < found.fill_nan(None).count()
    if not ids.str.contains(r"[.,+]").any():
        return False
    rounded = ids.str.contains(_ROUNDED)
    columns["id"] = ids.set(rounded, None).str.replace(r"^(\d+)\.0$", "$1")
    return rounded.any()
