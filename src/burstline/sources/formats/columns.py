"""Which columns of a table to load, and how they become ours."""

from collections.abc import Collection
from dataclasses import dataclass

import polars as pl

from burstline.sources.carried.names import carried_names
from burstline.sources.platforms import Adapter, adapt_table
from burstline.sources.table import CHOSEN, POST_COLUMNS, Wanted, match_columns, require_columns, unmapped

HEADER_WITHIN = 50  # lines or rows


@dataclass(frozen=True)
class Plan:
    found: dict[str, str]  # the input's name for each column that is taken as it is
    adapter: Adapter | None  # for a platform's own export
    carried: dict[str, str]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.post_columns, *self.carried.values()]))

    @property
    def post_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.found.values(), *(self.adapter.columns if self.adapter else ())]))

    def apply(self, frame: pl.DataFrame, places: pl.Series) -> pl.DataFrame:
        columns = self.adapter.apply(frame.with_columns(place=places)).to_dict() if self.adapter else {}
        columns |= {ours: frame[theirs] for ours, theirs in (self.found | self.carried).items()}
        return pl.DataFrame({**columns, "place": places.cast(pl.Int64)})


def plan_for(source: str, names: list[str], wanted: Wanted, unfit: Collection[str] = ()) -> Plan:
    """The `unfit` columns can only be carried."""
    fit = [name for name in names if name not in unfit]
    adapter = _adapter(fit, wanted)
    found = require_columns(source, fit, unmapped(wanted) if adapter else wanted)
    counts = adapter.counts if adapter else None
    return Plan(found, adapter, carried_names(names, used_columns(found, adapter), wanted, counts))


def used_columns(found: dict[str, str], adapter: Adapter | None) -> set[str]:
    """Those that become part of a post, and so are not carried."""
    used = {theirs for ours, theirs in found.items() if ours not in ("day", CHOSEN)}
    return used.union(adapter.columns if adapter else ())


def is_header(names: list[str], wanted: Wanted) -> bool:
    return {"time", "text"} <= match_columns(names, wanted).keys() or _adapter(names, wanted) is not None


def _adapter(names: list[str], wanted: Wanted) -> Adapter | None:
    return adapt_table(names) if wanted.keys() >= POST_COLUMNS.keys() else None
