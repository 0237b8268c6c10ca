"""Replaying a finished input through a streaming detector."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

from burstline.describe.events import describe
from burstline.detectors.contract import Placement, StreamingDetector
from burstline.events import Event
from burstline.findings import Found
from burstline.posts import Posts
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.system import progress
from burstline.system.workers import threads, through
from burstline.text.words import WordReader, Words

BATCH = 32_768
_LEAD = 5  # batches; enough to go on with while the helper describes a large event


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

    def follow(helper: Executor) -> Iterator[Found]:
        done = 0
        for posts, words in through(helper, read, stream.batches(BATCH), lead=_LEAD):
            progress.report("Finding events", done / stream.summary.posts)
            placements.append(detector.add(posts, words))
            if observe:
                observe(words)
            done += len(posts)
            yield detector.closed()

    # Only the detector must go post by post. A helper reads before it, and describes after it.
    with threads(1) as helper:
        described = through(helper, partial(describe, settings=settings), follow(helper), lead=_LEAD)
        events = [event for some in described for event in some]
    return Replay(events + describe(detector.finish(), settings), detector.notes(), placements)
