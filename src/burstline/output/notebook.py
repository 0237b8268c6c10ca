"""How a result shows itself in a notebook and at Python's prompt."""

from html import escape

from burstline.events import Event
from burstline.output.wording import chart, confirmation, count, period, plain, size

_SHOWN = 20
_HEADINGS = ("", "Event", "When", "Volume", "Size", "Score")


def as_text(events: list[Event], summary: list[str]) -> str:
    rows = [
        f"{rank:>3}. {event.start:%Y-%m-%d %H:%M}  {plain(', '.join(event.segments))} ({size(event)})"
        + (f"  {plain(confirmation(event))}" if event.wikipedia else "")
        for rank, event in enumerate(events[:_SHOWN], 1)
    ]
    return "\n".join([*map(plain, summary), *rows, *_rest(events)])


def as_html(events: list[Event], summary: list[str]) -> str:
    heading = "".join(f'<th style="text-align:left">{name}</th>' for name in _HEADINGS)
    rows = "".join(_row(rank, event) for rank, event in enumerate(events[:_SHOWN], 1))
    table = f"<table><thead><tr>{heading}</tr></thead><tbody>{rows}</tbody></table>" if events else ""
    sentences = "".join(f"<p>{_text(sentence)}</p>" for sentence in [*_rest(events), *summary])
    # Without these classes, Jupyter typesets whatever a post holds between dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{table}{sentences}</div>'


def _row(rank: int, event: Event) -> str:
    cells = (
        rank,
        f"<b><bdi>{_text(', '.join(event.segments))}</bdi></b><br><bdi>{_text(event.headline)}</bdi>"
        + (f"<br><i>{_text(confirmation(event))}</i>" if event.wikipedia else ""),
        period(event.start, event.end),
        f'<span style="font-family:monospace;white-space:nowrap">{chart(event.volume)}</span>',
        size(event),
        f"{event.score:.3g}",
    )
    return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"


def _text(text: str) -> str:
    return escape(plain(text))


def _rest(events: list[Event]) -> list[str]:
    more = len(events) - _SHOWN
    return [f"{count(more, 'more event')} not shown; to_frame() has all."] if more > 0 else []
