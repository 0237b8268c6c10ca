"""Running a method that works by window on a live stream: a window is tested when the next one begins."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import msgspec
import numpy as np
import polars as pl

from burstline.detectors.archive import Archive
from burstline.detectors.contract import NO_MERGES, Placement, State
from burstline.detectors.window_languages import WindowLanguages
from burstline.detectors.windows import BATCH, Span, spans
from burstline.findings import NOTHING, Finding, Found
from burstline.posts import Posts, detached
from burstline.settings import Settings, zone
from burstline.text.tokens import tokenise
from burstline.text.words import Words, words_of

_OPEN = np.zeros(1, np.int64)  # an archive here holds all its posts as one story


class WindowMethod(Protocol):
    part: int  # the most posts of a period that its driver reads in one piece from a file

    def test(self, posts: pl.DataFrame, span: Span) -> Found:
        """The findings of the next window. `posts` has the archive's columns."""

    def save(self) -> State: ...

    def restore(self, state: State) -> None: ...


def read_again(posts: pl.DataFrame) -> Iterator[Words]:
    """The words of a window's posts, batch by batch, in the languages that they were first read in."""
    for batch in posts.iter_slices(BATCH):
        yield words_of(tokenise(batch["text"]), batch["language"].to_numpy())


class _Owed:
    """The findings of closed windows that nobody has asked for yet, with just their own posts."""

    def __init__(self) -> None:
        self._findings: list[Finding] = []
        self._archive = Archive()

    def add(self, found: Found) -> None:
        first = sum(len(finding.members) for finding in self._findings)
        for finding in found.findings:
            posts = detached(found.posts[finding.members])
            columns = {name: posts[name].to_numpy() for name in ("language", "author_key")}
            self._archive.add(posts, np.zeros(len(posts), np.int64), **columns)
            self._findings.append(replace(finding, members=np.arange(first, first + len(posts))))
            first += len(posts)

    def found(self) -> Found:
        return Found(self._findings, self._archive.members(_OPEN).posts) if self._findings else NOTHING

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        self._archive.forget(ids, authors)

    def ids(self) -> pl.Series:
        return self._archive.ids_in(_OPEN)

    def save(self) -> State:
        if not self._findings:
            return {}
        findings = msgspec.json.encode(self._findings, enc_hook=np.ndarray.tolist)
        return {"findings": np.frombuffer(findings, np.uint8), "found_posts": self.found().posts}

    def restore(self, state: State) -> None:
        if "findings" in state:
            decoder = msgspec.json.Decoder(list[Finding], dec_hook=lambda _, rows: np.array(rows))
            findings = decoder.decode(np.asarray(state["findings"]).tobytes())
            self.add(Found(findings, pl.DataFrame(state["found_posts"])))


class Windowed:
    """A `StreamingDetector` without stories: each post is placed alone."""

    open_stories = 0
    warming_up = False

    def __init__(self, method: WindowMethod, settings: Settings) -> None:
        self._method, self._length, self._zone = method, settings.window_length, zone(settings.timezone)
        self._languages, self._inferring = WindowLanguages(settings, method.part), settings.lang is None
        self._archive = Archive()
        self._start = self._end = self._held = self._posts = 0
        self._owed = _Owed()

    def add(self, posts: Posts, words: Words) -> Placement:
        languages = self._languages.infer(posts) if self._inferring else words.languages
        for start, end, first, stop in spans(posts, self._length, self._zone):
            if self._held and end > self._end:
                self._close()
            if not self._held:
                self._start, self._end = start, end
            stories = np.zeros(stop - first, np.int64)
            self._archive.add(posts[first:stop], stories, language=languages[first:stop])
            self._held += stop - first
        self._posts += len(posts)
        numbers = np.arange(self._posts - len(posts), self._posts)
        return Placement(numbers, np.zeros(len(posts), np.float32), NO_MERGES)

    def changes(self, *, new_only: bool = False) -> Found:
        owed, self._owed = self._owed, _Owed()
        return owed.found()

    def closed(self) -> Callable[[], Found]:
        found = self.changes()
        return lambda: found

    def finish(self) -> Found:
        if self._held:
            self._close()
        return self.changes()

    def notes(self) -> list[str]:
        return []

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        self._archive.forget(ids, authors)
        self._owed.forget(ids, authors)

    def held_ids(self) -> pl.Series:
        return pl.concat([self._archive.ids_in(_OPEN), self._owed.ids()])

    def save(self) -> State:
        return {
            **self._method.save(),
            **self._archive.save(),
            **self._languages.save(),
            "window": np.array([self._start, self._end, self._held, self._posts]),
            **self._owed.save(),
        }

    def restore(self, state: State) -> None:
        self._method.restore(state)
        self._archive.restore(state)
        self._languages.restore(state)
        self._start, self._end, self._held, self._posts = np.array(state["window"]).tolist()
        self._owed = _Owed()
        self._owed.restore(state)

    def _close(self) -> None:
        posts = self._archive.members(_OPEN).posts
        self._owed.add(self._method.test(posts, Span(self._start, self._end, 0, len(posts))))
        self._archive, self._held = Archive(), 0
