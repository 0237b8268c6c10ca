"""A detector for each group of posts, such as a language or a community."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256

import numpy as np
import polars as pl

from burstline.detectors.archive import settled
from burstline.detectors.contract import NO_MERGES, Placement
from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.kernels.arrays import Array
from burstline.methods import METHODS
from burstline.posts import SCHEMA, Posts, detached
from burstline.run.search import Replay, find
from burstline.settings import Settings
from burstline.sources import InputSummary, Stream
from burstline.sources.spool import Spool
from burstline.sources.table import CHOSEN, quoted
from burstline.system.progress import reported
from burstline.system.shelf import Handle
from burstline.system.workers import Mapper
from burstline.wording import counted

MOST_GROUPS = 10_000
_CHUNK = 1 << 19  # posts that are divided at a time
_NOTES_SHOWN = 5
_NAMES_SHOWN = 3

_Placed = tuple[Array, Array, Array]  # of some posts: their places in the whole stream, stories and novelty


@dataclass
class Group:
    name: str | None  # as first spelt; None for the posts without a value
    posts: int = 0
    pieces: list[Handle[Posts]] = field(default_factory=list)  # with each post's `place` in the whole stream

    def __iter__(self) -> Iterator[Posts]:
        return (piece().select(SCHEMA.names()) for piece in self.pieces)


def divide(stream: Stream, by: str, keep: Callable[[Posts], Handle[Posts]]) -> list[Group]:
    """The largest come first. Letter case, and spaces at either end, make no difference."""
    groups: dict[str | None, Group] = {}
    name = pl.col("lang" if by == "lang" else CHOSEN).str.strip_chars().replace("", None)
    for number, posts in enumerate(stream.batches(_CHUNK)):
        place = pl.int_range(pl.len(), dtype=pl.Int64) + number * _CHUNK
        posts = posts.with_columns(group=name, key=name.str.to_lowercase(), place=place)
        if len(groups.keys() | set(posts["key"].unique().head(MOST_GROUPS + 1))) > MOST_GROUPS:
            raise BurstlineError(
                f"--by {quoted(by)} makes over {MOST_GROUPS:,} groups. Choose a column with fewer values."
            )
        for piece in posts.partition_by("key"):
            group = groups.setdefault(piece["key"][0], Group(piece["group"][0]))
            group.posts += len(piece)
            group.pieces.append(keep(detached(piece.select(*SCHEMA, "place"))))
    if list(groups) == [None]:
        raise BurstlineError(f"No post has a value for {quoted(by)}. Give --by another column.")
    return sorted(groups.values(), key=lambda group: -group.posts)


def spooled() -> Callable[[Posts], Handle[Posts]]:
    """Keeps pieces in one temporary file."""
    spool = Spool()

    def keep(posts: Posts) -> Handle[Posts]:
        spool.append(posts)
        return partial(spool.__getitem__, len(spool) - 1)

    return keep


@dataclass(frozen=True)
class Search:
    """What is done to each group, wherever it runs."""

    summary: InputSummary
    settings: Settings
    share: Callable[[_Placed], Handle[_Placed]]

    def over(self, groups: list[Group], mapper: Mapper) -> Replay:
        events, placed, noted = [], [], defaultdict(list)
        results = reported(mapper(self._within, groups), "Finding events by group", len(groups))
        for group, (found, notes, placement) in zip(groups, results, strict=True):
            events += found
            placed.append(placement)
            for note in notes:
                noted[note].append(group.name)
        notes = [f"In {_listed(names)}: {note}" for note, names in list(noted.items())[:_NOTES_SHOWN]]
        if len(noted) > _NOTES_SHOWN:
            notes.append(f"Left out {counted(len(noted) - _NOTES_SHOWN, 'note')} on smaller groups.")
        return Replay(
            events, [f"The posts fall in {counted(len(groups), 'group')}.", *notes], _Joined(placed)
        )

    def _within(self, group: Group) -> tuple[list[Event], list[str], Handle[_Placed]]:
        found = find(Stream(group, replace(self.summary, posts=group.posts)), self.settings)
        stories, novelty = settled(found.placements)
        places = np.empty(0, np.int64)
        if METHODS[self.settings.method].stories:
            places = np.concatenate([piece()["place"].to_numpy() for piece in group.pieces])
        events = [_named(event, group.name) for event in found.events]
        return events, found.notes, self.share((places, places[stories], novelty))


@dataclass(frozen=True)
class _Joined:
    """The groups' placements in the order of the whole stream, put together only when asked for."""

    placed: list[Handle[_Placed]]

    def __iter__(self) -> Iterator[Placement]:
        if self.placed:
            places, stories, novelty = map(np.concatenate, zip(*(get() for get in self.placed), strict=True))
            order = np.argsort(places)
            yield Placement(stories[order], novelty[order], NO_MERGES)


def _named(event: Event, group: str | None) -> Event:
    """Two groups can have an event with the same words and time, so the group goes into each id."""

    def own(name: str) -> str:
        return sha256(f"{name} {(group or '').lower()}".encode()).hexdigest()[: len(name)]

    return replace(
        event,
        id=own(event.id),
        absorbed=list(map(own, event.absorbed)),
        topic=event.topic and own(event.topic),
        storyline=own(event.storyline),
        follows=event.follows and own(event.follows),
        group=group,
    )


def _listed(names: list[str | None]) -> str:
    shown = ", ".join(quoted(name) if name else "the posts with no group" for name in names[:_NAMES_SHOWN])
    return shown + (f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else "")
