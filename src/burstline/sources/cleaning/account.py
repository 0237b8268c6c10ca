"""What was skipped in one input, however many runs of rows it came in."""

from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from burstline.errors import BurstlineError
from burstline.posts import DAY
from burstline.sources.platforms.found import OLD_POST
from burstline.sources.table import quoted
from burstline.wording import counted

YEAR = 365 * DAY
_PLACES_SHOWN = 5
_TIME_CURE = "Give --time-column, --date-order or --timezone, or write times like 2024-03-01T14:30:00Z."


@dataclass
class Rows:
    count: int = 0
    first: list[int] = field(default_factory=list)  # places

    def add(self, count: int, places: list[int]) -> None:
        self.count += count
        self.first = sorted(self.first + places)[:_PLACES_SHOWN]


class Account:
    def __init__(self, name: str, unit: str, strict: bool) -> None:
        self.name, self._unit, self._strict = name, unit, strict
        self.notes: list[str] = []
        self.years: dict[int, Rows] = {}  # the posts, by whole years from 1970
        self.unreadable_time: str | None = None  # the first
        self._skipped: dict[str, Rows] = {}

    def keep(self, times: pl.Series, places: pl.Series) -> None:
        years = times.to_physical().to_numpy() // YEAR
        for year in range(years.min(), years.max() + 1) if len(years) else ():
            if not len(within := places.filter(pl.Series(years == year))):
                continue
            self.years.setdefault(year, Rows()).add(len(within), within[:_PLACES_SHOWN].to_list())

    def skip(self, skipped: dict[str, pl.Series]) -> None:
        for reason, places in skipped.items():
            if len(places):
                self._skipped.setdefault(reason, Rows()).add(len(places), places[:_PLACES_SHOWN].to_list())
        self._stop_if_strict()

    def skip_years(self, strays: Collection[int]) -> None:
        for year in self.years.keys() & strays:
            rows = self.years.pop(year)
            self._skipped.setdefault("a date decades from the rest", Rows()).add(rows.count, rows.first)
        self._stop_if_strict()

    def unreadable(self, times: pl.Series) -> str:
        """The reason to skip these times, with the same example throughout the input."""
        self.unreadable_time = self.unreadable_time or quoted(times[0])
        return f"an unreadable time such as {self.unreadable_time}"

    def require_most(self) -> None:
        if sum(rows.count for rows in self._faults().values()) > sum(
            rows.count for rows in self.years.values()
        ):
            raise BurstlineError(
                f"Most of {self.name} cannot be read: it has {self._reasons(self._faults())[0]}. "
                + (_TIME_CURE if self.unreadable_time else "Give each post a row with its time and its text.")
            )

    def summary(self) -> list[str]:
        return [*self.notes, *(f"{self.name}: skipped {reason}." for reason in self._reasons(self._skipped))]

    def _faults(self) -> dict[str, Rows]:
        return {reason: rows for reason, rows in self._skipped.items() if reason != OLD_POST}

    def _reasons(self, skipped: dict[str, Rows]) -> list[str]:
        reasons = []
        for reason, rows in sorted(skipped.items(), key=lambda item: -item[1].count):
            shown = ", ".join(map(str, rows.first)) + ", ..." * (rows.count > _PLACES_SHOWN)
            where = f"{self._unit}{'s' * (rows.count > 1)} {shown}"
            reasons.append(f"{counted(rows.count, 'row')} with {reason} ({where})")
        return reasons

    def _stop_if_strict(self) -> None:
        if self._strict and (faults := self._faults()):
            place, reason = min((rows.first[0], reason) for reason, rows in faults.items())
            raise BurstlineError(
                f"{self.name} has {reason} ({self._unit} {place}). Mend it, or leave out --strict to skip it."
            )
