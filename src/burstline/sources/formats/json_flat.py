"""JSON objects that are the rows of a table. polars reads them wherever they are well formed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from burstline.sources.carried.names import carried_names, distinct
from burstline.sources.carried.values import fields_of, series_of
from burstline.sources.formats.columns import used_columns
from burstline.sources.formats.json_values import MAX_DEPTH, has_half_emoji, too_deep
from burstline.sources.platforms import adapt_table
from burstline.sources.platforms.found import Record, inside
from burstline.sources.platforms.tables import links_in
from burstline.sources.table import MARK, Wanted, match_columns, require_columns, unmapped

_LEVELS = 6  # how far into an object a dotted name reaches


class Layout:
    """Where a file's objects keep each of our columns, judging by a sample of them."""

    def __init__(self, name: str, sample: list[Record], wanted: Wanted) -> None:
        paths, self._wanted = paths_in(sample), wanted
        self._adapter = adapt_table(list(paths), partial=True)
        if self._adapter:
            wanted = unmapped(wanted)
        self._found = require_columns(name, list(paths), wanted)
        if not self._adapter:  # a key that the sample lacks may still turn up later
            taken = {path[0] for path in paths.values()}
            late = ("id", "author", "lang", "url", "repost_of", "reply_to")
            self._found = {ours: ours for ours in late if ours in wanted and ours not in taken} | self._found
        names = [*self._found.values(), *(self._adapter.columns if self._adapter else ())]
        self._paths = {name: paths.get(name) or tuple(name.split(".")) for name in names}

    def read_lines(self, block: bytes, ends: NDArray[np.intp]) -> pl.DataFrame | None:
        """A row for each line, or None unless each line is a sound object with a field that we know."""
        starts = np.concatenate([[0], ends + 1])
        ends = np.append(ends, len(block))
        long = ends - starts > 2 * MAX_DEPTH
        if has_half_emoji(block) or any(
            too_deep(block[a:b]) for a, b in zip(starts[long], ends[long], strict=True)
        ):
            return None  # polars garbles the one and cannot be trusted with the other
        try:
            read = pl.read_ndjson(block, schema=_schema(self._paths.values()))
        except pl.exceptions.PolarsError:
            return None
        places = np.flatnonzero(ends > starts) + 1
        if len(read) != len(places):
            return None
        columns = {name: _column(read, path) for name, path in self._paths.items()}
        rows = pl.DataFrame(columns)
        if (
            all(column.has_nulls() for column in rows)
            and rows.select(pl.all_horizontal(pl.all().is_null()).any()).item()
        ):
            return None
        if self._has_rounded(block, rows):
            return None
        rows = self._ours(rows, pl.Series(places))
        if MARK not in self._wanted:
            return rows
        try:  # polars has read every value as text
            return rows.hstack(self._carried(msgspec.json.Decoder().decode_lines(block)))
        except (ValueError, TypeError):
            return None

    def read_records(self, records: list[Record], places: list[int]) -> pl.DataFrame:
        columns = {
            name: [as_text(inside(record, *path)) for record in records] for name, path in self._paths.items()
        }
        rows = self._ours(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), pl.Series(places))
        return rows.hstack(self._carried(records)) if MARK in self._wanted else rows

    def _carried(self, records: list[Record]) -> list[pl.Series]:
        """The objects within a platform's record are left out, since they hold other people's posts."""
        adapter, used = self._adapter, used_columns(self._found, self._adapter)
        found = list(fields_of(records, used, 0 if adapter else _LEVELS))
        fields = dict(zip(distinct(name for name, _ in found), (values for _, values in found), strict=True))
        names = carried_names(fields, used, self._wanted, adapter.counts if adapter else None)
        return [series_of(fields[theirs]).alias(ours) for ours, theirs in names.items()]

    def _has_rounded(self, block: bytes, rows: pl.DataFrame) -> bool:
        """Whether an id is a float such as 1.28e18, which polars pads with zeros until it looks whole."""
        keys = [
            pl.escape_regex(self._paths[column.name][-1])
            for column in rows.drop([self._found.get(ours, "") for ours in ("time", "text")], strict=False)
            if (column.str.len_bytes() >= 16).any() and column.str.contains(r"^[0-9]{16}").any()
        ]
        pattern = rf'"(?:{"|".join(keys)})"\s*:\s*[0-9]+[.eE]'
        return bool(keys) and pl.Series([block]).cast(pl.String).str.contains(pattern).item()

    def _ours(self, theirs: pl.DataFrame, places: pl.Series) -> pl.DataFrame:
        base = (
            self._adapter.apply(theirs.with_columns(place=places))
            if self._adapter
            else places.to_frame("place")
        )
        rows = base.with_columns(theirs[name].alias(ours) for ours, name in self._found.items())
        return rows.with_columns(links_in(pl.col("links"))) if "links" in self._found else rows


def looks_like_post(record: Record, wanted: Wanted) -> bool:
    return {"time", "text"} <= match_columns(paths_in([record]), wanted).keys()


def paths_in(records: Iterable[Record]) -> dict[str, tuple[str, ...]]:
    """The keys that lead to each value, by its dotted name."""
    counts: Counter[tuple[str, ...]] = Counter()
    for record in records:
        for path, value in _leaves(record, ()):
            counts[path] += value is not None
    # A key that holds a value in some records and an object in others is what it is most often.
    below = {path[:end]: 0 for path in counts for end in range(1, len(path))}
    for path, count in counts.items():
        for end in range(1, len(path)):
            below[path[:end]] = max(below[path[:end]], count)
    values = {path for path, count in counts.items() if path not in below or count >= max(below[path], 1)}
    return {
        ".".join(path): path
        for path in counts
        if path in values and values.isdisjoint(path[:end] for end in range(1, len(path)))
    }


def _leaves(record: Record, above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, value in record.items():
        if not isinstance(value, dict):
            yield (*above, key), value
        elif len(above) < _LEVELS:
            yield from _leaves(value, (*above, key))


def as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return msgspec.json.encode(value).decode()


def _schema(paths: Iterable[tuple[str, ...]]) -> dict[str, Any]:
    below: dict[str, list[tuple[str, ...]]] = {}
    for path in paths:
        below.setdefault(path[0], []).extend([path[1:]] if path[1:] else [])
    return {key: pl.Struct(_schema(rest)) if rest else pl.String() for key, rest in below.items()}


def _column(read: pl.DataFrame, path: tuple[str, ...]) -> pl.Series:
    column = read[path[0]]
    for key in path[1:]:
        column = column.struct.unnest()[key]
    return column if column.dtype == pl.String else pl.repeat(None, len(read), dtype=pl.String, eager=True)
