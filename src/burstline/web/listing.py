"""The dashboard's lists as ids, so that it fetches only the events that are new to it.

`output/static/embedded.js` gives the same answers in a report.
"""

from dataclasses import dataclass

import polars as pl

from burstline.events import EVENT
from burstline.output.views import View
from burstline.posts import HOUR, TIME
from burstline.web.catalogue import ORDERS

SORTS = (*ORDERS, "day", "news", "now")
_EACH_DAY = 5
_ACTIVE = HOUR  # since an event's last post


@dataclass(frozen=True, kw_only=True)
class Layout:
    sort: str
    rows: int
    through: list[str]  # the list grows to hold these, since they are being read
    timezone: str


def listing(found: pl.DataFrame, whole: pl.DataFrame, layout: Layout, now: int) -> View:
    """`found` and `whole` are rows of the catalogue. `now` is the time of the stream's last post."""
    section, order = _arrangement(layout, now)
    found = found.with_columns(section=section).sort(*order, "id")
    sections = dict(found["section"].drop_nulls().value_counts().rows())
    total = len(found)
    if layout.sort == "day":
        found = found.filter(pl.int_range(pl.len()).over("section") < _EACH_DAY)
    read = found["id"].is_in(layout.through).arg_true().to_list()
    shown = found.head(max([layout.rows, *(row + 1 for row in read)]))
    kin = whole.filter(pl.col("storyline").is_in(shown["storyline"].implode()), status=EVENT)
    shown = shown.join(
        kin.group_by("storyline").len("kin"), on="storyline", how="left", maintain_order="left"
    )
    rows = shown.select("id", "revision", "section", "news", "kin").to_dicts()
    return {"rows": rows, "sections": sections, "total": total, "more": len(rows) < len(found)}


def tally(found: pl.DataFrame) -> View:
    """What there is to choose from, and to put on the map."""
    places = (
        found.drop_nulls("place")
        .group_by("place")
        .agg(pl.col("latitude", "longitude").first(), events=pl.len())
        .sort("place")
    )
    values = {name: found[name].drop_nulls().unique().sort() for name in ("kind", "country", "confirmation")}
    return {name: column.to_list() for name, column in values.items()} | {"places": places.to_dicts()}


def _arrangement(layout: Layout, now: int) -> tuple[pl.Expr, list[pl.Expr]]:
    """Each row's section, and the keys to sort by."""
    unsectioned, latest = pl.lit(None, pl.String), -pl.col("news")
    match layout.sort:
        case "day":
            date = pl.col("start").cast(TIME).dt.convert_time_zone(layout.timezone).dt.date()
            return date.cast(pl.String), [-date.to_physical(), *ORDERS["rank"]]
        case "now":
            is_over = pl.col("end") < now - _ACTIVE
            return pl.when(is_over).then(pl.lit("earlier")).otherwise(pl.lit("active")), [is_over, latest]
        case "news":
            return unsectioned, [latest]
        case "rank":
            return pl.when(~pl.col("named")).then(pl.lit("posts")), [~pl.col("named"), *ORDERS["rank"]]
    return unsectioned, ORDERS[layout.sort]
