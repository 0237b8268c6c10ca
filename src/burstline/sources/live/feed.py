"""What every live source hands on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import polars as pl

from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources.platforms import Deletions

TICK = 0.1  # seconds for which a feed gathers posts before it hands them on
MOST = 20_000  # posts in one arrival, roughly
NO_POSTS = SCHEMA.to_frame()
PIPE = "stdin"  # the name of the feed of standard input

Unread: TypeAlias = Callable[[pl.DataFrame], pl.DataFrame]
"""Keeps the rows of files that no earlier run has taken."""


class Arrival(NamedTuple):
    # Of `SCHEMA` and any carried columns, in order of arrival. A post that is read again has the same id.
    # Other posts may have it too.
    posts: pl.DataFrame
    deletions: Deletions
    cursor: str | None  # resumes after these posts
    notes: list[str]  # sentences about gaps, reconnections and malformed frames
    unreadable: int = 0  # frames that were skipped
    unwanted: int = 0  # posts that the reading options left out


@dataclass(frozen=True)
class FeedOptions:
    url: str | None = None
    speed: float | None = None  # of a replay, as a multiple of real time; None is as fast as possible
    reading: ReadOptions = field(default_factory=ReadOptions)
    hashtags: Sequence[str] = ()  # to follow on Mastodon, in place of its public feed


@dataclass(frozen=True)
class Feed:
    """Arrivals, which are empty while nothing comes. Nothing is read before the first is asked for."""

    name: str  # the same for the same stream, and fit for a file's name
    is_replay: bool
    arrivals: Iterator[Arrival]

    def __iter__(self) -> Iterator[Arrival]:
        return self.arrivals
