"""A result as one HTML file, small enough to mail."""

import base64
import gzip
import os
import re
from collections import defaultdict
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import polars as pl

from burstline.describe.storylines import storylines_of
from burstline.events import EVENT, Event
from burstline.kernels.arrays import Array
from burstline.output import page, views
from burstline.output.outcome import Outcome
from burstline.output.storylines import beside
from burstline.output.views import View
from burstline.posts import Posts, microseconds
from burstline.system.atomic import replacing
from burstline.wording import counted

if TYPE_CHECKING:
    from burstline.sources import Stream

ROOM = 9_600_000  # bytes of packed data, which with the page itself stay under 10 MB
_REPRESENTED = 500  # the strongest events, for which representative posts are chosen
_LONGEST_SHOWN = 2000  # characters of a post; its download has them all
_POST_BYTES = 40  # of a post's time and punctuation
_TRIAL = 16  # this much less than the room is packed first, to learn how well the posts shrink
_MOST_SHRINKAGE = 8  # lest a browser have to unpack hundreds of megabytes of copies
_SPARE, _TRIES = 0.95, 3  # the share of the room to aim for, and how often
_SIMULATED = re.compile(rb'"simulated": ?true')


def write(result: Outcome, path: Path) -> None:
    document = page.render(data(result)).encode()
    with replacing(path) as file:
        file.write(document)


def is_demo(path: Path) -> bool:
    """Whether a file is a report on a simulated stream. Quotes in a post are escaped, so none can pose so."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(_SIMULATED.search(file.read(ROOM)))


def data(result: Outcome, room: int = ROOM) -> View:
    """What the page embeds: every event, and then as many posts as fit in `room` bytes."""
    volume, last = _volume(result.stream), result.stream.summary.last
    # Events and ongoing topics take turns, so that neither can crowd out the other.
    events = [event for event in chain(*zip_longest(result.events, result.ongoing)) if event]
    members = _members(events, result.stream)
    details = [
        _shortened(views.detail(event, posts, volume, last, is_represented=rank < _REPRESENTED)) | kin
        for rank, (event, posts, kin) in enumerate(zip(events, members, _kin(events), strict=True))
    ]
    for detail, posts in zip(details, members, strict=True):
        detail["downloadable"] = len(posts)  # an event still counts those that were deleted
    lines = [views.storyline_view(line) for line in storylines_of(result.events)]
    packed = _packed({"details": details, "storylines": lines})
    held, packed_posts = _fitting(events, members, room - len(packed), result.settings.timezone)

    notes = []
    if partial := sum(count < len(posts) for count, posts in zip(held, members, strict=True)):
        notes.append(
            f"To stay small, this report holds only the earliest posts of {counted(partial, 'event')}, "
            "to search and to download. --posts posts.csv writes them all."
        )
    return {"summary": _summary(result, volume, notes), "events": packed, "held": held, "posts": packed_posts}


def _packed(value: object) -> str:
    return base64.b64encode(gzip.compress(msgspec.json.encode(value), 4, mtime=0)).decode()


def _summary(result: Outcome, volume: views.Volume, notes: list[str]) -> View:
    read = result.stream.summary
    notes = [*read.notes, *result.notes, *notes]
    # A report travels, and the names of its author's folders should not go with it.
    paths = map(PurePath, [*read.inputs, *result.settings.pageview_paths])  # spelt as the notes spell them
    for path in sorted(paths, key=lambda path: -len(str(path))):
        notes = [note.replace(str(path), path.name or str(path)) for note in notes]
    summary = views.summary(
        result.settings,
        volume,
        inputs=read.inputs,
        posts=read.posts,
        first=read.first,
        last=read.last,
        events=len(result.events),
        notes=notes,
        simulated=result.simulated,
    )
    given = {name: str(value) for name, value in asdict(result.reading).items() if value}
    given.pop("columns", None)  # it bears on other outputs only
    summary["settings"] = given | summary["settings"]
    return summary


def _volume(stream: "Stream") -> views.Volume:
    first, last = (microseconds(t) if t else 0 for t in (stream.summary.first, stream.summary.last))
    times = (posts["time"].to_physical().to_numpy() for posts in stream.columns("time"))
    return views.volume_of(times, first, last, views.stream_bins(first, last))


def _members(events: list[Event], stream: "Stream") -> list[Posts]:
    """The posts of each event, from one pass over the stream."""
    ids = pl.Series("id", [name for event in events for name in event.post_ids], pl.String)
    posts = stream.select(ids).select("id", "time", "author", "text", "url")
    posts = ids.to_frame().join(posts, on="id", how="left", maintain_order="left")
    stops = np.cumsum([len(event.post_ids) for event in events]).tolist()
    return [posts[stop - len(event.post_ids) : stop] for event, stop in zip(events, stops, strict=True)]


def _fitting(events: list[Event], groups: list[Posts], room: int, timezone: str) -> tuple[list[int], str]:
    """How many of each event's earliest posts fit, and those posts, packed."""
    if not events:
        return [], _packed({})
    posts, sizes = pl.concat(groups, rechunk=True), [len(group) for group in groups]
    starts = np.cumsum([0, *sizes[:-1]]).tolist()
    length = pl.sum_horizontal(pl.exclude("time").str.len_bytes().cast(pl.Int64)) + _POST_BYTES
    each = posts.select(length).to_series().to_numpy()
    costs = [each[start : start + size].cumsum() for start, size in zip(starts, sizes, strict=True)]
    local = pl.col("time").dt.convert_time_zone(timezone).dt.to_string("%FT%T%.f%:z")
    posts = posts.with_columns(local)

    budget, tries = room / _TRIAL if each.sum() > room else room, 0
    while True:
        held, tries = _shared(costs, budget), tries + 1
        kept = zip(events, starts, held, strict=True)
        packed = _packed({event.id: posts.slice(at, n).to_dict(as_series=False) for event, at, n in kept})
        spent = sum(int(cost[:n][-1:].sum()) for cost, n in zip(costs, held, strict=True))
        is_enough = held == sizes or tries >= _TRIES or len(packed) > _SPARE**2 * room
        if is_enough and (len(packed) <= room or not spent):
            return held, packed
        budget = _SPARE * room * (min(spent / len(packed), _MOST_SHRINKAGE) if spent else 1)


def _shared(costs: list[Array], budget: float) -> list[int]:
    """How many posts each event can afford. The nth has a share of 1/n, and passes on what it spares."""
    held, shares = [0] * len(costs), 1 / np.arange(1, len(costs) + 1)
    left = shares.sum()
    for i in sorted(range(len(costs)), key=lambda i: costs[i][-1:].sum() / shares[i]):
        held[i] = int(np.searchsorted(costs[i], budget * shares[i] / left, "right"))
        budget, left = budget - costs[i][: held[i]][-1:].sum(), left - shares[i]
    return held


def _kin(events: list[Event]) -> list[dict[str, list[str]]]:
    """For each event, the ids of those before and after it in its storyline. A topic has its events."""
    standing = {name: event.id for event in events for name in (*event.absorbed, event.id)}
    lines = defaultdict(list)
    for event in sorted(events, key=lambda event: (event.start, event.id)):
        if event.status == EVENT:
            lines[event.storyline].append(event.id)
        if event.topic in standing:
            lines[standing[event.topic]].append(event.id)
    return [dict(zip(("earlier", "later"), beside(e, lines[e.storyline]), strict=True)) for e in events]


def _shortened(detail: View) -> View:
    del detail["event"]["features"]  # the page shows none
    texts = [(post, "text") for post in (detail["first"], *(detail["representative"] or ())) if post]
    texts += [(part, "headline") for part in (detail["event"], *detail["event"]["developments"])]
    for view, name in [*texts, (detail["event"], "first_post")]:
        if len(view[name]) > _LONGEST_SHOWN:
            view[name] = view[name][:_LONGEST_SHOWN] + "…"
    return detail
