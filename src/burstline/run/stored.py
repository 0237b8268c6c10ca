"""A store as a `Result`, so that every output of `detect` can be made from it."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl

from burstline.events import EVENT, ONGOING, Event
from burstline.output import tables
from burstline.output.engagement import engagement
from burstline.output.provenance import SettingsInForce
from burstline.posts import DAY, MINUTE, TIME, Posts, moment
from burstline.result import Result
from burstline.run.batch import ranked
from burstline.settings import ReadOptions, Settings
from burstline.sources import InputSummary, Stream
from burstline.store import Store, carried, events, reading
from burstline.wording import counted


class _StoredStream(Stream):
    """A store has let go of most posts. It keeps those of its events, and a count for each minute."""

    def __init__(self, store: Store) -> None:
        self.db, self._span = store.db, reading.span(store.db)
        first, last = map(moment, self._span) if self._span else (None, None)
        notes = [sentence for _, sentence in store.get("notes", [])]
        super().__init__([], InputSummary(store.get("inputs", []), store.get("posts", 0), first, last, notes))

    def columns(self, *names: str) -> Iterator[pl.DataFrame]:
        """`time` alone is known of every post, to the minute. Anything more is known of the events' posts."""
        if names != ("time",):
            yield reading.members(self.db).select(names)
            return
        for day in range(self._span[0], self._span[1] + 1, DAY) if self._span else ():
            counts = reading.volume(self.db, day, MINUTE, DAY // MINUTE)
            if len(times := np.repeat(np.arange(day, day + DAY, MINUTE), counts)):
                yield pl.DataFrame({"time": pl.Series(times).cast(TIME)}).select(names)

    def select(self, ids: pl.Series) -> Posts:
        return reading.named(self.db, ids)


@dataclass(frozen=True, repr=False)
class _StoredResult(Result):
    @property
    def _db(self) -> sqlite3.Connection:
        return cast(_StoredStream, self.stream).db

    def posts(self, *, ongoing: bool = False) -> pl.DataFrame:
        table = events.post_table(self._db, self._rows(ongoing), self.settings.timezone)
        return tables.with_carried(table, carried.of_posts(self._db, table["post_id"]))

    def engagement(self, *, ongoing: bool = False) -> pl.DataFrame:
        listed = self._rows(ongoing)
        return engagement(listed, self.posts(ongoing=ongoing), events.reposts(self._db, listed))

    def summary(self) -> list[str]:
        statuses = [event.status for event in (*self.events, *self.ongoing, *self.unchosen)]
        found, topics = statuses.count(EVENT), statuses.count(ONGOING)
        return [
            f"The store holds {counted(found, 'event')} and {counted(topics, 'ongoing topic')}.",
            *self.notes,
        ]


def stored_result(store: Store) -> Result:
    """It can be used while the store is open."""
    found, topics = (ranked(list(events.whole(store.db, status))) for status in (EVENT, ONGOING))
    settings = SettingsInForce.of(Settings(**store.get("settings", {})), ReadOptions(), "")  # so no digest
    return _StoredResult(found, settings, _StoredStream(store), [], ongoing=topics)


def without_deleted(result: Result) -> Result:
    """A store's tables keep a blank row for a deleted post, but a page should show none."""
    if not isinstance(result.stream, _StoredStream):
        return result
    gone = reading.deleted_members(result.stream.db)

    def present(listed: list[Event]) -> list[Event]:
        return [replace(e, post_ids=[name for name in e.post_ids if name not in gone]) for e in listed]

    return replace(result, events=present(result.events), ongoing=present(result.ongoing))
