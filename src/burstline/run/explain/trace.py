"""What became of a phrase: its posts, their stories, and how far each story got."""

from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from burstline.detectors.fused.journal import Verdict
from burstline.detectors.fused.method import Fused
from burstline.events import VOLUME_BINS, Development, Event
from burstline.kernels.arrays import Array
from burstline.posts import microseconds
from burstline.result import Result
from burstline.run.batch import result_of, split_options
from burstline.run.explain.phrase import Phrase
from burstline.run.feed import BATCH
from burstline.run.search import replay
from burstline.since import start_of_report, with_history
from burstline.sources import Source, open_stream
from burstline.text.authors import author_keys
from burstline.text.words import Words

_LARGEST = 5  # stories


class Usage(NamedTuple):
    """Of the posts that hold the phrase."""

    posts: int
    authors: int | None  # None if no post names one
    first: datetime
    last: datetime
    busiest_hour: datetime
    busiest_posts: int
    volume: list[int]  # over the whole input
    stories: int


class Fate(NamedTuple):
    """A story's furthest verdict, at the post where it came nearest to passing."""

    time: datetime
    outcome: Verdict
    observed: float
    expected: float
    evidence: float
    threshold: float


class Report(NamedTuple):
    """An event or ongoing topic that came of a story."""

    rank: int
    event: Event
    holders: int
    developments: list[tuple[Development, int]]  # those that have holders, and how many


class Story(NamedTuple):
    posts: int
    authors: int | None
    holders: int  # its posts that hold the phrase
    sample: str
    fate: Fate
    reports: list[Report]


class Explanation(NamedTuple):
    phrase: str
    result: Result
    says_nothing: bool = False  # it has only stop words
    usage: Usage | None = None
    stories: tuple[Story, ...] = ()


def trace(text: str, source: Source, **options: Any) -> Explanation:
    reading, settings = split_options(options)
    since = start_of_report(reading)
    stream = open_stream(source, replace(with_history(reading), columns=False))
    detector, phrase = Fused(settings), Phrase(text)
    seen: list[pl.DataFrame] = []

    def observe(words: Words) -> None:
        verdicts: Array = detector.verdicts
        columns = {name: verdicts[name].copy() for name in Fate._fields[1:]}
        seen.append(pl.DataFrame({"holds": phrase.find(words), **columns}))

    result = result_of(replay(stream, detector, settings, observe), stream, settings, reading)
    if phrase.says_nothing() or not any(batch["holds"].any() for batch in seen):
        return Explanation(text, result, phrase.says_nothing())

    posts = pl.concat(stream.batches(BATCH)).with_columns(
        pl.col("time").dt.convert_time_zone(settings.timezone),
        result.assignments()["story"],
        *pl.concat(seen),
    )
    if since:
        posts = posts.with_columns(pl.col("holds") & (pl.col("time").to_physical() >= microseconds(since)))
        if not posts["holds"].any():
            return Explanation(text, result)
    stories = tuple(_story(posts.filter(story=number), result) for number in _chosen(posts, result))
    return Explanation(text, result, False, _usage(posts), stories)


def _chosen(posts: pl.DataFrame, result: Result) -> list[int]:
    """The stories with most of the phrase's posts. Of equals, those that were reported come first."""
    firsts = pl.Series([event.first_post_id for event in (*result, *result.ongoing)], dtype=pl.String)
    reported = posts.filter(pl.col("id").is_in(firsts.implode()))["story"]
    sizes = posts.filter("holds").group_by("story").len()
    order = -pl.col("len").cast(pl.Int64), ~pl.col("story").is_in(reported.implode()), "story"
    return sizes.sort(order)["story"].head(_LARGEST).to_list()


def _usage(posts: pl.DataFrame) -> Usage:
    holders = posts.filter("holds")
    time, (start, end) = holders["time"], posts["time"].to_physical().gather([0, -1])
    slices = (time.to_physical().to_numpy() - start) * VOLUME_BINS // (end - start + 1)
    hours = time.dt.truncate("1h").value_counts().sort("count", "time", descending=[True, False])
    volume = np.bincount(slices, minlength=VOLUME_BINS).tolist()
    hour, most = hours.row(0)
    return Usage(
        len(holders), _authors(holders), time[0], time[-1], hour, most, volume, holders["story"].n_unique()
    )


def _story(posts: pl.DataFrame, result: Result) -> Story:
    holders = posts.filter("holds")
    furthest = posts.sort("outcome", pl.col("evidence") - pl.col("threshold"), maintain_order=True)
    time, outcome, *numbers = furthest.select(Fate._fields).row(-1)
    ids, holding = set(posts["id"]), set(holders["id"])
    reports = [
        _report(rank, event, holding)
        for listed in (result.events, result.ongoing)
        for rank, event in enumerate(listed, 1)
        if event.first_post_id in ids
    ]
    sample = holders["text"][len(holders) // 2]
    return Story(
        len(posts), _authors(posts), len(holders), sample, Fate(time, Verdict(outcome), *numbers), reports
    )


def _report(rank: int, event: Event, holding: set[str]) -> Report:
    parts = [(part, len(holding.intersection(part.post_ids))) for part in event.developments]
    return Report(rank, event, len(holding.intersection(event.post_ids)), [pair for pair in parts if pair[1]])


def _authors(posts: pl.DataFrame) -> int | None:
    return len(np.unique(author_keys(posts))) if posts["author"].count() else None
