"""Detecting the events of a finished input."""

from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Any

from burstline.choosing import split_choice
from burstline.detectors.driver import driver_for
from burstline.errors import BurstlineError
from burstline.events import ONGOING, Event
from burstline.output.provenance import SettingsInForce
from burstline.result import Result, chosen
from burstline.run.parallel.groups import Search, divide, spooled
from burstline.run.search import Replay, find
from burstline.settings import CHOICES, ReadOptions, Settings, require_effect, zone
from burstline.since import is_reported, start_of_report, with_history
from burstline.sources import Source, Stream, open_stream
from burstline.system.shelf import held
from burstline.system.workers import in_parallel
from burstline.text.languages import chosen_language
from burstline.wording import counted


def detect(source: Source, **options: Any) -> Result:
    """Find the events in files of posts, or in a polars or pandas frame.

    The options are those of `burstline detect`, such as method="twevent", window="1h" or since="2024-03-01".
    """
    choice, options = split_choice(options)
    reading, settings = split_options(options)
    require_effect(settings)
    start_of_report(reading)  # fail before a long read
    whole = with_history(reading)
    if settings.scheduler is not None:
        from burstline.run.parallel.remote import find_remotely

        found, stream = find_remotely(source, whole, settings)
    elif reading.by is not None:
        stream = open_stream(source, whole)
        groups = divide(stream, reading.by, spooled())
        found = Search(stream.summary, settings, held).over(groups, in_parallel)
    else:
        stream = open_stream(source, whole)
        found = find(stream, settings)
    return chosen(result_of(found, stream, settings, reading), choice)


def result_of(found: Replay, stream: Stream, settings: Settings, reading: ReadOptions) -> Result:
    """What a detector found, confirmed and ranked, with the ongoing topics set apart."""
    events, notes, placements = found
    if since := start_of_report(reading):
        events = [event for event in events if is_reported(event, since)]
        notes = [*notes, _since_note(stream, since, settings, _count(found.events) - _count(events))]
    if settings.pageview_paths:
        from burstline.run.confirm import confirm

        events, remarks = confirm(events, settings)
        notes = [*notes, *remarks]
    events = ranked(events)
    ongoing = [event for event in events if event.status == ONGOING]
    events = [event for event in events if event.status != ONGOING]
    if not _count(found.events):
        notes = [*notes, *driver_for(settings).why_no_events(stream.columns("id", "author"))]
    in_force = SettingsInForce.of(settings, reading, stream)
    return Result(events, in_force, stream, notes, placements, ongoing, reading)


def _count(events: list[Event]) -> int:
    return sum(event.status != ONGOING for event in events)


def _since_note(stream: Stream, since: datetime, settings: Settings, left_out: int) -> str:
    earlier = sum(int((posts["time"] < since).sum()) for posts in stream.columns("time"))
    start = f"{since.astimezone(zone(settings.timezone)):%Y-%m-%d %H:%M}"
    if earlier == stream.summary.posts:
        return f"No post is from {start} or later. Give an earlier --since."
    return (
        f"The report begins at {start}. Learnt from {counted(earlier, 'post')} before that, "
        f"and left out {counted(left_out, 'earlier event')}."
    )


def ranked(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (-event.score, event.start, event.id))


def split_options(options: dict[str, Any]) -> tuple[ReadOptions, Settings]:
    reading, detecting = ({field.name for field in fields(kind)} for kind in (ReadOptions, Settings))
    if unknown := options.keys() - reading - detecting:
        known = ", ".join(sorted({*reading, *detecting, *CHOICES}))
        raise BurstlineError(f"There is no option {min(unknown)!r}. Choose from {known}.")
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
