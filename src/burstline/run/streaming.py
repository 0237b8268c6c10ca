"""Replaying a finished input through a streaming detector."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline import progress
from burstline.arrays import Array
from burstline.detectors.archive import after_merges
from burstline.detectors.contract import Describing, Placement, StreamingDetector
from burstline.events import Event
from burstline.posts import Posts
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.text.words import WordReader, Words
from burstline.workers import ahead

BATCH = 32_768
NO_MERGES = np.empty((0, 2), np.int64)


class Replay(NamedTuple):
    events: list[Event]
    notes: list[str]
    placements: Iterable[Placement] = ()


def replay(
    stream: Stream,
    detector: StreamingDetector,
    settings: Settings,
    observe: Callable[[Words], None] | None = None,
) -> Replay:
    """`observe` gets the words of each batch, once the detector has taken it."""
    reader = WordReader(settings.lang)

    def read(posts: Posts) -> tuple[Posts, Words]:
        return posts, reader.read(posts["text"], posts["lang"])

    placements = []

    def follow() -> Iterator[Describing]:
        done = 0
        for posts, words in ahead(read, stream.batches(BATCH)):
            progress.report("Finding events", done / stream.summary.posts)
            placements.append(detector.add(posts, words))
            if observe:
                observe(words)
            done += len(posts)
            yield detector.closed()

    # Only the detector must go post by post. One thread reads before it, and another describes after it.
    events = [event for some in ahead(lambda describe: describe(), follow()) for event in some]
    return Replay(events + detector.finish(), detector.notes(), placements)


def settled(placements: Iterable[Placement]) -> tuple[Array, Array]:
    """Each post's story after all merges, and its novelty."""
    nothing = Placement(np.empty(0, np.int64), np.empty(0, np.float32), NO_MERGES)
    stories, novelty, merges = map(np.concatenate, zip(nothing, *placements, strict=True))
    return after_merges(stories, merges), novelty


def assignments(stream: Stream, placements: Iterable[Placement]) -> pl.DataFrame:
    """A row per post: its id, story and novelty."""
    stories, novelty = settled(placements)
    ids = pl.concat([pl.Series(dtype=pl.String), *(posts["id"] for posts in stream.columns("id"))])
    return pl.DataFrame({"id": ids, "story": stories, "novelty": novelty})
