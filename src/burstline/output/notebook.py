"""How a result shows itself in a notebook and at Python's prompt."""

from html import escape
from textwrap import shorten

from burstline import wording
from burstline.events import ONGOING, Event
from burstline.wording import chart, confirmation, counted, period, plain, size

_SHOWN = 20
_LONGEST_LINE = 110  # of a development, as text


def as_text(events: list[Event], ongoing: list[Event], summary: list[str]) -> str:
    topics = [wording.ONGOING_HEADING, *_lines(ongoing)] if ongoing else []
    return "\n".join([*map(plain, summary), *_lines(events), *topics])


def as_html(events: list[Event], ongoing: list[Event], summary: list[str]) -> str:
    titles = wording.titles(events, ongoing)
    tables = _table(events, "Event", titles)
    if ongoing:
        tables += f"<h4>{wording.ONGOING_HEADING}</h4>{_table(ongoing, 'Topic', titles)}"
    # Without these classes, Jupyter typesets whatever a post holds between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{tables}{_paragraphs(summary)}</div>'


def _lines(events: list[Event]) -> list[str]:
    rows = [
        f"{rank:>3}. {event.start:%Y-%m-%d %H:%M}  {plain(', '.join(event.segments))} ({size(event)})"
        + "".join(
            f"  {plain(remark)}"
            for remark in (wording.mark(event), wording.facts(event), confirmation(event))
            if remark
        )
        + "".join(
            f"\n     {shorten(plain(line), _LONGEST_LINE, placeholder='...')}" for line in _timeline(event)
        )
        for rank, event in enumerate(events[:_SHOWN], 1)
    ]
    return [*rows, *_rest(events)]


def _table(events: list[Event], subject: str, titles: dict[str, str]) -> str:
    if not events:
        return ""
    names = ("", subject, "When", "Volume", "Evidence", "Score")
    heading = "".join(f'<th style="text-align:left">{name}</th>' for name in names)
    rows = "".join(_row(rank, event, titles) for rank, event in enumerate(events[:_SHOWN], 1))
    return (
        f"<table><thead><tr>{heading}</tr></thead><tbody>{rows}</tbody></table>{_paragraphs(_rest(events))}"
    )


def _row(rank: int, event: Event, titles: dict[str, str]) -> str:
    remarks = wording.facts(event), wording.tags(event), wording.sequel(event, titles), confirmation(event)
    cells = (
        rank,
        f"<b><bdi>{_text(', '.join(event.segments))}</bdi></b>"
        f"<br><bdi>{_text(wording.unescaped(event.headline))}</bdi>"
        + "".join(f"<br><i>{_text(remark)}</i>" for remark in remarks if remark)
        + "".join(f'<div dir="ltr">{_text(line)}</div>' for line in _timeline(event)),
        f"{period(event.start, event.end)}<br>{wording.timing(event)}",
        f'<span style="font-family:monospace;white-space:nowrap">{chart(event.volume)}</span>',
        "<br>".join(_text(x) for x in (size(event), wording.evidence(event), wording.mark(event)) if x),
        f"{event.score:.3g}",
    )
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def _timeline(event: Event) -> list[str]:
    lines = [
        f"+ {start} ({counted(part.posts, 'post')}) {wording.unescaped(part.headline)}"
        for start, part in wording.timeline(event)
    ]
    return [*lines, *filter(None, [wording.left_off_timeline(event)])]


def _paragraphs(sentences: list[str]) -> str:
    return "".join(f"<p>{_text(sentence)}</p>" for sentence in sentences)


def _text(text: str) -> str:
    return escape(plain(text))


def _rest(events: list[Event]) -> list[str]:
    if (more := len(events) - _SHOWN) <= 0:
        return []
    if events[0].status == ONGOING:
        return [f"{counted(more, 'more ongoing topic')} not shown; to_frame(ongoing=True) has all."]
    return [f"{counted(more, 'more event')} not shown; to_frame() has all."]
