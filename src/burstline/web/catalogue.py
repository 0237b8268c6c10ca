"""What events are searched and sorted by, held as columns: a scan of them beats SQL's joins and sorts."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from burstline.choosing import TRAITS, Choice, traits
from burstline.events import EVENT, Event, News
from burstline.posts import microseconds
from burstline.store import Store, events, reading
from burstline.text.folding import folded
from burstline.web.search import holding
from burstline.wording import unescaped

_COLUMNS = pl.Schema(
    dict.fromkeys(("id", "status", "storyline", "topic", "words", "place", "confirmation"), pl.String())
    | dict.fromkeys(("start", "end", "detected_at", "news", "revision"), pl.Int64())
    | {"score": pl.Float64()}
    | dict(TRAITS)
)
ORDERS = {
    "rank": [-pl.col("score"), pl.col("start")],
    "time": [-pl.col("start")],
    "oldest": [pl.col("start")],
    "detection": [-pl.col("detected_at")],
}
CONFIRMATIONS = ("confirmed", "unconfirmed", "unchecked")
_SAID = pl.Schema({"id": pl.String(), "revision": pl.Int64(), "said": pl.String()})
_SEARCHED_EVENTS, _SEARCHED_POSTS = 10_000, 200  # the latest events, and so many posts of each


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
    ids: Sequence[str] = ()
    place: str = ""
    confirmation: str = ""
    news_after: int | None = None  # in milliseconds, which a browser can hold
    choice: Choice = field(default_factory=Choice)


class Catalogue:
    """Keeps up with a store by reading only what has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._table, self._revision, self._created = _COLUMNS.to_frame(), 0, None
        self._reading, self._said = threading.Lock(), _SAID.to_frame()

    def matching(self, store: Store, query: Query, in_posts: bool = False) -> pl.DataFrame:
        """The rows that match. `named` is false where only an event's posts have the words."""
        found = self.current(store).with_columns(named=True)
        if query.text:
            posts = [self._posts_of(store, found)] if in_posts else []
            named, anywhere = holding(found["words"], query.text, *posts)
            found = found.with_columns(named=named).filter(anywhere)
        equal = {name: getattr(query, name) for name in ("status", "storyline", "place", "confirmation")}
        tests = [query.choice.test(), *(pl.col(name) == value for name, value in equal.items() if value)]
        if query.ids:
            tests.append(pl.col("id").is_in(query.ids))
        if query.since is not None:
            tests.append(pl.col("end") >= query.since)
        if query.until is not None:
            tests.append(pl.col("start") < query.until)
        if query.news_after is not None:
            tests.append(pl.col("news") > query.news_after)
        return found.filter(tests)

    def search(self, store: Store, query: Query) -> tuple[list[str], int]:
        """A page of ids, and how many events match."""
        found = self.matching(store, query)
        first, *rest = ORDERS[query.sort]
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
                self._said = _SAID.to_frame()
            if (revision := events.revision(store.db)) > self._revision:
                rows = [_row(*pair) for pair in events.changed_since(store.db, self._revision)]
                fresh = pl.DataFrame(rows, _COLUMNS, orient="row")
                stale = [*events.gone_since(store.db, self._revision), *fresh["id"]]
                kept = self._table.filter(~pl.col("id").is_in(stale))
                self._table, self._revision = pl.concat([kept, fresh], rechunk=True), revision
            return self._table

    def _posts_of(self, store: Store, table: pl.DataFrame) -> pl.Series:
        """The text of each row's posts. It is read at the first search, and again if its event changes."""
        key = ["id", "revision"]
        wanted = table.top_k(_SEARCHED_EVENTS, by="end").select(key)
        with self._reading:
            unread = wanted.join(self._said, on=key, how="anti")
            texts = reading.texts(store.db, unread["id"].to_list(), _SEARCHED_POSTS)
            read = unread.with_columns(
                said=pl.Series([folded(unescaped(one)) for one in texts], dtype=pl.String)
            )
            self._said = said = pl.concat([self._said.join(wanted, on=key, how="semi"), read])
        return table.select(key).join(said, on=key, how="left", maintain_order="left")["said"].fill_null("")


def _row(event: Event, revision: int) -> tuple[object, ...]:
    page, place, parts = event.wikipedia, event.place, event.developments
    quoted = dict.fromkeys((event.headline, event.first_post, *(part.headline for part in parts)))
    titles = page.title if page else "", place.name if place else ""
    words = " ".join([*map(unescaped, quoted), *event.segments, *event.hashtags, *titles])
    names = event.id, event.status, event.storyline, event.topic
    labels = folded(words), place and f"{place.name} ({place.country})", _confirmation(event)
    times = map(microseconds, (event.start, event.end, event.detected_at))
    news = max(map(microseconds, [event.detected_at, *(part.detected_at for part in parts)])) // 1000
    return *names, *labels, *times, news, revision, event.score, *traits(News(event))


def _confirmation(event: Event) -> str | None:
    confirmed, unconfirmed, unchecked = CONFIRMATIONS
    if event.wikipedia:
        return confirmed
    return None if event.checked is None else unconfirmed if event.checked else unchecked
