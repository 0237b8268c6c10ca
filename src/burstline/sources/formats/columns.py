"""Which columns of a table to load, and how they become ours."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches

import polars as pl

from burstline.posts import SCHEMA
from burstline.sources.carried.names import carried_names
from burstline.sources.cleaning.clean import as_text
from burstline.sources.cleaning.repair import repaired
from burstline.sources.formats.choice import Chooser, Seen, named
from burstline.sources.platforms import Adapter, adapt_table
from burstline.sources.table import (
    CHOSEN,
    POST_COLUMNS,
    NoPostsError,
    Override,
    Table,
    Wanted,
    match_columns,
    overrides,
    quoted,
    unmapped,
    without_missing,
)

_SHOWN = {"time": ("day", "time", "zone"), "text": ("title", "text"), "author": ("author",)}
_LATE = ("id", "author", "lang", "url", "repost_of", "reply_to")  # keys that a sample of records may lack


@dataclass(frozen=True)
class Plan:
    found: dict[str, list[str]]  # for each of our columns, theirs: the first that has a value counts
    adapter: Adapter | None  # for a platform's own export
    used: set[str]  # those that become part of a post, and so are not carried
    carried: dict[str, str]
    chosen: str
    guessed: bool
    repairs: bool

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.post_columns, *self.carried.values()]))

    @property
    def post_columns(self) -> list[str]:
        own = [name for names in self.found.values() for name in names]
        return list(dict.fromkeys([*own, *(self.adapter.columns if self.adapter else ())]))

    def table(self, name: str, frame: pl.DataFrame, places: pl.Series, unit: str = "row") -> Table:
        columns = self.adapter.apply(frame.with_columns(place=places)).to_dict() if self.adapter else {}
        columns |= {ours: _first([frame[name] for name in theirs]) for ours, theirs in self.found.items()}
        if columns.pop("utc", None) is not None:  # as the time column's name says
            columns["zone"] = pl.repeat("UTC", len(frame), eager=True)
        if "title" in columns:
            columns["text"] = _titled(as_text(columns.pop("title")), as_text(columns["text"]))
        if self.repairs:
            columns |= {ours: repaired(columns[ours]) for ours in ("text", "author") if ours in columns}
        columns |= {ours: frame[theirs] for ours, theirs in self.carried.items()}
        rows = pl.DataFrame({**columns, "place": places.cast(pl.Int64)})
        return Table(name, rows, unit, chosen=self.chosen, guessed=self.guessed)


def plan_for(
    source: str,
    names: list[str],
    wanted: Wanted,
    sample: Callable[[str], pl.Series],
    seen: Seen | None = None,
    unfit: Collection[str] = (),
    *,
    partial: bool = False,
    platforms: bool = True,
) -> Plan:
    """The `unfit` columns can only be carried. If it is `partial`, later rows may bring more columns."""
    fit = [name for name in names if name not in unfit]
    if not wanted.keys() >= POST_COLUMNS.keys():  # a table of something other than posts
        plain = require_columns(source, fit, wanted)
        return Plan({ours: [name] for ours, name in plain.items()}, None, set(), {}, "", False, False)
    adapter, seen = adapt_table(fit, partial=partial) if platforms else None, {} if seen is None else seen
    chooser = Chooser(fit, sample, seen)
    given = require_columns(source, fit, unmapped(wanted), chooser.likely)
    found = shown = {ours: [name] for ours, name in given.items()}
    guessed = not adapter and not names_posts(fit, wanted)
    if adapter:
        shown = {
            ours: [n for n in adapter.ours[ours].meta.root_names() if n in fit] for ours in _SHOWN
        } | found
    else:
        taken = {given.get(ours) for ours in _SHOWN}
        choice = Chooser([name for name in fit if name not in taken], sample, seen).choose(found, guessed)
        for ours in ("time", "text"):
            if not choice[ours]:
                raise _missing(source, f"{ours} column", f"--{ours}-column", chooser.likely(ours), fit)
        usual = {ours: [name] for ours, name in match_columns(fit, wanted).items() if ours != "zone"}
        found = {ours: theirs for ours, theirs in (usual | choice).items() if theirs}
        shown = {ours: chooser.filled(theirs) for ours, theirs in found.items()}
    late = {*_LATE} - {name.partition(".")[0] for name in names} if partial and not adapter else set()
    used = {theirs[0] for ours, theirs in shown.items() if theirs and ours not in ("day", "zone", CHOSEN)}
    used |= {*late, *(adapter.columns if adapter else ())}
    found = found | {ours: [*found.get(ours, ()), ours] for ours in _LATE if ours in late - given.keys()}
    parts = {
        ours: {repr(n[-80:]): 0 for part in _SHOWN[ours] for n in shown.get(part, ())} for ours in _SHOWN
    }
    chosen = ", ".join(f"{ours} {' + '.join(theirs) or 'none'}" for ours, theirs in parts.items())
    carried = carried_names(names, used, wanted, adapter.counts if adapter else None)
    return Plan(found, adapter, used, carried, chosen, guessed, not adapter and not SCHEMA.keys() <= {*fit})


def require_columns(
    source: str, names: list[str], wanted: Wanted, likely: Callable[[str], list[str]] = lambda _: []
) -> dict[str, str]:
    """Like `match_columns`, with numbers for names too, but an error if one that is needed is missing."""
    found, numbered = match_columns(names, wanted), {str(at): name for at, name in enumerate(names, 1)}
    for ours, aliases in wanted.items():
        if ours not in found and isinstance(aliases, Override) and aliases[0] in numbered:
            found[ours] = numbered[aliases[0]]
        if ours not in found and (isinstance(aliases, Override) or ours in ("time", "text")):
            option, near = getattr(aliases, "option", ""), get_close_matches(aliases[0], names) + likely(ours)
            raise _missing(source, f"column {quoted(aliases[0])}", option or f"--{ours}-column", near, names)
    return found


def _missing(source: str, what: str, option: str, likely: list[str], names: list[str]) -> NoPostsError:
    listed = [*dict.fromkeys(likely or names)]
    has = ("perhaps " if likely else "it has ") + (", ".join(map(quoted, listed[:12])) or "none")
    has += ", ..." * (len(listed) > 12)
    return NoPostsError(f"{source} has no {what} ({has}). Give {option} one, by name or number.")


def names_posts(names: Collection[str], wanted: Wanted) -> bool:
    """Whether there is a time and a text, by the names alone."""
    given = match_columns(names, {ours: wanted[ours] for ours in overrides(wanted)})
    time, text, title = (ours in given or bool(named(names, ours)) for ours in ("time", "text", "title"))
    return time and (text or title)


def _titled(titles: pl.Series, bodies: pl.Series) -> pl.Series:
    title, body = (pl.lit(without_missing(part)) for part in (titles, bodies))
    parts = pl.when(~body.str.starts_with(title).fill_null(False)).then(title), body
    return pl.select(pl.concat_str(parts, separator="\n\n", ignore_nulls=True)).to_series()


def _first(columns: list[pl.Series]) -> pl.Series:
    columns = columns[:1] + [column for column in columns[1:] if column.count()]
    if len(columns) == 1 or not without_missing(as_text(columns[0])).has_nulls():
        return columns[0]
    texts = list(map(as_text, columns))
    return pl.select(pl.coalesce(*map(without_missing, texts), *texts)).to_series()
