"""Which columns are carried, and under what names.

On the way, each name has `MARK` before it, so that none can be taken for a column of Burstline's own.
"""

from collections.abc import Collection, Iterable

import polars as pl

from burstline.posts import SCHEMA
from burstline.sources.table import MARK, Wanted, bare, match_columns

CARRIED = pl.selectors.starts_with(MARK)
ROW = "input_row"  # a post's position in the data frame that it came from

_RESERVED = {*map(bare, (*SCHEMA, "event_id", "post_id", "post_ids", "link", ROW))}


def is_wanted(name: str, wanted: Wanted) -> bool:
    return MARK in wanted and (not wanted[MARK] or name in wanted[MARK])


def carried_names(
    names: Collection[str], used: Collection[str], wanted: Wanted, counts: Wanted | None = None
) -> dict[str, str]:
    """The input's name for each carried column. `used` are those that a post is made from."""
    if MARK not in wanted:
        return {}
    counts = counts or {}
    found = match_columns(names, counts)
    for name in names:
        if (ours := name.strip()) and name not in used:
            clashes = bare(ours) in _RESERVED or ours in counts or ours in found
            found[_unused(ours, {*names, *found}) if clashes else ours] = name
    return {MARK + ours: theirs for ours, theirs in found.items() if is_wanted(ours, wanted)}


def distinct(names: Iterable[str]) -> list[str]:
    """A header in which no name but the empty one comes twice."""
    names, seen = list(names), set()
    for place, name in enumerate(names):
        if name in seen and name.strip():
            names[place] = _unused(name, names)
        seen.add(name)
    return names


def unmarked(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.rename(lambda name: name.removeprefix(MARK))


def _unused(name: str, taken: Collection[str]) -> str:
    while (name := f"input_{name}") in taken or bare(name) in _RESERVED:
        pass
    return name
