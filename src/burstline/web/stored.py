"""The page's views, built from a store."""

from datetime import datetime
from urllib.parse import quote

from burstline.describe.storylines import storyline_of
from burstline.events import EVENT, Event
from burstline.output import storylines, views
from burstline.output.views import View, Volume
from burstline.posts import HOUR, MINUTE, microseconds, moment
from burstline.settings import Settings, zone
from burstline.store import Store, events, reading
from burstline.web import health
from burstline.web.catalogue import Catalogue

_SAMPLE = 1000  # posts read for an event's view, however large it is
_BINS_AROUND_EVENT = 500


def summary(store: Store) -> View:
    beat, span = health.heartbeat(store), reading.span(store.db)
    first, last = (moment(time) for time in span) if span else (None, None)
    view = views.summary(
        Settings(**store.get("settings", {})),
        _volume(store, *(span or (0, 0)), views.stream_bins(*(span or (0, 0)))),
        inputs=store.get("inputs", []),
        posts=store.get("posts", 0),
        first=first,
        last=last,
        events=events.count(store.db, EVENT),
        notes=[sentence for _, sentence in store.get("notes", [])],
        live=True,
        state=health.state(beat),
    )
    return view | {"created": store.get("created"), "revision": events.revision(store.db)}


def event_view(event: Event, revision: int) -> View:
    return views.event_view(event) | {"revision": revision}


def event_views(store: Store, ids: list[str]) -> list[View]:
    return [event_view(*pair) for pair in events.named(store.db, ids)]


def now(store: Store) -> datetime | None:
    """The end of the last minute that has posts."""
    span = reading.span(store.db)
    return moment(span[1] + MINUTE - 1) if span else None


def detail(store: Store, catalogue: Catalogue, event_id: str, shown: list[str]) -> View:
    """The posts in `shown` keep their places among the representative ones, unless they are gone."""
    [(event, revision)] = events.named(store.db, [event_id])
    start, end = map(microseconds, (event.start, max(event.end, event.detected_at)))
    margin = (end - start) // 2 + HOUR
    kin = (
        ("storyline", [event.storyline]) if event.status == EVENT else ("topic", [event.id, *event.absorbed])
    )
    earlier, later = storylines.beside(event, catalogue.among(store, *kin))
    wanted = [event.first_post_id, event.headline_post_id or "", *views.sources(event), *shown]
    posts = reading.sample(store.db, event.id, _SAMPLE, wanted)
    volume = _volume(store, start - margin, end + margin, _BINS_AROUND_EVENT)
    view = views.detail(event, posts, volume, now(store))
    kept = views.post_views(posts.filter(posts["id"].is_in(shown)), zone(store.timezone))
    kept.sort(key=lambda post: shown.index(post["id"]))
    fresh = [post for post in view["representative"] if post["id"] not in shown]
    return view | {
        "event": event_view(event, revision),
        "representative": [*kept, *fresh][: max(len(kept), len(view["representative"]))],
        "earlier": event_views(store, earlier),
        "later": event_views(store, later),
        "download": f"api/events/{quote(event.id, safe='')}/posts.csv",
    }


def storyline(store: Store, event_ids: list[str]) -> View:
    return views.storyline_view(storyline_of(_named(store, event_ids)))


def _volume(store: Store, first: int, last: int, bins: int) -> Volume:
    start, step, empty = views.volume_of([], first, last, bins)
    return Volume(start, step, reading.volume(store.db, start, step, len(empty)))


def _named(store: Store, ids: list[str]) -> list[Event]:
    return [event for event, _ in events.named(store.db, ids)]
