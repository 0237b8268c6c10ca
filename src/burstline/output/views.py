"""What the page is told, as values that JSON can hold. The report and the live API share these."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import PurePath
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from burstline.describe.representative import representative
from burstline.events import Event, Storyline
from burstline.kernels.arrays import Array
from burstline.methods import METHODS
from burstline.posts import DAY, HOUR, MINUTE, SECOND, Posts, microseconds, moment
from burstline.settings import Settings, zone
from burstline.version import __version__

View: TypeAlias = dict[str, Any]

STREAM_BINS = 2000
_MOST_HOURS = 20_000
_SERIES_BINS = 72
_LEAST_MARGIN = 10 * MINUTE
_STEPS = [n * MINUTE for n in (1, 2, 5, 10, 15, 30)] + [n * HOUR for n in (1, 2, 3, 6, 12)]


class Volume(NamedTuple):
    """Posts in equal bins of time. Times are in microseconds."""

    start: int
    step: int
    counts: Array

    def before(self, times: Array) -> Array:
        """The posts before each of these times, taking those of a bin as evenly spread."""
        edges = self.start + self.step * np.arange(len(self.counts) + 1)
        return np.asarray(np.interp(times, edges, np.append(0, np.cumsum(self.counts))))


def volume_of(times: Iterable[Array], first: int, last: int, bins: int = STREAM_BINS) -> Volume:
    """Count batches of times, all from `first` to `last`, in about `bins` bins at most, of a round length."""
    least = (last - first) // bins + 1
    step = next((step for step in _STEPS if step >= least), -(-least // DAY) * DAY)
    start = first - first % step
    counts = np.zeros((last - start) // step + 1, np.int64)
    for batch in times:
        counts += np.bincount((batch - start) // step, minlength=len(counts))
    return Volume(start, step, counts)


def stream_bins(first: int, last: int) -> int:
    """Enough to keep them within an hour, so that the page can cut days at any zone's midnight."""
    return min(max(STREAM_BINS, (last - first) // HOUR + 1), _MOST_HOURS)


def summary(
    settings: Settings,
    volume: Volume,
    *,
    inputs: Sequence[str],
    posts: int,
    first: datetime | None,
    last: datetime | None,
    events: int,
    notes: Sequence[str],
    live: bool = False,
    simulated: bool = False,
    state: str = "ready",
) -> View:
    local = zone(settings.timezone)
    return {
        "version": __version__,
        "method": settings.method,
        "settings": _settings(settings),
        "inputs": [PurePath(name).name for name in inputs],
        "posts": posts,
        "first": first and first.astimezone(local).isoformat(),
        "last": last and last.astimezone(local).isoformat(),
        "events": events,
        "notes": list(notes),
        "timezone": settings.timezone,
        "project": settings.project,
        "live": live,
        "simulated": simulated,
        "state": state,
        "volume": {**_axis(volume, local), "counts": volume.counts.tolist()},
    }


def event_view(event: Event) -> View:
    view: View = _plain(event)
    return view


def storyline_view(storyline: Storyline) -> View:
    view: View = _plain(storyline)
    return view


def post_views(posts: Posts, local: tzinfo) -> list[View]:
    return [
        {**post, "time": post["time"].astimezone(local).isoformat()}
        for post in posts[["id", "time", "author", "text", "url"]].to_dicts()
    ]


def detail(
    event: Event, posts: Posts, volume: Volume, now: datetime | None, is_represented: bool = True
) -> View:
    """An event with its evidence. `posts` are those of its posts that are still held, in order of time.

    They need only the columns id, time, author, text and url. `volume` is that of the whole stream,
    and `now` the time of its last post.
    """
    local = event.start.tzinfo or UTC
    cited = posts.filter(posts["id"].is_in(ids)).select("id", "url") if (ids := sources(event)) else None
    return {
        "event": event_view(event),
        "series": _series(event, posts, volume, now, local),
        "first": next(iter(post_views(posts.head(1), local)), None),
        "representative": post_views(representative(event, posts), local) if is_represented else None,
        "sources": {} if cited is None else dict(cited.drop_nulls().rows()),
    }


def sources(event: Event) -> list[str]:
    """The posts that its developments' headlines and its figures come from."""
    headlines = (part.headline_post_id for part in event.developments)
    return [*filter(None, headlines), *(figure.post_id for figure in event.figures)]


def _series(event: Event, posts: Posts, stream: Volume, now: datetime | None, local: tzinfo) -> View:
    start, end = microseconds(event.start), microseconds(event.end)
    margin = max((end - start) // 4, _LEAST_MARGIN)
    if len(posts) >= event.posts:
        times = posts["time"].to_physical().to_numpy()
    else:  # some are no longer held, but the event remembers roughly when they came
        slices = len(event.volume)
        shares = np.interp(
            np.arange(event.posts) + 0.5, np.cumsum([0, *event.volume]), np.arange(slices + 1) / slices
        )
        times = start + (shares * (end - start)).astype(np.int64)
    first, last = int(times.min(initial=start)), int(times.max(initial=end))
    last = max(last, microseconds(event.detected_at))
    known = max(microseconds(now), last) if now else last + margin  # what comes later is not a lull
    observed = volume_of([times], first - margin, min(last + margin, known), _SERIES_BINS)
    stop = min(observed.start + observed.step * len(observed.counts), known + 1)

    expected = None
    # The bins that the event touches share what was expected of it; the margins go at the same rate.
    usual = np.diff(stream.before(observed.start + observed.step * np.arange(len(observed.counts) + 1)))
    during = usual[(start - observed.start) // observed.step : (end - observed.start) // observed.step + 1]
    if event.expected is not None and during.any():
        expected = [float(f"{value:.3g}") for value in usual * event.expected / during.sum()]
    return {
        **_axis(observed, local),
        "end": moment(stop, local).isoformat(),
        "is_cut": stop > known,
        "observed": observed.counts.tolist(),
        "expected": expected,
    }


def _axis(volume: Volume, local: tzinfo) -> View:
    return {"start": moment(volume.start, local).isoformat(), "step_seconds": volume.step // SECOND}


def _settings(settings: Settings) -> dict[str, str]:
    """The options that have a value, as they would be typed. Paths lose their folders."""
    given = {
        name: getattr(settings, name) for name in ("timezone", "lang", *METHODS[settings.method].options)
    }
    given["wiki"] = settings.wiki and PurePath(settings.wiki).name
    if settings.pageview_paths:
        given |= {
            "pageviews": ", ".join(PurePath(path).name for path in settings.pageview_paths),
            "project": settings.project,
            "new_page_views": settings.new_page_views,
        }
    return {
        name: f"{value.total_seconds():.0f}s" if isinstance(value, timedelta) else str(value)
        for name, value in given.items()
        if value is not None
    }


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        names = (field.name for field in fields(value) if field.name != "post_ids")
        return {name: _plain(getattr(value, name)) for name in names}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value
