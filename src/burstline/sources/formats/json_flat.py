"""JSON objects that are the rows of a table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import attrgetter

import msgspec
import numpy as np
import polars as pl

from burstline.sources.carried.names import carried_names, distinct
from burstline.sources.carried.values import fields_of, series_of, texts_of
from burstline.sources.formats.choice import Seen
from burstline.sources.formats.columns import plan_for
from burstline.sources.platforms.found import Record, inside
from burstline.sources.table import MARK, Table, Wanted

_LEVELS = 6  # how far into an object a dotted name reaches


class Layout:
    """Where a file's objects keep each of our columns, judging by a sample of them."""

    def __init__(self, name: str, sample: list[Record], wanted: Wanted, seen: Seen | None = None) -> None:
        paths, self._name, self._wanted = paths_in(sample), name, wanted

        def values(column: str) -> pl.Series:
            return texts_of([inside(record, *paths[column]) for record in sample])

        self.plan = replace(plan_for(name, list(paths), wanted, values, seen, partial=True), carried={})
        self._paths = {name: paths.get(name) or tuple(name.split(".")) for name in self.plan.post_columns}
        keys = {path[0] for path in self._paths.values()}
        self._keys = {f"f{number}": key for number, key in enumerate(keys)}

    def read_lines(self, block: bytes, first: int, count: int) -> Table | None:
        """A row for each line, or None unless each is a sound object with a field that we know."""
        try:
            row = msgspec.defstruct(
                "Row", [(f, object, None) for f in self._keys], rename=self._keys, gc=False
            )
            rows = msgspec.json.Decoder(row).decode_lines(block)  # it passes over other fields
            records = msgspec.json.Decoder().decode_lines(block) if MARK in self._wanted else []
        except (ValueError, RecursionError):
            return None
        frame = self._frame({key: list(map(attrgetter(field), rows)) for field, key in self._keys.items()})
        strays = frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
        return (
            None
            if strays or len(rows) != count
            else self._table(frame, records, pl.Series(np.arange(count) + first))
        )

    def read_records(self, records: list[Record], places: list[int]) -> Table:
        tops = {key: [record.get(key) for record in records] for key in self._keys.values()}
        return self._table(self._frame(tops), records, pl.Series(places))

    def _frame(self, tops: dict[str, list[object]]) -> pl.DataFrame:
        return pl.DataFrame(
            {
                name: texts_of([inside(value, *path) for value in tops[key]] if path else tops[key])
                for name, (key, *path) in self._paths.items()
            }
        )

    def _table(self, frame: pl.DataFrame, records: list[Record], places: pl.Series) -> Table:
        """The objects within a platform's record are not carried, since they hold other people's posts."""
        table, adapter, used = (
            self.plan.table(self._name, frame, places, "line"),
            self.plan.adapter,
            self.plan.used,
        )
        if MARK in self._wanted:
            found = list(fields_of(records, used, 0 if adapter else _LEVELS))
            fields = dict(
                zip(distinct(name for name, _ in found), (values for _, values in found), strict=True)
            )
            names = carried_names(fields, used, self._wanted, adapter.counts if adapter else None)
            table.rows = table.rows.hstack(
                [series_of(fields[theirs]).alias(ours) for ours, theirs in names.items()]
            )
        return table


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
