"""Files, played as if their posts were arriving."""

import threading
import time
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
import polars as pl

from burstline.posts import SECOND
from burstline.sources.live.feed import MOST, NO_POSTS, TICK, Arrival, FeedOptions, Unread
from burstline.sources.platforms import Deletions
from burstline.sources.stream import open_with_notices

_MOST_JOINED = 6  # batches


def replay(
    paths: list[str], options: FeedOptions, unread: Unread | None, stop: threading.Event
) -> Iterator[Arrival]:
    """There is no cursor, because a file can gain rows anywhere in its order of time."""
    stream, notices = open_with_notices(paths, options.reading)
    yield Arrival(NO_POSTS, notices.for_store(), None, stream.summary.notes)
    batches = stream.batches(MOST, carried=True)
    if unread:
        for edits in filter(None, map(notices.edits_among, stream.batches(MOST))):
            yield Arrival(NO_POSTS, Deletions(edits=edits), None, [])
        batches = filter(len, map(unread, batches))
    for posts in _paced(batches, options.speed, stop) if options.speed else _growing(batches):
        if stop.is_set():
            return
        yield Arrival(posts, Deletions(edits=notices.edits_among(posts)), None, [])


def _growing(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small at first, so that events soon show. Then large, since a commit rewrites much of each index."""
    for turn in count():
        if not (some := list(islice(batches, min(1 + turn // 2, _MOST_JOINED)))):
            return
        yield pl.concat(some, how="diagonal_relaxed")


def _paced(batches: Iterator[pl.DataFrame], speed: float, stop: threading.Event) -> Iterator[pl.DataFrame]:
    first, began = None, 0.0
    for posts in batches:
        times = posts["time"].to_physical().to_numpy()
        if first is None:
            first, began = times[0], time.monotonic()
        due, done = began + (times - first) / SECOND / speed, 0
        while done < len(posts):
            if due[-1] > time.monotonic():
                stop.wait(TICK)
            ready = int(np.searchsorted(due, time.monotonic(), side="right"))
            yield posts[done:ready]
            done = ready
