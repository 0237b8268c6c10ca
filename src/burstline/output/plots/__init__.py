"""Figures for a paper. Importing this needs matplotlib, which `output.paths.require_matplotlib` checks."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib as mpl

from burstline.errors import BurstlineError
from burstline.events import Event
from burstline.output.outcome import Outcome
from burstline.output.plots.closeup import closeup
from burstline.output.plots.overview import overview
from burstline.output.plots.sheet import Sheet
from burstline.system.atomic import replacing

_EVENTS, _TOPICS = 10, 3
_DPI = 300
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def plot(result: Outcome, subject: Event | str | Sequence[Event | str] | None, ongoing: bool) -> Sheet:
    if subject is None:
        return overview(result, [*result.events[:_EVENTS], *(result.ongoing[:_TOPICS] if ongoing else [])])
    if isinstance(subject, list | tuple):
        return overview(result, [_find(result, one) for one in subject])
    return closeup(result, _find(result, subject))


def write(result: Outcome, path: Path, ongoing: bool) -> None:
    sheet, kind = plot(result, None, ongoing), path.suffix.lower()[1:]
    # The salt keeps an SVG's ids from changing at random. Some publishers refuse the default Type 3 fonts.
    with mpl.rc_context({"svg.hashsalt": "burstline", "pdf.fonttype": 42}), replacing(path) as file:
        sheet.savefig(file, format=kind, dpi=_DPI, metadata=_UNDATED.get(kind))


def _find(result: Outcome, subject: object) -> Event:
    name = subject.id if isinstance(subject, Event) else subject
    for event in (*result.events, *result.ongoing):
        if isinstance(name, str) and event.id == name:
            return event
    raise BurstlineError(f"This result has no event {name!r}. Give one of its own, as in plot(result[0]).")
