"""A result as one HTML file, small enough to mail."""

import json
import os
import re
from collections import defaultdict
from dataclasses import asdict
from itertools import chain, zip_longest
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from burstline.events import EVENT, Event
from burstline.output import page, views
from burstline.output.outcome import Outcome
from burstline.output.storylines import beside
from burstline.output.views import View
from burstline.posts import Posts, microseconds
from burstline.settings import zone
from burstline.system.atomic import replacing
from burstline.wording import counted

if TYPE_CHECKING:
    from burstline.sources import Stream

ROOM = 4_400_000  # bytes of data, which with the page itself stay under 5 MB
_EVENTS_SHARE = 0.8  # of the room at most; the posts for download get what is left
_LONGEST_SHOWN = 2000  # characters of a post; its download has them all
_TIME_BYTES = 42  # of an embedded post's time, with its name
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
        return bool(_SIMULATED.search(file.read(2 * ROOM)))


def data(result: Outcome, room: int = ROOM) -> View:
    """What the page embeds: the strongest events that fit in `room` bytes, then as many posts as do."""
    volume = _volume(result.stream)
    # Events and ongoing topics take turns, so that neither can crowd out the other.
    wanted = [event for event in chain(*zip_longest(result.events, result.ongoing)) if event]
    members = _members(wanted, result.stream)
    details: dict[str, View] = {}
    left = room
    for event in wanted:
        detail = views.detail(event, members[event.id], volume)
        _shorten(detail)
        size = _size(detail) + _size(detail["event"])
        if left - size < room * (1 - _EVENTS_SHARE):
            break
        details[event.id], left = detail, left - size

    shown = [event for event in (*result.events, *result.ongoing) if event.id in details]
    local = zone(result.settings.timezone)
    storylines = _storylines(shown)
    downloads = _fitting([members[event.id] for event in shown], left - sum(map(_size, storylines)))
    for event, posts, storyline in zip(shown, downloads, storylines, strict=True):
        details[event.id] |= {**storyline, "posts": views.post_views(posts, local)}

    notes = []
    if len(shown) < len(wanted):
        notes.append(
            f"To stay small, this report shows the strongest {len(shown):,} of {len(wanted):,} events "
            "and ongoing topics. -o events.csv --ongoing writes them all."
        )
    if partial := sum(
        len(posts) < len(event.post_ids) for event, posts in zip(shown, downloads, strict=True)
    ):
        notes.append(
            f"To stay small, this report holds only the earliest posts of {counted(partial, 'event')} "
            "for download. --posts posts.csv writes them all."
        )
    return {
        "summary": _summary(result, volume, notes),
        "events": [details[event.id]["event"] for event in shown],
        "details": details,
    }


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
    return views.volume_of(
        (posts["time"].to_physical().to_numpy() for posts in stream.columns("time")), first, last
    )


def _members(events: list[Event], stream: "Stream") -> dict[str, Posts]:
    """The posts of each event, from one pass over the stream."""
    ids = pl.Series("id", [name for event in events for name in event.post_ids], pl.String)
    posts = stream.select(ids).select("id", "time", "author", "text", "url")
    posts = ids.to_frame().join(posts, on="id", how="left", maintain_order="left")
    stops = np.cumsum([len(event.post_ids) for event in events]).tolist()
    return {
        event.id: posts[stop - len(event.post_ids) : stop] for event, stop in zip(events, stops, strict=True)
    }


def _fitting(groups: list[Posts], room: int) -> list[Posts]:
    """The earliest posts of each group. All get an equal share of the room, and pass on what they spare."""
    text = pl.struct(pl.exclude("time")).struct.json_encode().str.replace_all("<", r"\u003c", literal=True)
    cost = (text.str.len_bytes().cast(pl.Int64) + _TIME_BYTES).cum_sum()
    costs = [posts.select(cost).to_series() for posts in groups]
    kept = list(groups)
    for done, i in enumerate(sorted(range(len(groups)), key=lambda i: costs[i].tail(1).sum())):
        fits = costs[i].filter(costs[i] <= room // (len(groups) - done))
        kept[i] = groups[i].head(len(fits))
        room -= int(fits.tail(1).sum())
    return kept


def _storylines(events: list[Event]) -> list[dict[str, list[str]]]:
    """For each event, the ids of those before and after it in its storyline. A topic has its events."""
    standing = {name: event.id for event in events for name in (*event.absorbed, event.id)}
    lines = defaultdict(list)
    for event in sorted(events, key=lambda event: (event.start, event.id)):
        if event.status == EVENT:
            lines[event.storyline].append(event.id)
        if event.topic in standing:
            lines[standing[event.topic]].append(event.id)
    return [dict(zip(("earlier", "later"), beside(e, lines[e.storyline]), strict=True)) for e in events]


def _shorten(detail: View) -> None:
    texts = [(post, "text") for post in (detail["first"], *detail["representative"]) if post]
    texts += [(part, "headline") for part in (detail["event"], *detail["event"]["developments"])]
    for view, name in [*texts, (detail["event"], "first_post")]:
        if len(view[name]) > _LONGEST_SHOWN:
            view[name] = view[name][:_LONGEST_SHOWN] + "…"


def _size(view: View) -> int:
    """The bytes that it takes in the page, or a few more."""
    return len(json.dumps(view, ensure_ascii=False).replace("<", r"\u003c").encode())
