"""One event: its posts over time, its detection and its developments, above the whole stream."""

from typing import Any

from matplotlib.axes import Axes

from burstline import wording
from burstline.events import EVENT, Event
from burstline.output.outcome import Outcome
from burstline.output.plots import sheet
from burstline.output.plots.lettering import Lettering
from burstline.output.plots.sheet import LARGE, MARK_COLOUR, NORMAL, QUIET_COLOUR, SMALL, Sheet, position
from burstline.output.timeline import post_times
from burstline.posts import MINUTE, microseconds

_BINS, _FEWEST_BINS = 150, 40
# In inches:
_LEFT, _ROOM = 0.75, sheet.WIDTH - 1
_TITLE_LINE, _LINE = 0.19, 0.16
_FLAGS, _EVENT, _GAP, _STREAM, _AXIS = 0.36, 1.9, 0.15, 0.6, 0.45
_FLAG_WIDTH = 0.13


def closeup(result: Outcome, event: Event) -> Sheet:
    parts = [
        (chr(ord("a") + place), f"{start} · {part.headline}", microseconds(part.start))
        for place, (start, part) in enumerate(wording.timeline(event))
    ]
    title, name = event.headline or wording.name(event), wording.name(event)
    size = f"{wording.bracketed(event.group)} {wording.size(event)}:"
    lettering = Lettering([title, size, name, *(text for _, text, _ in parts)])
    large, normal, small = lettering.style(LARGE, "bold"), lettering.style(NORMAL), lettering.style(SMALL)
    titles, rest = lettering.lines(title, large, _ROOM, 2), wording.left_off_timeline(event)
    top = 0.05 + _TITLE_LINE * len(titles) + _LINE + _FLAGS
    foot = top + _EVENT + _GAP + _STREAM + _AXIS
    page = sheet.new_sheet(foot + _LINE * (len(parts) + bool(rest)) + 0.08 * bool(parts))

    def write(text: str, left: float, down: float, **options: Any) -> None:
        page.text(left / sheet.WIDTH, 1 - down / page.get_figheight(), text, **options)

    for row, line in enumerate(titles, 1):
        write(line, _LEFT, 0.03 + _TITLE_LINE * row, **large)
    write(
        lettering.phrases(event.segments or [name], normal, _ROOM, size),
        _LEFT,
        top - _FLAGS,
        color=QUIET_COLOUR,
        **normal,
    )
    for row, (letter, text, _) in enumerate(parts, 1):
        write(letter, _LEFT, foot + _LINE * row, fontsize=SMALL, weight="bold", color=MARK_COLOUR)
        write(lettering.lines(text, small, _ROOM - _LINE)[0], _LEFT + _LINE, foot + _LINE * row, **small)
    if rest:
        write(rest, _LEFT + _LINE, foot + _LINE * (len(parts) + 1), fontsize=SMALL, color=QUIET_COLOUR)

    own = _draw_posts(page, top, result, event)
    _draw_flags(own, [(letter, float(position(time))) for letter, _, time in parts])
    return page


def _draw_posts(page: Sheet, top: float, result: Outcome, event: Event) -> Axes:
    (times,), timezone = post_times([event], result.stream), result.settings.timezone
    first, last, detected = int(times[0]), int(times[-1]), microseconds(event.detected_at)
    margin = max((last - first) // 12, MINUTE // 2)
    most = min(max(len(times) // 2, _FEWEST_BINS), _BINS)
    read = result.stream.summary  # beyond its ends, nothing is known
    first = max(first - margin, microseconds(read.first or event.start))
    last = min(last + margin, microseconds(read.last or event.end))
    bins, period = sheet.round_bins(first, last, most, timezone)
    edges = position(bins.edges)

    own = sheet.panel(page, _LEFT, top, _EVENT)
    own.stairs(bins.count(times), edges, fill=True, color=sheet.EVENT_COLOUR, zorder=2)
    own.margins(y=0.14)  # room for the legend
    own.set_ylabel(f"Its posts per {period}", fontsize=NORMAL)
    if event.status == EVENT:  # a method that works by window may report it after the figure ends
        label = f"Detected {wording.detection(event)}"
        own.axvline(
            float(position(detected)), color="black", linewidth=0.8, linestyle="--", label=label, zorder=3
        )
        own.legend(loc="upper right", fontsize=SMALL, edgecolor="none", framealpha=0.85)

    whole = sheet.panel(page, _LEFT, top + _EVENT + _GAP, _STREAM, own)
    whole.stairs(bins.count_stream(result.stream), edges, fill=True, color=sheet.STREAM_COLOUR)
    whole.set_ylabel("All posts", fontsize=NORMAL)
    whole.locator_params(axis="y", nbins=3)
    sheet.time_axis(whole, bins, timezone)
    for axes in (own, whole):
        axes.yaxis.set_label_coords(-0.55 / _ROOM, 0.5)
    return own


def _draw_flags(axes: Axes, flags: list[tuple[str, float]]) -> None:
    """A line for each development. Letters that would overlap move to the right, on a leader."""
    first, last = axes.get_xlim()
    free, above = first, axes.get_xaxis_transform()
    leader: dict[str, Any] = {
        "arrowstyle": "-",
        "color": MARK_COLOUR,
        "linewidth": 0.5,
        "shrinkA": 0,
        "shrinkB": 0,
    }
    leader |= {"relpos": (0.5, 0), "patchA": None}  # from under the letter, so that it crosses no other
    for letter, place in flags:
        axes.axvline(place, color=MARK_COLOUR, linewidth=0.5, zorder=1)
        free = max(free, place)
        style: dict[str, Any] = {"fontsize": SMALL, "weight": "bold", "color": MARK_COLOUR, "ha": "center"}
        axes.annotate(letter, (place, 1), (free, 1.08), above, above, leader, **style)
        free += (last - first) * _FLAG_WIDTH / _ROOM
