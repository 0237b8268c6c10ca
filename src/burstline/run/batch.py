"""Detecting the events of a finished input."""

from dataclasses import fields
from typing import Any

from burstline.errors import BurstlineError
from burstline.result import Result
from burstline.run import twevent
from burstline.settings import ReadOptions, Settings
from burstline.sources import Source, open_stream
from burstline.text.languages import chosen_language


def detect(source: Source, **options: Any) -> Result:
    """Find the events in files of posts, or in a polars or pandas frame.

    The options are those of `burstline detect`, such as method="twevent", window="1h" or since="2024-03-01".
    """
    reading, settings = _split(options)
    stream = open_stream(source, reading)
    events, notes = twevent.run(stream, settings)
    events.sort(key=lambda event: (-event.score, event.start, event.id))
    return Result(events, settings, stream, notes)


def _split(options: dict[str, Any]) -> tuple[ReadOptions, Settings]:
    reading, detecting = ({field.name for field in fields(kind)} for kind in (ReadOptions, Settings))
    if unknown := options.keys() - reading - detecting:
        raise BurstlineError(
            f"There is no option {min(unknown)!r}. Choose from {', '.join(sorted(reading | detecting))}."
        )
    settings = Settings(**{name: options[name] for name in options.keys() & detecting})
    if settings.lang is not None:
        chosen_language(settings.lang)  # fail before a long read
    return ReadOptions(**{name: options[name] for name in options.keys() & reading}), settings
