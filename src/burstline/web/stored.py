"""The page's views, built from a store."""

from urllib.parse import quote

from burstline.events import EVENT, Event
from burstline.output import views
from burstline.output.views import View, Volume
from burstline.posts import HOUR, microseconds, moment
from burstline.settings import Settings
from burstline.store import Store, events, reading
from burstline.web import health
from burstline.web.catalogue import Catalogue

_SAMPLE = 1000  # posts read for an event's view, however large it is
_STORYLINE = 10  # events before, and after
_BINS_AROUND_EVENT = 500


def summary(store: Store) -> View:
    beat, span = health.heartbeat(store), reading.span(store.db)
    first, last = (moment(time) for time in span) if span else (None, None)
    return views.summary(
        Settings(**store.get("settings", {})),
        _volume(store, *(span or (0, 0)), views.STREAM_BINS),
        inputs=store.get("inputs", []),
        posts=store.get("posts", 0),
        first=first,
        last=last,
        events=events.count(store.db, EVENT),
        notes=[sentence for _, sentence in store.get("notes", [])],
        live=True,
        state=health.state(beat),
    )


def event_view(event: Event, revision: int) -> View:
    return views.event_view(event) | {"revision": revision}


def detail(store: Store, catalogue: Catalogue, event_id: str) -> View:
    [(event, revision)] = events.named(store.db, [event_id])
    start, end = map(microseconds, (event.start, max(event.end, event.detected_at)))
    margin = (end - start) // 2 + HOUR
    view = views.detail(
        event,
        reading.sample(store.db, event, _SAMPLE),
        _volume(store, start - margin, end + margin, _BINS_AROUND_EVENT),
        _earlier(store, event),
        _later(store, catalogue, event),
        f"api/events/{quote(event.id, safe='')}/posts.csv",
    )
    view["event"]["revision"] = revision
    return view


def _volume(store: Store, first: int, last: int, bins: int) -> Volume:
    start, step, empty = views.volume_of([], first, last, bins)
    return Volume(start, step, reading.volume(store.db, start, step, len(empty)))


def _earlier(store: Store, event: Event) -> list[Event]:
    line = {event.id: event}
    while event.follows and len(line) <= _STORYLINE:
        parent = events.survivor(store.db, event.follows)
        if parent is None or parent in line:
            break
        line[parent] = event = events.get(store.db, parent)
    return list(line.values())[:0:-1]


def _later(store: Store, catalogue: Catalogue, event: Event) -> list[Event]:
    line, newest = {event.id: event}, [event]
    while newest and len(line) <= _STORYLINE:
        names = [name for parent in newest for name in (parent.id, *parent.absorbed)]
        ids = [child for child in catalogue.followers(store, names) if child not in line]
        newest = [child for child, _ in events.named(store.db, ids)]
        line |= {child.id: child for child in newest}
    return sorted(list(line.values())[1:], key=lambda child: child.start)[:_STORYLINE]
