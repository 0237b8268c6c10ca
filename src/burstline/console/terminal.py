"""Events and segments, laid out for a person at a terminal."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from burstline import wording
from burstline.briefing.developments import worth_telling
from burstline.describe.storylines import storylines_of
from burstline.events import Development, Event
from burstline.wording import chart, counted, period, plain, size

if TYPE_CHECKING:
    from burstline.run.explain.segment import ScoredSegment

_WIDEST = 110  # longer lines are hard to read, however wide the window
_HEADLINE_LINES = 2
_NAMES = 3  # of an event, without --details
_STORYLINES, _RANKS = 5, 6  # shown at most, and of each one's events


def show_events(
    console: Console, events: list[Event], ongoing: list[Event], top: int, details: bool = False
) -> None:
    """The first `top` events, the strongest storylines of several events, and then the ongoing topics."""
    titles = wording.titles(events, ongoing) if details else None
    _show_list(console, events, top, "event", titles)
    if lines := _storyline_lines(console, events, min(top, _STORYLINES)):
        console.line(int(len(events) > top))
        say(console, ["Storylines"], "bold underline")
        console.print(Text("\n").join([Text(), *lines]), end="\n\n", soft_wrap=True)
    if ongoing:
        console.line(int(len(events) > top and not lines))
        say(console, [wording.ONGOING_HEADING], "bold underline")
        console.line()
        _show_list(console, ongoing, top, "ongoing topic", titles)


def width_of(console: Console, margin: int) -> int:
    return max(min(console.width, _WIDEST) - margin, 10)


def bars_for(console: Console) -> str:
    return wording.ASCII_BARS if console.options.ascii_only else wording.BARS


def say(console: Console, sentences: Iterable[str], style: str = "") -> None:
    """A line for each sentence, wrapped on a terminal and left whole for other programs."""
    for sentence in sentences:
        console.print(Text(plain(sentence), style), soft_wrap=not console.is_terminal)


def show_segments(console: Console, segments: "list[ScoredSegment]") -> None:
    if not segments:
        say(console, ["The text has no segments. Stop words, links and mentions do not count."])
        return
    names = [Text(plain(segment.text)) for segment in segments]
    width = max(len("segment"), *(name.cell_len for name in names))
    heading = f"{'segment':{width}}  stickiness  link probability  newsworthiness"
    console.print(Text(heading, "bold"), soft_wrap=True)
    for name, segment in zip(names, segments, strict=True):
        name.align("left", width)
        name.append(
            f"{segment.stickiness:12.3g}{segment.link_probability:18.3f}{segment.newsworthiness:16.3f}"
        )
        console.print(name, soft_wrap=True)


def _show_list(
    console: Console, events: list[Event], top: int, noun: str, titles: dict[str, str] | None
) -> None:
    """The first `top`, and how many are left out. With `titles` for the events they follow, in detail."""
    shown = events[:top]
    margin = len(f"{len(shown)}. ")
    width = width_of(console, margin)
    for rank, event in enumerate(shown, 1):
        first, *rest = (
            _brief_lines(console, event, width)
            if titles is None
            else _event_lines(console, event, width, titles)
        )
        lines = [Text.assemble(f"{rank}. ".rjust(margin), first), *(Text(" " * margin) + x for x in rest)]
        console.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)
    if more := len(events) - len(shown):
        say(console, [f"{counted(more, 'more ' + noun)} not shown. --top {len(events)} lists all."], "dim")


def _storyline_lines(console: Console, events: list[Event], top: int) -> list[Text]:
    ranks, width = {event.id: rank for rank, event in enumerate(events, 1)}, min(console.width, _WIDEST)
    lines = []
    for line in [line for line in storylines_of(events) if line.events > 1][:top]:
        strongest = ", ".join(map(str, sorted(ranks[name] for name in line.event_ids)[:_RANKS]))
        more = f" and {line.events - _RANKS:,} more" if line.events > _RANKS else ""
        details = f"{period(line.start, line.end)}, {counted(line.posts, 'post')}, events {strongest}{more}"
        lines += wrap(console, f"{line.name} {wording.bracketed(line.group)}", width, "bold")
        lines += [Text("   ") + part for part in wrap(console, details, max(width - 3, 10), "dim")]
    return lines


def _brief_lines(console: Console, event: Event, width: int) -> list[Text]:
    about = ". ".join(filter(None, (wording.facts(event), wording.mark(event))))
    size = f"{period(event.start, event.end)}, {counted(event.posts, 'post')}"
    lines = [*_title(console, event, width), Text.assemble(_chart(console, event), "  ", (size, "dim"))]
    lines += wrap(console, about, width, "yellow") if about else []
    if names := plain(", ".join(event.segments[:_NAMES])):
        if about and lines[-1].cell_len + Text(names).cell_len + 2 <= width:
            lines[-1].append(f"  {names}", "dim default")
        elif not about:
            lines += _cut(console, names, width, 1, "dim")
    if confirmed := wording.confirmation(event):
        lines += wrap(console, confirmed, width, "green")
    for start, part in wording.timeline(
        replace(event, developments=worth_telling(event, event.developments))
    ):
        lines += labelled(console, f"+ {start}", wording.unescaped(part.headline), width, 1)
    return lines


def _event_lines(console: Console, event: Event, width: int, titles: dict[str, str]) -> list[Text]:
    details = (
        (f"{size(event)}, score {event.score:.3g}", "dim"),
        (wording.evidence(event), "dim"),
        (wording.timing(event), "dim"),
        (wording.tags(event), "blue"),
        (wording.sequel(event, titles), "dim"),
        (wording.confirmation(event), "green"),
    )
    return [
        *_title(console, event, width),
        *wrap(console, f"{', '.join(event.segments)} {wording.mark(event)}", width),
        *(wrap(console, facts, width, "yellow") if (facts := wording.facts(event)) else []),
        Text.assemble(_chart(console, event), "  ", period(event.start, event.end)),
        *(line for text, style in details if text for line in wrap(console, text, width, style)),
        *(line for entry in wording.timeline(event) for line in _development_lines(console, *entry, width)),
        *([Text(rest, "dim")] if (rest := wording.left_off_timeline(event)) else []),
    ]


def _development_lines(console: Console, start: str, development: Development, width: int) -> list[Text]:
    text = f"{counted(development.posts, 'post')}: {wording.unescaped(development.headline)}"
    return labelled(console, f"+ {start}", text, width, _HEADLINE_LINES)


def _title(console: Console, event: Event, width: int) -> list[Text]:
    text = wording.unescaped(event.headline) or ", ".join(event.segments)
    return _cut(console, text, width, _HEADLINE_LINES, "bold")


def _chart(console: Console, event: Event) -> Text:
    return Text(chart(event.volume, bars_for(console)), "cyan")


def labelled(console: Console, label: str, text: str, width: int, most: int, style: str = "") -> list[Text]:
    """At most so many lines of text, which hang beside a label."""
    label += "  "
    first, *rest = _cut(console, text, max(width - len(label), 10), most, style)
    return [Text.assemble((label, "cyan"), first), *(Text(" " * len(label)) + line for line in rest)]


def _cut(console: Console, text: str, width: int, most: int, style: str) -> list[Text]:
    lines = wrap(console, text, width, style)
    if len(lines) > most:
        lines = lines[:most]
        lines[-1].truncate(width - 3, overflow="crop")
        lines[-1].append("...")
    return lines


def wrap(console: Console, text: str, width: int, style: str = "") -> list[Text]:
    lines = list(Text(plain(text), style).wrap(console, width))
    for line in lines:
        line.rstrip()
    return lines
