"""Reading a request's parameters. One that is empty counts as not given."""

import re
from collections.abc import Mapping, Sequence

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException

from burstline.choosing import Choice
from burstline.errors import BurstlineError
from burstline.events import EVENT, ONGOING
from burstline.posts import microseconds
from burstline.settings import CHOICES, ReadOptions, zone
from burstline.sources.cleaning.times import read_bound
from burstline.web.catalogue import CONFIRMATIONS, ORDERS, Query
from burstline.web.listing import SORTS, Layout

_PAGE, _LARGEST_PAGE = 50, 1000
_LONGEST_SEARCH = 200  # characters
_PAGING = ("limit", "offset")
_FILTERS = ("sort", "status", "q", "id", "storyline", "since", "until", "confirmation", *CHOICES)
_FOR_PAGE = ("place", "news_after", "rows", "through", "timezone")
_MOST_VALUES = 50  # of a choice


def query(given: QueryParams, timezone: str, for_page: bool = False) -> Query:
    limit, offset = paging(given, (*_FILTERS, *_FOR_PAGE * for_page))
    if len(text := given.get("q", "")) > _LONGEST_SEARCH:
        raise HTTPException(400, f"The search is too long. Keep q to {_LONGEST_SEARCH} characters.")
    return Query(
        limit=limit,
        offset=offset,
        sort=_one_of(given, "sort", SORTS if for_page else tuple(ORDERS)),
        status=_one_of(given, "status", (EVENT, ONGOING)),
        text=text,
        storyline=given.get("storyline", ""),
        since=_time(given, "since", timezone),
        until=_time(given, "until", timezone),
        ids=list(filter(None, given.getlist("id"))),
        place=given.get("place", ""),
        confirmation=given.get("confirmation", "") and _one_of(given, "confirmation", CONFIRMATIONS),
        news_after=whole_number(given.get("news_after", "")),
        choice=choice(given),
    )


def layout(given: QueryParams, timezone: str) -> Layout:
    try:
        local = zone(given.get("timezone") or timezone)
    except BurstlineError as error:
        raise HTTPException(400, str(error)) from None
    return Layout(
        sort=_one_of(given, "sort", SORTS),
        rows=whole_number(given.get("rows", "")) or _PAGE,
        through=given.getlist("through"),
        timezone=str(local),
    )


def choice(given: QueryParams) -> Choice:
    options = {name: list(filter(None, given.getlist(name))) for name in CHOICES}
    if sum(text.count(",") + 1 for texts in options.values() for text in texts) > _MOST_VALUES:
        raise HTTPException(400, f"That choice is too long. Keep it to {_MOST_VALUES} values.")
    try:
        return Choice(**options)
    except BurstlineError as error:
        raise HTTPException(400, re.sub(r"(?<!\S)--(?=[a-z])", "", str(error))) from None


def paging(given: Mapping[str, str], others: Sequence[str] = ()) -> tuple[int, int]:
    """The limit and the offset. A misspelt parameter is refused, lest it pass for a filter."""
    known = (*others, *_PAGING)
    if unknown := given.keys() - known:
        raise HTTPException(400, f"There is no parameter {min(unknown)!r}. Choose from {', '.join(known)}.")
    limit, offset = whole_number(given.get("limit") or str(_PAGE)), whole_number(given.get("offset") or "0")
    if not limit or limit > _LARGEST_PAGE:
        raise HTTPException(400, f"That limit is out of range. Give a number from 1 to {_LARGEST_PAGE}.")
    if offset is None:
        raise HTTPException(400, "That offset is out of range. Give a whole number, 0 or more.")
    return limit, offset


def whole_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,15}", text) else None


def _one_of(given: Mapping[str, str], name: str, choices: Sequence[str]) -> str:
    value = given.get(name, "").lower() or choices[0]
    if value not in choices:
        raise HTTPException(400, f"There is no {name} {value!r}. Choose from {', '.join(choices)}.")
    return value


def _time(given: Mapping[str, str], name: str, timezone: str) -> int | None:
    if not given.get(name):
        return None
    # An offset's plus sign arrives as a space when the address was typed by hand.
    text = re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", given[name])
    try:
        return microseconds(read_bound(text, ReadOptions(timezone=timezone), name))
    except BurstlineError as error:
        raise HTTPException(400, str(error)) from None
