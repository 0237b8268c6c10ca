"""Detecting the events of a finished input."""

from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from burstline.detectors.contract import StreamingDetector
from burstline.errors import BurstlineError
from burstline.events import ONGOING, Event
from burstline.result import Result
from burstline.run.parallel.groups import Search, divide, spooled
from burstline.run.parallel.parts import Folder, Period, cut_periods, held
from burstline.run.parallel.shelf import Shelf
from burstline.run.streaming import Replay, replay
from burstline.settings import STREAMING_METHODS, ReadOptions, Settings
from burstline.sources import InputSummary, Source, Stream, open_stream
from burstline.system.workers import Mapper, in_parallel
from burstline.text.languages import chosen_language


def detect(source: Source, **options: Any) -> Result:
    """Find the events in files of posts, or in a polars or pandas frame.

    The options are those of `burstline detect`, such as method="twevent", window="1h" or since="2024-03-01".
    """
    reading, settings = split_options(options)
    if settings.scheduler is not None:
        from burstline.run.parallel.remote import find_remotely

        found, stream = find_remotely(source, reading, settings)
    elif reading.by is not None:
        stream = open_stream(source, reading)
        groups = divide(stream, reading.by, spooled())
        found = Search(find, stream.summary, settings, held).over(groups, in_parallel)
    else:
        stream = open_stream(source, reading)
        found = find(stream, settings)
    return replace(result_of(found, stream, settings), reading=reading)


def result_of(found: Replay, stream: Stream, settings: Settings) -> Result:
    """What a detector found, confirmed and ranked, with the ongoing topics set apart."""
    events, notes, placements = found
    if settings.pageview_paths:
        from burstline.run.confirm import confirm

        events, remarks = confirm(events, settings)
        notes = [*notes, *remarks]
    events = ranked(events)
    ongoing = [event for event in events if event.status == ONGOING]
    events = [event for event in events if event.status != ONGOING]
    if settings.method == "fused" and not events:
        notes = [*notes, *_too_few_authors(stream)]
    return Result(events, settings, stream, notes, placements, ongoing)


def ranked(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (-event.score, event.start, event.id))


def streaming_detector(settings: Settings) -> StreamingDetector:
    """A new detector that takes a stream as it comes. Only the chosen method's code is loaded."""
    if settings.method == "fused":
        from burstline.detectors.fused.method import Fused

        return Fused(settings)
    if settings.method == "first-story":
        from burstline.detectors.first_story.method import FirstStory

        return FirstStory(settings)
    from burstline.detectors.twevent.live import LiveTwevent
    from burstline.detectors.twevent.method import Parameters
    from burstline.detectors.windowed import Windowed

    parameters = Parameters.of(settings)
    if settings.method == "edcow":
        from burstline.detectors.edcow.method import LiveEdcow

        return Windowed(LiveEdcow(), parameters.window, parameters.zone)
    return Windowed(LiveTwevent(parameters), parameters.window, parameters.zone)


def find(stream: Stream, settings: Settings) -> Replay:
    """With one detector, on this machine."""
    if settings.method in STREAMING_METHODS:
        return replay(stream, streaming_detector(settings), settings)
    with Shelf() as shelf:
        periods = partial(cut_periods, stream, settings)
        return find_in_periods(periods, stream.summary, settings, in_parallel, shelf)


def find_in_periods(
    periods: Callable[[], Iterable[Period]],
    read: InputSummary,
    settings: Settings,
    mapper: Mapper,
    shelf: Shelf | Folder,
) -> Replay:
    if settings.method == "edcow":
        from burstline.run import edcow

        return Replay(*edcow.run(periods(), settings, mapper))
    from burstline.run import twevent

    return Replay(*twevent.run(periods, read.posts, settings, mapper, shelf))


def _too_few_authors(stream: Stream) -> list[str]:
    from burstline.detectors.fused.tuning import LEAST_AUTHORS
    from burstline.text.authors import author_keys

    authors: set[int] = set()
    for posts in stream.columns("id", "author"):
        authors.update(np.unique(author_keys(posts))[:LEAST_AUTHORS].tolist())
        if len(authors) >= LEAST_AUTHORS:
            return []
    return [f"An event needs {LEAST_AUTHORS} authors, and the whole input has {len(authors)}."]


def split_options(options: dict[str, Any]) -> tuple[ReadOptions, Settings]:
    reading, detecting = ({field.name for field in fields(kind)} for kind in (ReadOptions, Settings))
    if unknown := options.keys() - reading - detecting:
        raise BurstlineError(
            f"There is no option {min(unknown)!r}. Choose from {', '.join(sorted(reading | detecting))}."
        )
    settings = Settings(**{name: options[name] for name in options.keys() & detecting})
    if settings.lang is not None:
        chosen_language(settings.lang)  # fail before a long read
    if settings.wiki is not None:
        from burstline.wikipedia.phrases import table_path

        table_path(settings.wiki)
    for path in settings.pageview_paths:
        if not Path(path).exists():
            raise BurstlineError(f"There is no file or folder {path}. Check the path given to --pageviews.")
    return ReadOptions(**{name: options[name] for name in options.keys() & reading}), settings
