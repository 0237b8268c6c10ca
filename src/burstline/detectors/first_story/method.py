"""The stages of first story detection, and when a thread is reported."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from burstline.detectors.archive import Archive
from burstline.detectors.contract import NO_MERGES, Placement, State
from burstline.detectors.first_story.hyperplanes import buckets_of
from burstline.detectors.first_story.neighbours import MEMORY, Index, search
from burstline.detectors.first_story.threads import Threads, link
from burstline.detectors.first_story.vectors import Frequencies, Vectors, weigh
from burstline.events import Features
from burstline.findings import NOTHING, OPENING, Finding, Found, Opening, event_id
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import DAY, MICROSECOND, Posts
from burstline.settings import Settings, duration
from burstline.text.words import Words

_STALE = -1  # told before, but to be told again
# A spell that is large enough: when it began, when it is to be reported, and its size when it last was.
_CANDIDATE = np.dtype([(name, np.int64) for name in ("spell", "start", "due", "told")])


class FirstStory:
    """A `StreamingDetector`. A thread is reported once it is large enough and older than the deferral."""

    warming_up = False

    def __init__(self, settings: Settings) -> None:
        self._by_size = settings.rank == "size"
        self._min_size = settings.in_force("min_size")
        deferral = duration(settings.in_force("deferral"))
        self._deferral = deferral // MICROSECOND
        self._span = max(DAY, self._deferral)
        self._frequencies, self._vectors = Frequencies.new(), Vectors.new(MEMORY)
        self._index, self._threads = Index.new(), Threads.new()
        self._archive = Archive()
        self._candidates: Array = np.empty(0, _CANDIDATE)
        self._posts = self._clock = self._largest = 0

    def add(self, posts: Posts, words: Words) -> Placement:
        times = posts["time"].to_physical().to_numpy(writable=True)
        vectors = weigh(words, self._frequencies)
        neighbours, cosines = search(vectors, buckets_of(vectors), self._posts, self._vectors, self._index)
        links = link(neighbours, cosines, times, self._posts, self._span, self._threads)

        grown = links.sizes == self._min_size
        new = np.zeros(grown.sum(), _CANDIDATE)
        new["spell"], new["start"] = links.spells[grown], links.starts[grown]
        new["due"] = np.maximum(new["start"] + self._deferral, times[grown])
        self._candidates = np.append(self._candidates, new)
        if len(posts):
            self._posts, self._clock = self._posts + len(posts), int(times[-1])
            self._largest = max(self._largest, int(links.sizes.max()))
            self._archive.add(posts, links.spells, language=words.languages)
            self._archive.sweep(self._wanted)
        return Placement(links.threads.copy(), 1 - cosines, NO_MERGES)

    def changes(self, *, new_only: bool = False) -> Found:
        if not new_only:
            self._mark_blanked()
        return self._report(self._candidates["told"] == 0 if new_only else True)

    def closed(self) -> Callable[[], Found]:
        found = self._report(False)
        return lambda: found

    def finish(self) -> Found:
        self._mark_blanked()
        found = self._tell(np.ones(len(self._candidates), bool))
        self._candidates = self._candidates[:0]
        return found

    def notes(self) -> list[str]:
        if not 0 < self._largest < self._min_size:
            return []
        return [
            f"No thread reached {self._min_size:,} posts; the largest had {self._largest:,}. "
            "A lower --min-size reports smaller ones."
        ]

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        self._archive.forget(ids, authors)

    def held_ids(self) -> pl.Series:
        return self._archive.ids_in(self._wanted())

    @property
    def open_stories(self) -> int:
        return len(self._wanted())

    def save(self) -> State:
        self._mark_blanked()
        self._archive.sweep(self._wanted, now=True)
        return {
            **self._arrays(),
            **self._archive.save(),
            "candidates": self._candidates.copy(),
            "progress": np.array([self._posts, self._clock, self._largest]),
        }

    def restore(self, state: State) -> None:
        for name, array in self._arrays().items():
            array[:] = state[name]
        self._archive.restore(state)
        self._candidates = np.array(state["candidates"])
        self._posts, self._clock, self._largest = np.array(state["progress"]).tolist()

    def _report(self, even_if_open: Array | bool) -> Found:
        due = self._candidates["due"] <= self._clock
        closed = due & ~self._open(self._candidates["spell"], self._candidates["start"])
        found = self._tell(closed | (due & even_if_open))
        self._candidates = self._candidates[~closed]
        return found

    def _mark_blanked(self) -> None:
        told = self._candidates["told"]
        told[np.isin(self._candidates["spell"], self._archive.blanked_stories()) & (told > 0)] = _STALE

    def _arrays(self) -> dict[str, Array]:
        return {
            f"{type(part).__name__.lower()}_{name}": array
            for part in (self._frequencies, self._vectors, self._index, self._threads)
            for name, array in part._asdict().items()
        }

    def _open(self, spells: Array, starts: Array) -> Array:
        """Which of these spells a later post could still join."""
        return (self._posts - spells < MEMORY) & (self._clock - starts <= self._span)

    def _wanted(self) -> Array:
        recent = np.arange(max(self._posts - MEMORY, 0), self._posts)
        still_open = recent[self._open(recent, self._threads.starts[recent % MEMORY])]
        return np.append(still_open, np.setdiff1d(self._candidates["spell"], still_open, assume_unique=True))

    def _tell(self, asked: Array) -> Found:
        """Those of the candidates asked for that have grown since they were last returned."""
        if not asked.any():
            return NOTHING
        rows = np.flatnonzero(asked)
        members = self._archive.members(self._candidates["spell"][rows])
        sizes = np.diff(members.offsets)
        grown = np.flatnonzero(sizes > self._candidates["told"][rows])
        self._candidates["told"][rows] = sizes
        if not len(grown):
            return NOTHING
        keys = hash_texts(members.posts["id"].gather(members.rows[members.offsets[grown]]))
        findings = []
        for i, key in zip(grown.tolist(), keys.tolist(), strict=True):
            due = int(self._candidates["due"][rows[i]])
            features = Features(strength=float(sizes[i]) if self._by_size else None)
            name, own = event_id(key, due), members.of(i)
            opening = Opening(name, due, own[: min(self._min_size, OPENING)].tolist())
            findings.append(Finding(name, due, own, features, openings=[opening]))
        return Found(findings, members.posts)
