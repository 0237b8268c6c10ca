"""The phrases that notes, alerts, the terminal and the page share."""

import html
import math
import re
from datetime import datetime, timedelta
from html.entities import html5

from burstline.events import EVENT, MAGNITUDE, Development, Event, latest_figures

BARS = "▁▂▃▄▅▆▇█"
ASCII_BARS = "_.:-=+*#"
ONGOING_HEADING = "Ongoing topics: the posts' own subject, or under way when they begin"

# Control characters, the marks that reorder text, and halves of emoji, which no encoding can write.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Some exports escape twice. Without its semicolon, "&copy" is more likely part of a link.
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,31};)")
_HASHTAGS_SHOWN = 3
_LONGEST_GROUP = 40
_DEVELOPMENTS_SHOWN = 8
_SHORT = timedelta(minutes=10)  # a period in which seconds matter


def plain(text: str) -> str:
    """A stranger's text as one line that cannot steer a terminal or reorder what is around it."""
    return _UNSAFE.sub("", " ".join(text.split()))


def unescaped(post: str) -> str:
    """A post with its HTML entities as characters. It has yet to be made `plain`."""
    return _ENTITY.sub(_character, post)


def _character(entity: re.Match[str]) -> str:
    """Left to itself, `html.unescape` would find "&not" in "&notb;"."""
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


def clipped(text: str, most: int) -> str:
    text = plain(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def chart(volume: list[int], bars: str = BARS) -> str:
    """A bar for each slice, scaled to the busiest. Only an empty slice gets the lowest bar."""
    peak = max([1, *volume])
    return "".join(bars[math.ceil(posts * (len(bars) - 1) / peak)] for posts in volume)


def period(start: datetime, end: datetime) -> str:
    seconds = end - start < _SHORT
    return f"{_time(start, seconds)} to {_time(end, seconds, dated=end.date() != start.date())}"


def detection(burst: Event | Development) -> str:
    return _time(burst.detected_at, _is_short(burst))


def _time(time: datetime, seconds: bool, dated: bool = True) -> str:
    return time.strftime("%Y-%m-%d " * dated + "%H:%M" + ":%S" * seconds)


def _is_short(burst: Event | Development) -> bool:
    return burst.end - burst.start < _SHORT


def name(event: Event) -> str:
    return ", ".join(event.segments) or event.headline


def size(event: Event) -> str:
    usual = "" if event.expected is None else f" against {amount(event.expected)} expected"
    authors = "" if event.anonymous else f", {counted(event.authors, 'author')}"
    return f"{counted(event.posts, 'post')}{usual}{authors}"


def amount(number: float) -> str:
    """An estimated count, no finer than it deserves."""
    return "under 0.1" if number < 0.1 else f"{number:,.{int(number < 10)}f}".removesuffix(".0")


def evidence(event: Event) -> str:
    """Its independent authors against its copies."""
    if event.independent_authors is None or event.copies is None:
        return ""
    copies = counted(event.copies, "copy", "copies")
    if event.anonymous:
        return f"{counted(event.posts - event.copies, 'wording')} against {copies}"
    return f"{counted(event.independent_authors, 'independent author')} against {copies}"


def timing(event: Event) -> str:
    parts = [f"detected {detection(event)}"] if event.status == EVENT else []
    if event.peak:
        dated = event.start.date() != event.end.date()
        parts.append(f"peak {_time(event.peak, _is_short(event), dated)}")
    return ", ".join(parts)


def timeline(event: Event) -> list[tuple[str, Development]]:
    """Its strongest developments in order of time, each with its start."""
    strongest = sorted(event.developments, key=lambda part: -part.score)[:_DEVELOPMENTS_SHOWN]
    seconds, dated = any(map(_is_short, strongest)), event.start.date() != event.end.date()
    strongest.sort(key=lambda part: part.start)
    return [(_time(part.start, seconds, dated), part) for part in strongest]


def left_off_timeline(event: Event) -> str:
    more = len(event.developments) - _DEVELOPMENTS_SHOWN
    return f"{counted(more, 'weaker development')} not shown" if more > 0 else ""


def mark(event: Event) -> str:
    """Its group, and any warning. It has yet to be made `plain`."""
    return bracketed(event.group, "mostly copies" if event.mostly_copies else None)


def bracketed(*marks: str | None) -> str:
    return " ".join(f"[{text[:_LONGEST_GROUP]}]" for text in marks if text)


def kind_and_place(event: Event) -> str:
    place = f"{event.place.name} ({event.place.country})" if event.place else None
    text = " in ".join(filter(None, (event.kind, place)))
    return text[:1].upper() + text[1:]


def claims(event: Event) -> str:
    """Its latest figures, as what they are."""
    figures = [
        f"{what} {value:.1f}" if what == MAGNITUDE else f"{value:,.0f} {what}"
        for what, value in ((figure.what, figure.value) for figure in latest_figures(event))
    ]
    return f"Posts claim {', '.join(figures)}" if figures else ""


def facts(event: Event) -> str:
    """What kind, where and how many, as one line."""
    return ". ".join(filter(None, (kind_and_place(event), claims(event))))


def tags(event: Event) -> str:
    return " ".join([*event.hashtags[:_HASHTAGS_SHOWN], *map(unescaped, event.links[:1])])


def titles(events: list[Event], ongoing: list[Event]) -> dict[str, str]:
    """How to refer to each id, absorbed ones included."""
    return {
        name: f"{noun} {rank} ({', '.join(event.segments[:2])})"
        for noun, listed in (("event", events), ("ongoing topic", ongoing))
        for rank, event in enumerate(listed, 1)
        for name in (event.id, *event.absorbed)
    }


def sequel(event: Event, known: dict[str, str]) -> str:
    kin = (("within", event.topic), ("follows", event.follows))
    text = "; ".join(f"{word} {known.get(name, name)}" for word, name in kin if name)
    return text[:1].upper() + text[1:]


def confirmation(event: Event) -> str:
    """What Wikipedia's page views say of an event, or nothing."""
    page = event.wikipedia
    return f"Wikipedia: {page.title} spiked at {page.hour:%Y-%m-%d %H:%M}" if page else ""
