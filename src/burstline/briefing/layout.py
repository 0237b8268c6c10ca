"""A briefing's words, which the terminal, Markdown and the chats each set in their own way."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from burstline import wording
from burstline.briefing.entries import Entry, Section
from burstline.briefing.periods import Period
from burstline.events import ONGOING, Development, Event
from burstline.wording import counted, plain

CAUTION = "Headlines and figures are claims in posts. Nothing has checked them."
NOTHING = "No events."

_LONGEST_HEADLINE = 200
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S{0,500}", re.IGNORECASE)


class Item(NamedTuple):
    """An entry in words. They are `plain`, but still a stranger's."""

    number: int | None  # of its storyline, on the first of that storyline's entries
    when: str
    headline: str
    details: str
    link: str | None  # a web address, with nothing in it that could end it
    developments: list[tuple[str, str]]  # the time and headline of each


def items(section: Section) -> Iterator[Item]:
    for number, line in enumerate(section.storylines(), 1):
        for place, entry in enumerate(line):
            event = entry.event
            yield Item(
                None if place else number,
                _when(entry, section.period),
                _headline(event) or plain(", ".join(event.segments)),
                _details(entry),
                _link(entry.link),
                [(section.period.clock(part.start), _headline(part)) for part in event.developments],
            )


def left_out(section: Section) -> str:
    return f"{counted(section.others, 'weaker event')} not shown." if section.others else ""


def _when(entry: Entry, period: Period) -> str:
    if entry.event.status == ONGOING:
        return "Ongoing"
    return "Continued" if entry.continued else period.clock(entry.time)


def _headline(burst: Event | Development) -> str:
    return wording.clipped(wording.unescaped(burst.headline), _LONGEST_HEADLINE)


def _details(entry: Entry) -> str:
    event = entry.event
    size = (
        counted(event.posts, "post") + " in all" * entry.continued + ", mostly copies" * event.mostly_copies
    )
    size += f" {wording.bracketed(event.group)}"
    return ". ".join(filter(None, (wording.facts(event), plain(size)))) + "."


def _link(url: str | None) -> str | None:
    if not url or not _WEB_ADDRESS.fullmatch(url):
        return None
    return quote(url, safe=":/?#@&=+%,", errors="replace")
