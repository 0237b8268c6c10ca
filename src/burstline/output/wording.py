"""The phrases that the terminal and the notebook share."""

import math
import re
from datetime import datetime
from typing import TYPE_CHECKING

from burstline.events import Event
from burstline.settings import Settings, zone

if TYPE_CHECKING:
    from burstline.sources import InputSummary

BARS = "▁▂▃▄▅▆▇█"
ASCII_BARS = "_.:-=+*#"

# Control characters, the marks that reorder text, and halves of emoji, which no encoding can write.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """A stranger's text as one line that cannot steer a terminal or reorder what is around it."""
    return _UNSAFE.sub("", " ".join(text.split()))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def chart(volume: list[int], bars: str = BARS) -> str:
    """A bar for each slice, scaled to the busiest. Only an empty slice gets the lowest bar."""
    peak = max([1, *volume])
    return "".join(bars[math.ceil(posts * (len(bars) - 1) / peak)] for posts in volume)


def period(start: datetime, end: datetime) -> str:
    last = f"{end:%H:%M}" if end.date() == start.date() else f"{end:%Y-%m-%d %H:%M}"
    return f"{start:%Y-%m-%d %H:%M} to {last}"


def size(event: Event) -> str:
    return f"{count(event.posts, 'post')}, {count(event.authors, 'author')}"


def confirmation(event: Event) -> str:
    """What Wikipedia's page views say of an event, or nothing."""
    page = event.wikipedia
    return f"Wikipedia: {page.title} spiked at {page.hour:%Y-%m-%d %H:%M}" if page else ""


def totals(read: "InputSummary", events: int, settings: Settings) -> str:
    found = count(events, "event") if events else "no events"
    when = ""
    if read.first and read.last:
        local = zone(settings.timezone)
        when = f" from {period(read.first.astimezone(local), read.last.astimezone(local))} ({local})"
    return f"Read {count(read.posts, 'post')}{when}. Found {found} with {settings.method}."
