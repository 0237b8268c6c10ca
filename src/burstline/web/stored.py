"""The page's views, built from a store."""

from urllib.parse import quote

from burstline.describe.storylines import storyline_of
from burstline.events import EVENT, Event
from burstline.output import storylines, views
from burstline.output.views import View, Volume
from burstline.posts import HOUR, microseconds, moment
from burstline.settings import Settings
from burstline.store import Store, events, reading
from burstline.web import health
from burstline.web.catalogue import Catalogue

_SAMPLE = 1000  # posts read for an event's view, however large it is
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
    kin = (
        ("storyline", [event.storyline]) if event.status == EVENT else ("topic", [event.id, *event.absorbed])
    )
    earlier, later = storylines.beside(event, catalogue.among(store, *kin))
    view = views.detail(
        event,
        reading.sample(store.db, event, _SAMPLE),
        _volume(store, start - margin, end + margin, _BINS_AROUND_EVENT),
        _named(store, earlier),
        _named(store, later),
        f"api/events/{quote(event.id, safe='')}/posts.csv",
    )
    view["event"]["revision"] = revision
    return view


def storyline(store: Store, event_ids: list[str]) -> View:
    return views.storyline_view(storyline_of(_named(store, event_ids)))


def _volume(store: Store, first: int, last: int, bins: int) -> Volume:
    start, step, empty = views.volume_of([], first, last, bins)
    return Volume(start, step, reading.volume(store.db, start, step, len(empty)))


def _named(store: Store, ids: list[str]) -> list[Event]:
    return [event for event, _ in events.named(store.db, ids)]
