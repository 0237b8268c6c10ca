"""What a detector hands to `describe`: which posts belong together, and what the method measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from burstline.events import EVENT, Event, Features
from burstline.kernels.arrays import Array
from burstline.posts import moment

OPENING = 40  # posts, or fewer


class Opening(NamedTuple):
    """An event as it was at one moment: its detection, or a later one that the posts alone decide.

    Storylines rest on these, so it makes no difference when or how often an event is described.
    """

    id: str
    time: int
    rows: Sequence[int]  # of some of the posts that it had then
    absorbed_at: int | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """An event before it is described. Fields that `Event` also has mean the same here."""

    id: str
    detected_at: int
    members: Array  # rows of the posts that it was found with, in order of time
    features: Features = field(default_factory=Features)  # those that only the method can measure
    segments: list[str] | None = None  # None has them chosen from its posts
    status: str = EVENT
    absorbed: Sequence[str] = ()
    topic: str | None = None
    developments: Sequence["Finding"] = ()  # in order of time; their members are among its own
    before: Sequence[int] = ()  # rows of the last few posts of the story that it burst out of
    # Its own, and those of the events that it absorbed. A finding that never changes needs none.
    openings: Sequence[Opening] = ()


class Found(NamedTuple):
    """Findings, and the posts that their rows index. Nothing changes it, so any thread may describe it.

    The posts have `id`, `time`, `text`, `links`, `language`, and `author` or `author_key`. A method that
    tells copies apart adds `wording` (equal for copies), `repost` and `unsigned` (it has no author).
    """

    findings: Sequence[Finding]
    posts: pl.DataFrame


NOTHING = Found((), pl.DataFrame())


class Signature(NamedTuple):
    """What `describe` keeps of an opening."""

    time: int
    start: int
    id: str
    words: dict[int, float]  # weights, by stem
    absorbed_at: int | None = None


class Described(NamedTuple):
    """Events that have yet to be given their storylines."""

    events: list[Event]
    signatures: list[Signature]


def event_id(key: int, detected_at: int) -> str:
    """`key` is a hash that tells an event from the others of its day.

    The day is that of the instant before, so that an event of a day's window bears that day.
    """
    return f"{moment(detected_at - 1):%Y%m%d}-{int(key) % 16**10:010x}"
