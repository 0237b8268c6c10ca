"""Comparing the order of events with what the editors of Wikipedia's Current events listed."""

import math
import re
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import Any

import polars as pl

_LETTERS = 6  # of a word; a crude stem, so that the check shares no code with what it checks
_KEY_WORDS = 8  # of an event
_SHARED = 3  # of them are in an entry that lists it
_LEADING = 5  # events a day

Row = dict[str, Any]


def _words(text: str) -> set[str]:
    return {word[:_LETTERS] for word in re.findall(r"[^\W_]{4,}", re.sub(r"http\S+", "", text).lower())}


def listed(posts: pl.DataFrame, entries: pl.DataFrame, events: list[Row]) -> list[bool]:
    """Does an entry of the event's day, or of the day before or after, have enough of its key words?"""
    by_day: dict[date, list[set[str]]] = defaultdict(list)
    for day, text in entries.select("date", pl.col("text").str.replace_all(r"\([^)]*\)", "")).iter_rows():
        by_day[day].append(_words(text))
    words = {post: _words(text) for post, text in posts.select("id", "text").iter_rows()}
    usual = Counter(word for own in words.values() for word in own)

    def is_listed(event: Row) -> bool:
        counts = Counter(word for post in event["post_ids"] for word in words[post])
        weights = {
            word: n * math.log(n / event["posts"] * len(words) / usual[word]) for word, n in counts.items()
        }
        keys = set(sorted(weights, key=lambda word: (-weights[word], word))[:_KEY_WORDS])
        near = (entry for lag in (-1, 0, 1) for entry in by_day.get(_day(event) + timedelta(lag), ()))
        return any(len(entry & keys) >= _SHARED for entry in near)

    return [is_listed(event) for event in events]


def _day(event: Row) -> date:
    return datetime.fromisoformat(event["start"]).date()


def agreement(events: list[Row], is_listed: list[bool]) -> Row:
    """For events that come strongest first, and for the same events in order of size.

    `top_50` and `leading` are the listed shares of the first 50 and of each day's first five. `ordered` is
    the chance that a listed event comes before one that is not.
    """
    table = pl.DataFrame(
        {"day": map(_day, events), "posts": (event["posts"] for event in events), "listed": is_listed}
    )
    hit = pl.col("listed")
    figures = {
        "top_50": hit.head(50).mean(),
        "leading": hit.filter(pl.int_range(pl.len()).over("day") < _LEADING).mean(),
        "ordered": hit.cum_sum().filter(~hit).mean() / hit.sum(),
    }
    by_size = table.sort("posts", descending=True, maintain_order=True).select(**figures)
    return table.select(listed=hit.mean(), **figures).row(0, named=True) | by_size.rename(
        lambda name: f"{name}_by_size"
    ).row(0, named=True)
