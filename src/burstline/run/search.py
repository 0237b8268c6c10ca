"""Searching one finished stream with one detector: the whole input, or one of its groups."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, cast

from burstline.describe.background import Background
from burstline.describe.events import describe
from burstline.describe.linking import Linker
from burstline.describe.signatures import signatures
from burstline.detectors.contract import Placement, StreamingDetector
from burstline.detectors.driver import Job, WindowDriver, driver_for
from burstline.detectors.windows import Period, cut_periods
from burstline.events import Event
from burstline.findings import Described, Found
from burstline.methods import METHODS
from burstline.run.feed import BATCH, feed
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.system import progress
from burstline.system.shelf import Handle, Shelf
from burstline.system.workers import Mapper, ahead, in_parallel, threads, through
from burstline.text.words import WordReader, Words

_LEAD = 5  # batches; enough to go on with while a large event is described
_GATHERED = 4  # batches whose closed events are described together, which costs less


class Replay(NamedTuple):
    events: list[Event]
    notes: list[str]
    placements: Iterable[Placement] = ()


def find(stream: Stream, settings: Settings) -> Replay:
    """On this machine."""
    if METHODS[settings.method].stories:
        return replay(stream, driver_for(settings).detector(), settings)
    with Shelf() as shelf:
        periods = partial(cut_periods, stream.batches, settings, shelf)
        return find_in_periods(periods, stream.summary.posts, settings, in_parallel, shelf)


def find_in_periods(
    periods: Callable[[], Iterable[Period]], posts: int, settings: Settings, mapper: Mapper, shelf: Shelf
) -> Replay:
    """With a method that works by window."""
    background = Background(settings.lang)  # periods are searched side by side, so it must be known first
    for period in periods():
        for batch in period:
            background.add(batch())
    job = Job(periods, posts, mapper, shelf, partial(_describe, settings, shelf.share(background)))
    windows, notes = cast(WindowDriver, driver_for(settings)).search(job)
    return Replay(_linked(windows), notes)


def _describe(settings: Settings, background: Handle[Background], found: Found) -> Described:
    return Described(describe(found, settings, background()), signatures(found))


def _linked(parts: list[Described]) -> list[Event]:
    """Events close out of order, so they get their storylines once all are there."""
    events = [event for part in parts for event in part.events]
    return Linker().link(events, [signature for part in parts for signature in part.signatures])


def replay(
    stream: Stream,
    detector: StreamingDetector,
    settings: Settings,
    observe: Callable[[Words], None] | None = None,
) -> Replay:
    """`observe` gets the words of each batch, once the detector has taken it."""
    placements, background = [], Background(settings.lang)
    described = partial(_describe, settings, lambda: background)

    def follow(reader: Executor) -> Iterator[Callable[[], Found]]:
        done, early = 0, partial(ahead, reader, lead=_LEAD)
        progress.report("Finding events", 0)
        batches = background.passing(stream.batches(BATCH))
        for words, placement in feed(batches, WordReader(settings.lang), detector, early):
            placements.append(placement)
            if observe:
                observe(words)
            done += len(placement.stories)
            progress.report("Finding events", done / stream.summary.posts)
            if len(placements) % _GATHERED == 0:
                yield detector.closed()

    # Only the detector must go post by post. One helper reads before it, and another describes after it.
    with threads(1) as reader, threads(1) as describer:
        parts = list(through(describer, lambda found: described(found()), follow(reader), lead=2))
    return Replay(_linked([*parts, described(detector.finish())]), detector.notes(), placements)
