"""Reading a few posts that need no cleaning.

A step in polars costs as much for one post as for a thousand, and cleaning takes dozens. So a few posts are
first checked in Python. At the least doubt they go the usual way, which must give the same rows.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, tzinfo
from functools import cache
from typing import Any

import polars as pl

from burstline.posts import SCHEMA, TIME, microseconds
from burstline.sources.cleaning.repair import SPOILT
from burstline.sources.formats.columns import Plan
from burstline.sources.table import MISSING

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d:\d\d)?", re.ASCII)
_UNIX = re.compile(r"(1\d{9})(\d{3})?(?:\.(\d+))?", re.ASCII)  # seconds, or milliseconds
_DECIMAL = re.compile(r"\d.*[.,+]")  # an id that a spreadsheet may have changed
_YEARS = range(1971, 2038)  # in which all tables of time zones agree
_NO_VALUE = frozenset(MISSING)


def read_plain(posts: Sequence[Mapping[str, Any]], plan: Plan, local: tzinfo) -> pl.DataFrame | None:
    """The columns of `SCHEMA`, or None if any post needs more than copying."""
    if plan.adapter or not plan.found.keys() <= SCHEMA.keys():
        return None
    columns = dict(_blank(len(posts)))
    with suppress(ValueError):
        for ours, (theirs, *others) in plan.found.items():
            values = [post.get(theirs) for post in posts]
            if others and any(value is None or value in MISSING for value in values):
                return None
            if ours == "time":
                columns[ours] = pl.Series(ours, [_time(value, local) for value in values]).cast(TIME)
            elif ours == "text" or any(value is not None for value in values):
                columns[ours] = pl.Series(ours, [_text(ours, value) for value in values], pl.String)
        return pl.DataFrame(list(columns.values()))
    return None


@cache
def _blank(posts: int) -> dict[str, pl.Series]:
    return SCHEMA.to_frame().clear(posts).to_dict()


def _time(value: object, local: tzinfo) -> int:
    if isinstance(value, str | int | float) and (unix := _UNIX.fullmatch(str(value))):
        return int("".join(unix.groups("")).ljust(16, "0")[:16])
    if isinstance(value, str) and _ISO.fullmatch(value):
        value = datetime.fromisoformat(value)
    if not isinstance(value, datetime) or value.year not in _YEARS:
        raise ValueError(value)
    return microseconds(value if value.tzinfo else value.replace(tzinfo=local, fold=0))


def _text(name: str, value: object) -> str | None:
    if name != "text" and value is None:
        return None
    if name in ("id", "author") and type(value) is int:
        return str(value)
    if (
        not isinstance(value, str)
        or name == "links"
        or value in _NO_VALUE
        or (name == "id" and _DECIMAL.match(value))
        or SPOILT.search(value)
    ):
        raise ValueError(value)
    return value
