"""The whole stream, and under it a row for each of some events, in order of start."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from burstline import wording
from burstline.events import Event
from burstline.kernels.arrays import Array
from burstline.output.outcome import Outcome
from burstline.output.plots import sheet
from burstline.output.plots.lettering import Lettering
from burstline.output.plots.sheet import NORMAL, QUIET_COLOUR, SMALL, Sheet, position
from burstline.output.timeline import Bins, post_times
from burstline.posts import microseconds

_BINS = 260
_KEY = "Events by start, with their ranks.\nEach is scaled to its own peak."
# In inches:
_LABELS, _NUMBERS = 2.65, 0.3
_TOP, _STREAM, _GAP, _ROW, _BOTTOM = 0.12, 1.05, 0.12, 0.34, 0.45
_PEAK = 0.8  # of a row's height


def overview(result: Outcome, events: list[Event]) -> Sheet:
    events = sorted(
        {event.id: event for event in events}.values(), key=lambda event: microseconds(event.start)
    )
    read, timezone = result.stream.summary, result.settings.timezone
    rows = _ROW * max(len(events), 1)
    page = sheet.new_sheet(_TOP + _STREAM + _GAP + rows + _BOTTOM)
    if not (read.first and read.last):
        page.text(0.5, 0.5, "No posts", ha="center", fontsize=NORMAL)
        return page
    bins, period = sheet.round_bins(microseconds(read.first), microseconds(read.last), _BINS, timezone)
    edges = position(bins.edges)

    whole = sheet.panel(page, _LABELS, _TOP, _STREAM)
    whole.set_ylabel(f"Posts per\n{period}", fontsize=NORMAL)
    label = f"All {wording.counted(read.posts, 'post')}"
    whole.stairs(bins.count_stream(result.stream), edges, fill=True, color=sheet.STREAM_COLOUR, label=label)

    each = sheet.panel(page, _LABELS, _TOP + _STREAM + _GAP, rows, whole)
    each.spines["left"].set_visible(False)
    each.set(yticks=[], ylim=(-0.15, max(len(events), 1)), axisbelow=True)
    each.grid(axis="x", color=sheet.STREAM_COLOUR, linewidth=0.4, linestyle=":")
    sheet.time_axis(each, bins, timezone)
    if events:
        *times, together = post_times([*events, _union(events)], result.stream)
        whole.stairs(
            bins.count(together), edges, fill=True, color=sheet.EVENT_COLOUR, label="In these events"
        )
        _draw_rows(each, bins, times)
        _label_rows(each, result, events)
        below = 1 - (_TOP + _STREAM) / page.get_figheight()
        page.text(0.12 / sheet.WIDTH, below, _KEY, fontsize=SMALL, color=QUIET_COLOUR)
    else:
        each.text(0.5, 0.5, "No events", transform=each.transAxes, ha="center", va="center", fontsize=NORMAL)
    corner = (0.03 / sheet.WIDTH, 1 - _TOP / page.get_figheight())
    page.legend(loc="upper left", bbox_to_anchor=corner, frameon=False, fontsize=SMALL, handlelength=1)
    return page


def _union(events: list[Event]) -> Event:
    """A post can be in two events."""
    return replace(events[0], post_ids=list({name for event in events for name in event.post_ids}))


def _draw_rows(axes: Axes, bins: Bins, times: list[Array]) -> None:
    for floor, own in enumerate(reversed(times)):
        first, last = bins.of(own[[0, -1]])
        counts, edges = bins.count(own)[first : last + 1], position(bins.edges[first : last + 2])
        axes.axhline(floor, color=sheet.STREAM_COLOUR, linewidth=0.5, zorder=1)
        heights = floor + _PEAK * counts / np.max(counts)
        axes.stairs(
            heights, edges, baseline=floor, fill=True, color=sheet.EVENT_COLOUR, linewidth=0.5, zorder=2
        )


def _label_rows(axes: Axes, result: Outcome, events: list[Event]) -> None:
    ranks = {event.id: f"{rank}" for rank, event in enumerate(result.events, 1)}
    ranks |= {topic.id: f"T{rank}" for rank, topic in enumerate(result.ongoing, 1)}
    lettering = Lettering(f"{wording.bracketed(event.group)} {wording.name(event)}" for event in events)
    style, room = lettering.style(NORMAL), _LABELS - _NUMBERS - 0.15

    def write(text: str, inches: float, height: float, **options: Any) -> None:
        offset = (72 * (inches - _LABELS), 0)
        axes.annotate(text, (0, height), offset, axes.get_yaxis_transform(), "offset points", **options)

    for floor, event in enumerate(reversed(events)):
        name = lettering.phrases(
            event.segments or [event.headline], style, room, wording.bracketed(event.group)
        )
        write(ranks[event.id], _NUMBERS, floor + 0.42, ha="right", fontsize=NORMAL, weight="bold")
        write(name, _NUMBERS + 0.08, floor + 0.42, **style)
        details = f"{event.start:%d %b %H:%M}, {wording.counted(event.posts, 'post')}"
        write(details, _NUMBERS + 0.08, floor + 0.04, fontsize=SMALL, color=QUIET_COLOUR)
