"""Replaying a finished input through a streaming detector."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline import progress
from burstline.detectors.archive import after_merges
from burstline.detectors.contract import Describing, Placement, StreamingDetector
from burstline.events import Event
from burstline.posts import Posts
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.text.words import WordReader, Words
from burstline.workers import ahead

BATCH = 32_768


class Replay(NamedTuple):
    events: list[Event]
    notes: list[str]
    placements: Sequence[Placement] = ()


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


def assignments(stream: Stream, placements: Sequence[Placement]) -> pl.DataFrame:
    """A row per post: its id, its story after all merges, and its novelty."""
    nothing = Placement(np.empty(0, np.int64), np.empty(0, np.float32), np.empty((0, 2), np.int64))
    stories, novelty, merges = map(np.concatenate, zip(nothing, *placements, strict=True))
    ids = pl.concat([pl.Series(dtype=pl.String), *(posts["id"] for posts in stream.batches(BATCH))])
    return pl.DataFrame({"id": ids, "story": after_merges(stories, merges), "novelty": novelty})
