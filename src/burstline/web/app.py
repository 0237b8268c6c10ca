"""The addresses that the server answers. Each request has a read-only connection of its own."""

import codecs
from collections.abc import Callable
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, urlencode

import polars as pl
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from burstline.errors import BurstlineError
from burstline.output import files, page, views
from burstline.posts import microseconds
from burstline.settings import CHOICES, zone
from burstline.store import Store, events, reading
from burstline.web import atom, health, listing, parameters, stored
from burstline.web.access import Guard
from burstline.web.catalogue import Catalogue, Query
from burstline.web.updates import Updates

_FEED_ENTRIES = 50


def create(path: Path, token: str | None, is_closing: Callable[[], bool]) -> ASGIApp:
    site = _Site(path, is_closing)

    def route(address: str, answer: Callable[[Request, Store], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            with Store.read(path) as store:
                return answer(request, store)

        return Route(address, endpoint)

    routes = [
        Route("/", site.page),
        Route("/api/stream", site.stream),
        route("/api/summary", site.summary),
        route("/api/events", site.events),
        route("/api/events/{id}", site.detail),
        route("/api/events/{id}/posts", site.posts),
        route("/api/events/{id}/posts.csv", site.download),
        route("/api/listing", site.listing),
        route("/api/tally", site.tally),
        route("/api/storylines", site.storylines),
        route("/api/storylines/{id}", site.storyline),
        route("/feed.atom", site.feed),
        route("/healthz", site.health),
        route("/metrics", site.metrics),
    ]
    return Guard(
        Starlette(routes=routes, exception_handlers={HTTPException: _error, BurstlineError: _error}), token
    )


class _Site:
    def __init__(self, path: Path, is_closing: Callable[[], bool]) -> None:
        self._path, self._is_closing, self._catalogue = path, is_closing, Catalogue()
        with Store.read(path) as store:  # so that the first reader does not wait for these to load
            for event_id in self._catalogue.search(store, Query(limit=1))[0]:
                stored.detail(store, self._catalogue, event_id, [])

    def page(self, _: Request) -> Response:
        return HTMLResponse(page.render(None), headers={"Content-Security-Policy": page.policy()})

    def stream(self, request: Request) -> Response:
        last_heard = parameters.whole_number(request.headers.get("last-event-id", ""))
        updates = Updates(self._path, last_heard, parameters.choice(request.query_params))
        unbuffered = {"X-Accel-Buffering": "no"}  # for nginx
        return StreamingResponse(updates.messages(self._is_closing), 200, unbuffered, "text/event-stream")

    def summary(self, _: Request, store: Store) -> Response:
        return JSONResponse(stored.summary(store))

    def events(self, request: Request, store: Store) -> Response:
        ids, total = self._catalogue.search(store, parameters.query(request.query_params, store.timezone))
        return JSONResponse({"events": stored.event_views(store, ids), "total": total})

    def listing(self, request: Request, store: Store) -> Response:
        layout, now = parameters.layout(request.query_params, store.timezone), stored.now(store)
        found, whole = self._matching(request, store), self._catalogue.current(store)
        return JSONResponse(listing.listing(found, whole, layout, microseconds(now) if now else 0))

    def tally(self, request: Request, store: Store) -> Response:
        return JSONResponse(listing.tally(self._matching(request, store)))

    def _matching(self, request: Request, store: Store) -> pl.DataFrame:
        query = parameters.query(request.query_params, store.timezone, for_page=True)
        return self._catalogue.matching(store, query, in_posts=True)

    def detail(self, request: Request, store: Store) -> Response:
        shown = request.query_params.getlist("shown")
        return JSONResponse(stored.detail(store, self._catalogue, _event_id(request, store), shown))

    def posts(self, request: Request, store: Store) -> Response:
        posts, total = reading.page(
            store.db, _event_id(request, store), *parameters.paging(request.query_params)
        )
        return JSONResponse({"posts": views.post_views(posts, zone(store.timezone)), "total": total})

    def download(self, request: Request, store: Store) -> Response:
        event = events.get(store.db, _event_id(request, store))
        file = BytesIO()
        if request.query_params.get("bom"):  # by which Excel knows UTF-8
            file.write(codecs.BOM_UTF8)
        files.write_csv(events.post_table(store.db, [event], store.timezone), file)
        name = quote(f"event-{event.id}-posts.csv", safe="")
        attached = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(file.getvalue(), 200, attached, "text/csv")

    def storylines(self, request: Request, store: Store) -> Response:
        given = request.query_params
        lines, total = self._catalogue.storylines(
            store, *parameters.paging(given, CHOICES), parameters.choice(given)
        )
        return JSONResponse({"storylines": [stored.storyline(store, ids) for ids in lines], "total": total})

    def storyline(self, request: Request, store: Store) -> Response:
        if ids := self._catalogue.among(store, "storyline", [request.path_params["id"]]):
            return JSONResponse(stored.storyline(store, ids))
        raise HTTPException(404, "There is no storyline with this id. /api/storylines lists them.")

    def feed(self, request: Request, store: Store) -> Response:
        choice = parameters.choice(request.query_params)
        ids, _ = self._catalogue.search(store, Query(limit=_FEED_ENTRIES, sort="detection", choice=choice))
        latest = [event for event, _ in events.named(store.db, ids)]
        created = datetime.fromisoformat(store.get("created", datetime.now(UTC).isoformat()))
        document = atom.feed(latest, str(request.base_url), created, urlencode(choice.options, doseq=True))
        return Response(document, media_type="application/atom+xml")

    def health(self, _: Request, store: Store) -> Response:
        beat = health.heartbeat(store)
        return JSONResponse({"state": health.state(beat)}, 200 if health.is_healthy(beat) else 503)

    def metrics(self, _: Request, store: Store) -> Response:
        return Response(health.metrics(health.heartbeat(store)), media_type=CONTENT_TYPE_LATEST)


def _event_id(request: Request, store: Store) -> str:
    if event_id := events.survivor(store.db, request.path_params["id"]):
        return event_id
    raise HTTPException(404, "There is no event with this id. /api/events lists them.")


def _error(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    return JSONResponse({"error": str(error)}, 503)
