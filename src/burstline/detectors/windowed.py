"""Running a method that works by window on a live stream: a window is tested when the next one begins."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import Archive
from burstline.detectors.contract import NO_MERGES, Describing, Placement, State
from burstline.detectors.windows import BATCH, Span, spans
from burstline.events import Event
from burstline.posts import Posts
from burstline.text.tokens import tokenise
from burstline.text.words import Words, words_of

_OPEN = np.zeros(1, np.int64)  # the archive holds the open window as its only story


class WindowMethod(Protocol):
    def test(self, posts: pl.DataFrame, span: Span) -> list[Event]:
        """The events of the next window. `posts` has the archive's columns."""

    def save(self) -> State: ...

    def restore(self, state: State) -> None: ...


def read_again(posts: pl.DataFrame) -> Iterator[Words]:
    """The words of a window's posts, batch by batch, in the languages that they were first read in."""
    for batch in posts.iter_slices(BATCH):
        yield words_of(tokenise(batch["text"]), batch["language"].to_numpy())


class Windowed:
    """A `StreamingDetector` without stories: each post is placed alone."""

    open_stories = 0
    warming_up = False

    def __init__(self, method: WindowMethod, length: timedelta, zone: ZoneInfo) -> None:
        self._method, self._length, self._zone = method, length, zone
        self._archive = Archive()
        self._start = self._end = self._held = self._posts = 0
        self._owed: list[Event] = []

    def add(self, posts: Posts, words: Words) -> Placement:
        for start, end, first, stop in spans(posts, self._length, self._zone):
            if self._held and end > self._end:
                self._close()
            if not self._held:
                self._start, self._end = start, end
            stories = np.zeros(stop - first, np.int64)
            self._archive.add(posts[first:stop], stories, NO_MERGES, language=words.languages[first:stop])
            self._held += stop - first
        self._posts += len(posts)
        numbers = np.arange(self._posts - len(posts), self._posts)
        return Placement(numbers, np.zeros(len(posts), np.float32), NO_MERGES)

    def changes(self, *, new_only: bool = False) -> list[Event]:
        events, self._owed = self._owed, []
        return events

    def closed(self) -> Describing:
        return self.changes().copy

    def finish(self) -> list[Event]:
        if self._held:
            self._close()
        return self.changes()

    def notes(self) -> list[str]:
        return []

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        self._archive.forget(ids, authors)

    def held_ids(self) -> pl.Series:
        return self._archive.ids_in(_OPEN)

    def save(self) -> State:
        return {
            **self._method.save(),
            **self._archive.save(),
            "window": np.array([self._start, self._end, self._held, self._posts]),
            "owed": np.frombuffer(msgspec.json.encode(self._owed), np.uint8),
        }

    def restore(self, state: State) -> None:
        self._method.restore(state)
        self._archive.restore(state)
        self._start, self._end, self._held, self._posts = np.array(state["window"]).tolist()
        self._owed = msgspec.json.decode(np.asarray(state["owed"]).tobytes(), type=list[Event])

    def _close(self) -> None:
        posts = self._archive.members(_OPEN).posts
        self._owed += self._method.test(posts, Span(self._start, self._end, 0, len(posts)))
        self._archive, self._held = Archive(), 0
