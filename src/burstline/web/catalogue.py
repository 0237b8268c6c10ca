"""What events are searched and sorted by, held as columns: a scan of them beats SQL's joins and sorts."""

import threading
from dataclasses import dataclass, field

import polars as pl

from burstline.choosing import TRAITS, Choice, traits
from burstline.events import EVENT, Event, News
from burstline.posts import microseconds
from burstline.store import Store, events
from burstline.text.folding import folded
from burstline.wording import unescaped

_COLUMNS = pl.Schema(
    dict.fromkeys(("id", "status", "storyline", "topic", "words"), pl.String())
    | dict.fromkeys(("start", "end", "detected_at"), pl.Int64())
    | {"score": pl.Float64()}
    | dict(TRAITS)
)
_ORDERS = {
    "rank": [-pl.col("score"), pl.col("start")],
    "time": [-pl.col("start")],
    "detection": [-pl.col("detected_at")],
}
SORTS = tuple(_ORDERS)


@dataclass(frozen=True, kw_only=True)
class Query:
    limit: int
    offset: int = 0
    sort: str = "rank"
    status: str = EVENT
    text: str = ""
    storyline: str = ""
    since: int | None = None
    until: int | None = None
    choice: Choice = field(default_factory=Choice)


class Catalogue:
    """Keeps up with a store by reading only what has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._table, self._revision, self._created = _COLUMNS.to_frame(), 0, None

    def search(self, store: Store, query: Query) -> tuple[list[str], int]:
        """A page of ids, and how many events match."""
        tests = [pl.col("status") == query.status, query.choice.test()]
        if query.storyline:
            tests.append(pl.col("storyline") == query.storyline)
        if query.since is not None:
            tests.append(pl.col("end") >= query.since)
        if query.until is not None:
            tests.append(pl.col("start") < query.until)
        found = self.current(store).filter(tests)
        words = folded(query.text).split()
        for word in sorted(set(words), key=len, reverse=True):  # the longest leaves the least to scan
            found = found.filter(pl.col("words").str.contains(word, literal=True))
        first, *rest = _ORDERS[query.sort]
        # Sorting by several keys is slow, so it is kept to the rows that can be on the page.
        keys = found.select(first).to_series()
        if query.offset >= len(keys):
            return [], len(keys)
        leading = keys.bottom_k(query.offset + query.limit).sort()
        near = found.filter(keys.is_between(leading[query.offset], leading[-1]))
        skipped = query.offset - int((leading < leading[query.offset]).sum())
        return near.sort(first, *rest, "id")["id"].slice(skipped, query.limit).to_list(), len(keys)

    def among(self, store: Store, column: str, values: list[str]) -> list[str]:
        """The events that have one of these values as their `storyline` or `topic`, in order of start."""
        found = self.current(store).filter(pl.col(column).is_in(values), status=EVENT)
        return found.sort("start", "id")["id"].to_list()

    def storylines(
        self, store: Store, limit: int, offset: int, choice: Choice
    ) -> tuple[list[list[str]], int]:
        """A page of storylines, each as its events, ranked as by `storylines_of`; and their total.

        A storyline is listed, whole, if any of its events is chosen.
        """
        found = self.current(store).filter(status=EVENT)
        if choice:
            found = found.filter(
                pl.col("storyline").is_in(found.filter(choice.test())["storyline"].implode())
            )
        lines = found.group_by("storyline")
        ranked = lines.agg("id", pl.col("start").min(), -pl.col("score").pow(2).sum())
        return ranked.sort("score", "start", "storyline")["id"].slice(offset, limit).to_list(), len(ranked)

    def current(self, store: Store) -> pl.DataFrame:
        with self._lock:
            if (created := store.get("created")) != self._created:  # another store has taken its place
                self._table, self._revision, self._created = _COLUMNS.to_frame(), 0, created
            if (revision := events.revision(store.db)) > self._revision:
                rows = [_row(event) for event, _ in events.changed_since(store.db, self._revision)]
                fresh = pl.DataFrame(rows, _COLUMNS, orient="row")
                stale = [*events.gone_since(store.db, self._revision), *fresh["id"]]
                kept = self._table.filter(~pl.col("id").is_in(stale))
                self._table, self._revision = pl.concat([kept, fresh], rechunk=True), revision
            return self._table


def _row(event: Event) -> tuple[object, ...]:
    title = event.wikipedia.title if event.wikipedia else ""
    headlines = (part.headline for part in event.developments)
    quoted = map(unescaped, dict.fromkeys((event.headline, event.first_post, *headlines)))
    words = " ".join([*quoted, *event.segments, *event.hashtags, title])
    times = map(microseconds, (event.start, event.end, event.detected_at))
    names = event.id, event.status, event.storyline, event.topic
    return *names, folded(words), *times, event.score, *traits(News(event))
