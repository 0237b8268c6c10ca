"""Invented events, and results that hold them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from burstline.events import VOLUME_BINS, Development, Event, Figure, Place, with_storyline
from burstline.output.provenance import SettingsInForce
from burstline.result import Result
from burstline.settings import ReadOptions, Settings
from burstline.sources import open_stream

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
POSTS = pl.DataFrame(
    {
        "id": ["1", "2", "3", "4"],
        "time": [NOON + timedelta(minutes=10 * n) for n in range(4)],
        "author": ["ana", "bo", "cy", "di"],
        "text": ["Ferry aground off Port Elwin", "The ferry is aground", "=1+1 ferry", "Lunch"],
        "url": [f"https://posts.example/{n}" for n in range(1, 5)],
    }
)


def event(timezone="UTC", **changes):
    start = NOON.astimezone(ZoneInfo(timezone))
    ferry = Event(
        id="ferry",
        start=start,
        end=start + timedelta(minutes=20),
        detected_at=start + timedelta(hours=12),
        score=1.25,
        headline="Ferry aground off Port Elwin",
        segments=["port elwin", "ferry"],
        posts=3,
        authors=3,
        volume=[2, *[0] * (VOLUME_BINS - 2), 1],
        first_post_id="1",
        post_ids=["1", "2", "3"],
    )
    return with_storyline(replace(ferry, **changes))


def development(minute=10, **changes):
    start = NOON + timedelta(minutes=minute)
    end = start + timedelta(minutes=10)
    return replace(Development(start, end, end, 2.0, "The ferry is aground", 2, ["2", "3"]), **changes)


def disaster(**changes):
    figures = [("dead", 12), ("magnitude", 6), ("injured", 40), ("dead", 1127)]
    told = {
        "id": "quake",
        "headline": "Quake shakes Nicosia",
        "segments": ["quake"],
        "kind": "disaster",
        "place": Place("Nicosia", "CY", 35.17, 33.35),
        "figures": [Figure(what, float(value), NOON, "1", 2) for what, value in figures],
    }
    return event(**told | changes)


FACTS = "Disaster in Nicosia (CY). Posts claim 1,127 dead, 40 injured, magnitude 6.0"


def result(events, timezone="UTC", notes=(), source=POSTS):
    reading = ReadOptions(timezone=timezone)
    stream = open_stream(source, reading)
    settings = SettingsInForce.of(Settings(timezone=timezone), reading, stream)
    return Result(events, settings, stream, list(notes), reading=reading)
