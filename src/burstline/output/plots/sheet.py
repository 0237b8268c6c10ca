"""What the figures share: a page laid out in inches, and axes of posts over time."""

import io

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from burstline.kernels.arrays import Array
from burstline.output.timeline import Bins
from burstline.posts import DAY, HOUR, MINUTE, SECOND, moment
from burstline.settings import zone
from burstline.wording import counted

WIDTH = 7.0  # inches: both columns of a paper
SMALL, NORMAL, LARGE = 7, 8, 10  # points
# These stay apart in greyscale, and for colour-blind readers.
EVENT_COLOUR, STREAM_COLOUR, MARK_COLOUR, QUIET_COLOUR = "#0b62a4", "#c9cdd2", "#c85200", "#5a6068"

_DAYS_TICKED = (4, 120)  # the spans, in days, whose ticks are days
_UNITS = {"day": DAY, "hour": HOUR, "minute": MINUTE, "second": SECOND}
_STEPS = [n * unit for unit in (SECOND, MINUTE) for n in (1, 2, 5, 10, 15, 30)]
_STEPS += [n * HOUR for n in (1, 2, 3, 6, 12)]


class Sheet(Figure):
    """A figure that pyplot does not keep, and that a notebook shows once, with or without pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def new_sheet(height: float) -> Sheet:
    page = Sheet(figsize=(WIDTH, height), dpi=130)
    page.set_layout_engine("none")
    return page


def panel(sheet: Sheet, left: float, top: float, height: float, above: Axes | None = None) -> Axes:
    """Axes that reach the right margin. Places are in inches from the top left."""
    whole = sheet.get_figheight()
    box = (left / WIDTH, 1 - (top + height) / whole, (WIDTH - 0.25 - left) / WIDTH, height / whole)
    axes = sheet.add_axes(box, sharex=above)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_linewidth(0.6)
    axes.tick_params(labelsize=SMALL, width=0.6, length=2.5, labelbottom=False)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    return axes


def round_bins(first: int, last: int, most: int, timezone: str) -> tuple[Bins, str]:
    """About `most` periods at most, and the name of their length."""
    least = (last - first) // most + 1
    step = next((step for step in _STEPS if step >= least), -(-least // DAY) * DAY)
    name, unit = next((name, unit) for name, unit in _UNITS.items() if step % unit == 0)
    return Bins.covering(first, last, step, timezone), counted(step // unit, name).removeprefix("1 ")


def position(times: Array | int) -> Array:
    return np.asarray(dates.date2num(np.asarray(times).astype("datetime64[us]")))  # type: ignore[no-untyped-call]


def time_axis(axes: Axes, bins: Bins, timezone: str) -> None:
    """Ticks in the result's zone. The label has the dates, since ticks of hours or days leave them out."""
    local, (first, last) = zone(timezone), position(bins.edges[[0, -1]])
    even = _DAYS_TICKED[0] < last - first < _DAYS_TICKED[1]  # or the 29th and the 1st would both be ticked
    locator = dates.AutoDateLocator(local, 4, 9, interval_multiples=not even)  # type: ignore[no-untyped-call]
    formats = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
    firsts = ["%Y", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M:%S"]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(
        dates.ConciseDateFormatter(locator, local, formats, zero_formats=firsts, show_offset=False)  # type: ignore[no-untyped-call]
    )
    axes.set_xlim(first, last)
    axes.tick_params(labelbottom=True)
    days = dict.fromkeys(f"{moment(time, local):%Y-%m-%d}" for time in (bins.edges[0], bins.edges[-1] - 1))
    axes.set_xlabel(f"{' to '.join(days)} ({timezone})", fontsize=NORMAL, usetex=False)
