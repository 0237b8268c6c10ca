"""The options of a run. They have the same names and meanings on the command line and in Python.

Nothing heavy is imported here, so that the command line can show its help at once.
"""

import math
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from burstline.errors import BurstlineError
from burstline.methods import DEFAULT_METHOD, METHODS
from burstline.system.paths import expanded

DEFAULT_RADIUS = "100km"
CHOICES = ("kind", "not_kind", "country", "near", "radius", "only", "mute")  # the options of a `Choice`
DEFAULT_PROJECT = "en"
DEFAULT_NEW_PAGE_VIEWS = 1000
DEFAULT_MIRROR = "https://dumps.wikimedia.org"
DEFAULT_KEEP = "1d"
DAILY = "day"
PERIODS = {DAILY: 1, "week": 7}  # of a briefing, in days
DEFAULT_BRIEFED = 5  # entries in each

_FOR_PAGE_VIEWS = ("project", "new_page_views", "mirror", "contact")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the input, and which of its posts to keep."""

    since: str | datetime | None = None  # inclusive
    until: str | datetime | None = None  # exclusive
    timezone: str = "UTC"  # of times that state none, of window boundaries and of the output
    lang: str | None = None  # posts that the platform tagged with another language are left out
    by: str | None = None  # a column whose values are groups, each with a detector of its own
    date_order: str | None = None  # "dmy", "mdy" or "ymd", for dates such as 01/02/2024
    encoding: str | None = None  # of text files that are not in UTF-8 and have no byte-order mark
    # Each of these names a column, or a nested field by a dotted path such as user.name.
    text_column: str | None = None
    time_column: str | None = None
    author_column: str | None = None
    id_column: str | None = None
    strict: bool = False  # the first row that would be skipped is an error
    columns: bool | None = None  # read the input's other columns at once, never, or when an output asks

    def __post_init__(self) -> None:
        zone(self.timezone)
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise BurstlineError(f"There is no encoding {self.encoding!r}. Give one like cp1252.") from None
        if self.columns not in (None, True, False):
            raise BurstlineError("The option columns takes all other columns or none. Give True or False.")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise BurstlineError(f"There is no --date-order {self.date_order!r}. Give dmy, mdy or ymd.")
        if self.lang is not None and not re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*", self.lang):
            raise BurstlineError(f"--lang {self.lang!r} is not a language code. Give one such as en or fr.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to detect events. An option left at None takes its method's default."""

    method: str = DEFAULT_METHOD
    timezone: str = "UTC"
    lang: str | None = None  # the language of every post, instead of inferring it
    wiki: str | os.PathLike[str] | None = None  # a folder made by `wiki build`, instead of the shipped table
    scheduler: str | None = None  # the address of a Dask scheduler
    sensitivity: float | None = None
    window: str | timedelta | None = None
    subwindows: int | None = None
    neighbours: int | None = None
    tau: float | None = None
    min_size: int | None = None
    deferral: str | timedelta | None = None
    rank: str | None = None
    pageviews: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = ()
    project: str = DEFAULT_PROJECT
    new_page_views: float = DEFAULT_NEW_PAGE_VIEWS

    @property
    def pageview_paths(self) -> list[str]:
        """The files and folders of page views, however many were given."""
        given = [self.pageviews] if isinstance(self.pageviews, str | os.PathLike) else self.pageviews or []
        return [str(expanded(path)) for path in given]

    @property
    def window_length(self) -> timedelta:
        """Of a method that works by window."""
        return duration(self.in_force("window"))

    def in_force(self, name: str) -> Any:
        """An option's value, or else its method's default. None if the method does not take it."""
        given = getattr(self, name)
        return METHODS[self.method].options.get(name) if given is None else given

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise BurstlineError(f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if self.wiki is not None:  # a saved detector must find it again from any folder
            object.__setattr__(self, "wiki", os.path.abspath(expanded(self.wiki)))  # noqa: PTH100
        for field in fields(self):
            takers = [name for name, method in METHODS.items() if field.name in method.options]
            if takers and self.method not in takers and getattr(self, field.name) is not None:
                raise BurstlineError(
                    f"{flag(field.name)} does not apply to the {self.method} method. "
                    f"Leave it out, or use --method {takers[0]}."
                )
        zone(self.timezone)
        if self.window is not None and not timedelta(minutes=1) <= duration(self.window) <= timedelta(366):
            raise BurstlineError("--window is out of range. Give a length from 1m to 366d.")
        _require(self.sensitivity, "sensitivity", 0.01, 10)
        _require(self.subwindows, "subwindows", 1, 1000)
        _require(self.neighbours, "neighbours", 1, 1000)
        if self.tau is not None and not self.tau > 1:
            raise BurstlineError(f"--tau {self.tau} would let no event through. Give a number above 1.")
        _require(self.min_size, "min_size", 1, 10**9)
        if self.deferral is not None and not timedelta(0) <= duration(self.deferral) <= timedelta(366):
            raise BurstlineError("--deferral is out of range. Give a length from 0s to 366d.")
        if self.rank not in (None, "size", "users"):
            raise BurstlineError(f"There is no ranking {self.rank!r}. Give --rank size or users.")
        _require(self.new_page_views, "new_page_views", 0)


def require_effect(settings: Settings, given: Collection[str] = (), *, live_views: bool = False) -> None:
    """Refuse options that would do nothing. `given` names any that were set, even if to their defaults."""
    if live_views or settings.pageview_paths:
        return
    changed = [
        name for name in _FOR_PAGE_VIEWS if getattr(settings, name, None) != getattr(Settings, name, None)
    ]
    if idle := [name for name in _FOR_PAGE_VIEWS if name in given or name in changed]:
        raise BurstlineError(f"{flag(idle[0])} is for page views. Add --pageviews, or leave it out.")
    if settings.wiki is not None and not METHODS[settings.method].phrases:
        raise BurstlineError(
            f"--wiki does not apply to the {settings.method} method without page views. Leave it out."
        )


def require_assignments(method: str) -> None:
    if method in METHODS and not METHODS[method].stories:
        able = [name for name, other in METHODS.items() if other.stories]
        raise BurstlineError(
            f"The {method} method does not give each post a story, so it has no assignments. "
            f"Use --method {' or '.join(able)}."
        )


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BurstlineError(f"There is no time zone {name!r}. Give a name such as Europe/Paris.") from None


def duration(value: str | timedelta) -> timedelta:
    """Read a length of time such as 90s, 15m, 1h, 1.5d or 2w."""
    if isinstance(value, timedelta):
        return value
    match = re.fullmatch(r"(\d{1,8}(?:\.\d+)?) *([smhdw])", str(value).strip().lower())
    if not match:
        raise BurstlineError(f"{value!r} is not a length of time. Write it like 30m, 1h or 1d.")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def _require(value: float | None, name: str, least: float, most: float = math.inf) -> None:
    if value is not None and not least <= value <= most:
        allowed = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise BurstlineError(f"{flag(name)} {value} is out of range. Give a number {allowed}.")
