"""Seeded streams of invented posts, for the demo, tests and benchmarks.

`simulate` makes a whole stream. To build another, pass any of its parts to `combine`:

    combine(chatter(days=3), event(at(day=2, hour=9), 80, seed=1), spam(at(day=1), 200))

The same arguments give the same posts, so give two parts of one kind different seeds.
"""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from burstline.evaluation import scripts
from burstline.evaluation.scripts import Script
from burstline.evaluation.words import babble, fill, invented_name
from burstline.posts import DAY, HOUR, SECOND, TIME

START = datetime(2024, 3, 4, tzinfo=UTC)  # a Monday

_POPULATION = 1_000_000
_REGULARS = 50  # flattens the top of the authors' Zipf curve, so that nobody dominates
_BUSIEST_HOUR = 18
_TOPIC_SHARE = 0.2


def simulate(
    seed: int = 0, days: float = 9, posts_per_day: int = 3000, *, events: int | None = None
) -> pl.DataFrame:
    """A stream from `START` with the columns id, time, author, text and label, in order of time.

    Rituals, spam and events come on top of `posts_per_day`. Only the events' posts have a label. There
    are three events every two days unless `events` says otherwise, and none in the first day (or the first
    third of a shorter stream), which detectors need as history.
    """
    rng = np.random.default_rng(seed)
    typical = max(20, round(3 * math.sqrt(posts_per_day)))  # a burst that stands out at this volume
    quiet = min(1, days / 3)
    if events is None:
        events = math.ceil(1.5 * (days - quiet))
    on_topics = round(posts_per_day * _TOPIC_SHARE)
    parts = [
        chatter(days, posts_per_day - on_topics, seed=seed),
        topics(days, on_topics, seed=seed),
        ritual(at(hour=7), typical // 2, times=math.ceil(days), seed=seed),
        ritual(at(day=3, hour=15), typical // 2, times=math.ceil(days / 7), weekly=True, seed=seed),
    ]
    for day in range(math.ceil(days)):
        start = at(day + rng.random())
        parts.append(spam(start, typical, accounts=1 + day % 3, seed=int(rng.integers(2**16))))
    known = rng.permutation(len(scripts.SCRIPTS))
    for number in range(events):
        # Each event starts early in its own share of the period, so the last one has time to unfold.
        start = at(quiet + (days - quiet) * (number + 0.6 * rng.random()) / events)
        script = scripts.SCRIPTS[known[number]] if number < len(known) else scripts.invent(number)
        posts = round(typical * rng.uniform(0.5, 1.5))
        parts.append(event(start, posts, script=script, seed=int(rng.integers(2**32))))
    return combine(*parts).filter(pl.col("time") < at(days))


def at(day: float = 0, hour: float = 0) -> datetime:
    """The time this long after `START`."""
    return START + timedelta(days=day, hours=hour)


def combine(*parts: pl.DataFrame) -> pl.DataFrame:
    """One stream in order of time, with fresh ids that sort in the same order."""
    posts = pl.concat(part.select("time", "author", "text", "label") for part in parts)
    ids = pl.int_range(pl.len()).cast(pl.String).str.zfill(9)
    return posts.sort("time", maintain_order=True).select(ids.alias("id"), pl.all())


def chatter(days: float = 9, posts_per_day: int = 3000, *, seed: int = 0) -> pl.DataFrame:
    """Posts about nothing from `START` on: Zipfian words and authors, with a daily rhythm."""
    rng = _generator("chatter", seed)
    offsets = _daily_rhythm(rng, days, posts_per_day)
    return _part(START, offsets, _authors(rng, len(offsets)), babble(rng, len(offsets)))


def topics(days: float = 9, posts_per_day: int = 600, *, seed: int = 0) -> pl.DataFrame:
    """Posts from `START` on about subjects that are always there, such as coffee and pets."""
    rng = _generator("topics", seed)
    offsets = _daily_rhythm(rng, days, posts_per_day)
    return _part(START, offsets, _authors(rng, len(offsets)), _tell(rng, scripts.TOPICS, len(offsets)))


def event(
    start: datetime,
    posts: int,
    *,
    hours: float = 6,
    reposts: float = 0.15,
    script: Script | None = None,
    seed: int = 0,
) -> pl.DataFrame:
    """Labelled posts in many wordings, which rise fast from `start` and die away within `hours`.

    The share `reposts` of them repeat an earlier one. Without a script, the seed invents one: each seed
    has its own names and label.
    """
    rng = _generator("event", seed)
    script = script or scripts.invent(seed)
    # Log-normal delays, cut off at the end: the peak comes after about a twentieth of the time.
    delays = rng.lognormal(math.log(0.14), 1, posts) % 1
    delays = np.sort(delays) - delays.min(initial=1)
    part = _part(start, delays * hours * HOUR, _authors(rng, posts), _tell(rng, script.templates, posts))
    is_repost = (rng.random(posts) < reposts) & (np.arange(posts) > 0)
    originals = np.flatnonzero(~is_repost)
    earlier = originals[(rng.random(posts) * np.cumsum(~is_repost)).astype(np.int64)]
    repost = pl.format("RT @{}: {}", "author", "text").gather(earlier)
    return part.with_columns(
        text=pl.when(pl.Series(is_repost)).then(repost).otherwise("text"), label=pl.lit(script.label)
    )


def ritual(start: datetime, posts: int, *, times: int, weekly: bool = False, seed: int = 0) -> pl.DataFrame:
    """A burst of `posts` in two hours, which comes `times` times at the same hour of the day or week."""
    rng = _generator("weekly" if weekly else "daily", seed)
    wordings, period = (scripts.WEEKLY_RITUAL, 7 * DAY) if weekly else (scripts.DAILY_RITUAL, DAY)
    count = posts * times
    offsets = np.repeat(np.arange(times) * period, posts) + rng.beta(2, 3, count) * 2 * HOUR
    return _part(start, offsets, _authors(rng, count), _tell(rng, wordings, count))


def spam(start: datetime, posts: int, *, accounts: int = 2, hours: float = 1, seed: int = 0) -> pl.DataFrame:
    """One advert, repeated by a few accounts."""
    rng = _generator("spam", seed)
    brand = invented_name(seed) + "Shop"
    authors = brand.lower() + pl.Series(rng.integers(accounts, size=posts)).cast(pl.String)
    return _copies(rng, start, hours, authors, scripts.ADVERT.replace("$name", brand))


def campaign(start: datetime, posts: int, *, hours: float = 1, seed: int = 0) -> pl.DataFrame:
    """One slogan, posted once by each of many accounts."""
    rng = _generator("campaign", seed)
    cause = invented_name(seed) + "Park"
    authors = _usernames(rng.choice(max(posts, _POPULATION), posts, replace=False))
    return _copies(rng, start, hours, authors, scripts.SLOGAN.replace("$name", cause))


def _generator(part: str, seed: int) -> np.random.Generator:
    """Parts of different kinds are independent, even with the same seed."""
    return np.random.default_rng([seed, *part.encode()])


def _part(start: datetime, offsets: np.ndarray, authors: pl.Series, texts: pl.Series) -> pl.DataFrame:
    times = pl.Series(round(start.timestamp() * SECOND) + offsets.astype(np.int64)).cast(TIME)
    part = pl.DataFrame({"time": times, "author": authors, "text": texts})
    return part.with_columns(label=pl.lit(None, pl.String))


def _copies(
    rng: np.random.Generator, start: datetime, hours: float, authors: pl.Series, template: str
) -> pl.DataFrame:
    texts = fill(rng, [template], 1).new_from_index(0, len(authors))
    return _part(start, rng.random(len(authors)) * hours * HOUR, authors, texts)


def _daily_rhythm(rng: np.random.Generator, days: float, posts_per_day: int) -> np.ndarray:
    """Sorted offsets from `START`, four times as dense in the evening as in the early morning."""
    grid = np.linspace(0, days, math.ceil(days * 96) + 1)
    rate = 1 + 0.6 * np.cos(2 * np.pi * (grid[:-1] - _BUSIEST_HOUR / 24))
    elapsed = np.concatenate([[0], np.cumsum(rate)]) / rate.sum()
    return np.asarray(np.interp(np.sort(rng.random(round(days * posts_per_day))), elapsed, grid * DAY))


def _authors(rng: np.random.Generator, count: int) -> pl.Series:
    """Authors whose activity is proportional to 1 / (rank + _REGULARS)."""
    ranks = _REGULARS * np.expm1(rng.random(count) * math.log1p(_POPULATION / _REGULARS))
    return _usernames(ranks.astype(np.int64))


def _usernames(numbers: np.ndarray) -> pl.Series:
    return "user" + pl.Series(numbers).cast(pl.String)


def _tell(rng: np.random.Generator, wordings: Sequence[str], count: int) -> pl.Series:
    return fill(rng, scripts.OPENERS, count) + fill(rng, wordings, count) + fill(rng, scripts.REMARKS, count)
