"""One id for each post, such that no two different posts are ever taken for one."""

import numpy as np
import polars as pl

from burstline.sources.table import counted


def identify(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Make the missing ids, drop repeats and tell apart posts that share an id, whatever the row order."""
    if rows["id"].has_nulls():
        missing = rows["id"].is_null()
        made = _from_content(rows.filter(missing).with_columns(id=pl.lit("p")))
        rows = rows.with_columns(rows["id"].scatter(missing.arg_true(), made["id"]))

    # The first round nearly always settles it, but a new id could be one that another row already has.
    while (shared := _shared(rows["id"])) is not None:
        suspects = rows.filter(shared)
        distinct = _without_repeats(suspects)
        if repeats := len(suspects) - len(distinct):
            notes.append(f"Dropped {counted(repeats, 'repeated row')}: each post counts once.")
        clash = distinct["id"].is_duplicated()
        parts = [rows.filter(~shared), distinct.filter(~clash)]
        if clash.any():
            parts.append(_from_content(distinct.filter(clash).with_columns(pl.col("id") + "~")))
            notes.append(
                f"{len(parts[-1]):,} different posts shared an id with another. "
                "All were kept, each with a suffix on its id."
            )
        rows = pl.concat(parts)
    return rows


def _without_repeats(rows: pl.DataFrame) -> pl.DataFrame:
    """Of the versions of each post, the one with the longest text."""
    # A platform's id with the same author and time is the same post, even if edited or cut short.
    # A short id may be a row number, and one that ends in zeros may be rounded: those prove less.
    id_ = pl.col("id")
    proven = (id_.str.len_chars() >= 10) & ~id_.str.ends_with("000") & pl.col("author").is_not_null()
    # To the second, because exports of the same post differ in their precision.
    post = pl.struct(id_, pl.col("time").dt.truncate("1s"), "author", pl.when(~proven).then("text"))
    shortness = -pl.col("text").str.len_bytes().cast(pl.Int64)
    return rows.sort(shortness, pl.exclude("links"), nulls_last=True).filter(post.is_first_distinct())


def _shared(ids: pl.Series) -> pl.Series | None:
    """Which ids occur more than once, or None if none does. Sorting hashes shows that soonest."""
    hashes = np.sort(ids.hash().to_numpy())
    if not (hashes[1:] == hashes[:-1]).any():
        return None
    shared = ids.is_duplicated()
    return shared if shared.any() else None


def _from_content(rows: pl.DataFrame) -> pl.DataFrame:
    """Extend each id by a digest of its post, and by a number for the second and later of identical rows."""
    from burstline.sources.digest import digests  # numba is slow to import, and most inputs have ids

    fields = pl.col("time").dt.epoch("us"), pl.col("author", "text", "lang", "url").fill_null("")
    content = rows.select(pl.concat_str(*fields, separator="\x1f")).to_series()
    rows = rows.with_columns(rows["id"] + digests(content))
    if (shared := _shared(rows["id"])) is None:
        return rows
    copy = pl.int_range(1, pl.len() + 1).over("id")
    numbered = pl.when(copy > 1).then(pl.format("{}-{}", "id", copy)).otherwise("id")
    ids = rows.select("id").filter(shared).select(numbered).to_series()
    return rows.with_columns(rows["id"].scatter(shared.arg_true(), ids))
