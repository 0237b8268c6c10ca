"""Days and weeks, as the reader's calendar has them."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from burstline.settings import DAILY, PERIODS


@dataclass(frozen=True)
class Period:
    every: str  # one of PERIODS
    first_day: date  # of a week, its Monday
    zone: tzinfo

    @classmethod
    def around(cls, moment: datetime, every: str, zone: tzinfo) -> "Period":
        day = moment.astimezone(zone).date()
        return cls(every, day - timedelta(day.weekday() % PERIODS[every]), zone)

    @classmethod
    def named(cls, name: str, zone: tzinfo) -> "Period":
        every, day = name.split("-", 1)
        return cls(every, date.fromisoformat(day), zone)

    @property
    def name(self) -> str:
        return f"{self.every}-{self.first_day}"

    @property
    def start(self) -> datetime:
        return self._midnight(0)

    @property
    def end(self) -> datetime:
        return self._midnight(PERIODS[self.every])

    @property
    def title(self) -> str:
        day = f"{self.first_day:%A} {self.first_day.day} {self.first_day:%B %Y}"
        return day if self.every == DAILY else f"Week of {day}"

    def clock(self, moment: datetime) -> str:
        """A time, with as much of its date as the title leaves open."""
        local = moment.astimezone(self.zone)
        if moment < self.start:
            return f"Since {local.day} {local:%b %H:%M}"
        return f"{local:%H:%M}" if self.every == DAILY else f"{local:%a %H:%M}"

    def _midnight(self, days: int) -> datetime:
        """In UTC, since two times of one zone are compared by their clocks, which can go back."""
        return datetime.combine(self.first_day + timedelta(days), time(), self.zone).astimezone(UTC)
