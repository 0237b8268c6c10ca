"""Server-sent events: what has changed in a store since a reader last heard."""

import asyncio
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import msgspec
from starlette.concurrency import run_in_threadpool

from burstline.choosing import Choice
from burstline.errors import BurstlineError
from burstline.store import Store, events
from burstline.web import health, stored

_PAUSE = 0.5  # seconds between looks at the store
_MOST_MISSED = 5000  # changes that a returning reader is sent; after more, it is told so


class Updates:
    def __init__(self, path: Path, last_heard: int | None, choice: Choice) -> None:
        self._path, self._choice = path, choice
        self._summarised: tuple[object, ...] = ()
        with Store.read(path) as store:
            now = events.revision(store.db)
        in_reach = last_heard is not None and 0 <= now - last_heard <= _MOST_MISSED
        self._revision = last_heard if last_heard is not None and in_reach else now
        self._has_missed = last_heard is not None and not in_reach

    async def messages(self, is_closing: Callable[[], bool]) -> AsyncIterator[bytes]:
        if self._has_missed:
            yield _message("missed", {})
        while not is_closing():
            try:
                yield await run_in_threadpool(self._news)
            except BurstlineError:  # the store is gone; the reader is told why when it reconnects
                return
            await asyncio.sleep(_PAUSE)

    def _news(self) -> bytes:
        """No transaction outlasts this, since a reader keeps deleted text in the store's log."""
        with Store.read(self._path) as store:
            db, since = store.db, self._revision
            changed = list(events.changed_since(db, since))
            revisions = {event.id: revision for event, revision in changed}
            chosen, others = self._choice.divide([event for event, _ in changed])
            news = [_message("event", stored.event_view(event, revisions[event.id])) for event in chosen]
            gone = [*events.gone_since(db, since), *(event.id for event in others)]
            news += [_message("gone", {"id": event_id}) for event_id in gone]
            self._revision = events.revision(db)
            facts = (
                self._revision,
                store.get("posts"),
                store.get("notes"),
                health.state(health.heartbeat(store)),
            )
            if facts != self._summarised:
                self._summarised = facts
                news.append(b"id: %d\n" % self._revision + _message("summary", stored.summary(store)))
        return b"".join(news) or b":\n\n"  # a comment, which keeps proxies from hanging up


def _message(kind: str, data: object) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (kind.encode(), msgspec.json.encode(data))
