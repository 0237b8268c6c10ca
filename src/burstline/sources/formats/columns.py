"""Which columns of a table to load, and how they become ours."""

from dataclasses import dataclass

import polars as pl

from burstline.sources.platforms import Adapter, adapt_table
from burstline.sources.table import POST_COLUMNS, Wanted, match_columns, require_columns, unmapped

HEADER_WITHIN = 50  # lines or rows


@dataclass(frozen=True)
class Plan:
    found: dict[str, str]  # the input's name for each column that is taken as it is
    adapter: Adapter | None = None  # for a platform's own export

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.found.values(), *(self.adapter.columns if self.adapter else ())]))

    def apply(self, frame: pl.DataFrame, places: pl.Series) -> pl.DataFrame:
        frame = frame.with_columns(place=places) if self.adapter else frame
        columns = self.adapter.apply(frame).to_dict() if self.adapter else {}
        columns |= {ours: frame[theirs] for ours, theirs in self.found.items()}
        return pl.DataFrame({**columns, "place": places.cast(pl.Int64)})


def plan_for(source: str, names: list[str], wanted: Wanted) -> Plan:
    if adapter := _adapter(names, wanted):
        return Plan(require_columns(source, names, unmapped(wanted)), adapter)
    return Plan(require_columns(source, names, wanted))


def is_header(names: list[str], wanted: Wanted) -> bool:
    return {"time", "text"} <= match_columns(names, wanted).keys() or _adapter(names, wanted) is not None


def _adapter(names: list[str], wanted: Wanted) -> Adapter | None:
    return adapt_table(names) if wanted.keys() >= POST_COLUMNS.keys() else None
