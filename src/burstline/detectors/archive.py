"""The posts of the stories that are still open, kept so that their events can be described."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.arrays import Array, offsets_of
from burstline.detectors.contract import State
from burstline.hashing import find_all, index_of, spread
from burstline.posts import SCHEMA, Posts

_SMALLEST_SWEEP = 500_000  # posts; below this, sweeping costs more than it frees
_MOST_CHUNKS = 64
_KEPT = ("id", "time", "author", "text", "links")


class Members(NamedTuple):
    """The posts of some stories: the i-th has posts[rows[offsets[i]:offsets[i + 1]]], in order."""

    posts: pl.DataFrame  # with a column `language`, and any that the detector added
    rows: Array
    offsets: Array

    def of(self, story: int) -> Array:
        return self.rows[self.offsets[story] : self.offsets[story + 1]]


class Archive:
    def __init__(self) -> None:
        self._settled = SCHEMA.to_frame().select(_KEPT)
        self._recent: list[pl.DataFrame] = []
        self._stories = [np.empty(0, np.int64)]
        self._merges: list[Array] = []
        self._size = self._swept_size = 0

    def add(self, posts: Posts, stories: Array, merges: Array, **columns: Array) -> None:
        self._recent.append(
            posts.select(_KEPT).with_columns(pl.Series(name, column) for name, column in columns.items())
        )
        self._stories.append(stories)
        self._merges.append(merges)
        self._size += len(posts)
        if len(self._recent) > _MOST_CHUNKS:
            self._recent = [pl.concat(self._recent, rechunk=True)]
            self._posts()

    def members(self, stories: Array) -> Members:
        which = find_all(index_of(spread(stories)), spread(self._final_stories()))
        rows = np.flatnonzero(which >= 0)
        sizes = np.bincount(which[rows], minlength=len(stories))
        return Members(self._posts(), rows[np.argsort(which[rows], kind="stable")], offsets_of(sizes))

    def sweep(self, wanted: Callable[[], Array], *, now: bool = False) -> None:
        """Now and then, forget the posts of all but the wanted stories."""
        if now or self._size > max(_SMALLEST_SWEEP, 1.5 * self._swept_size):
            stories = self._final_stories()
            keep = find_all(index_of(spread(wanted())), spread(stories)) >= 0
            # Adding "" copies the strings, which would otherwise keep their whole batches alive.
            self._settled = self._posts().filter(keep).with_columns(pl.col(pl.String) + "").rechunk()
            self._stories = [stories[keep]]
            self._size = self._swept_size = len(self._settled)

    def save(self) -> State:
        return {"archive_posts": self._posts(), "archive_stories": self._final_stories().copy()}

    def restore(self, state: State) -> None:
        self._settled, self._stories = (
            pl.DataFrame(state["archive_posts"]),
            [np.array(state["archive_stories"])],
        )
        self._recent, self._merges = [], []
        self._size = self._swept_size = len(self._settled)

    def _posts(self) -> pl.DataFrame:
        if self._recent:
            self._settled = pl.concat([self._settled, *self._recent] if len(self._settled) else self._recent)
            self._recent = []
            if self._settled.n_chunks() > 4 * _MOST_CHUNKS:
                self._settled = self._settled.rechunk()
        return self._settled

    def _final_stories(self) -> Array:
        if len(self._stories) > 1:
            self._stories = [np.concatenate(self._stories)]
        if self._merges:
            self._stories, self._merges = [after_merges(self._stories[0], np.concatenate(self._merges))], []
        return self._stories[0]


def after_merges(stories: Array, merges: Array) -> Array:
    """The story that each of these has become, given rows of (story, the story that it joined)."""
    if not len(merges):
        return stories
    index, final = index_of(spread(merges[:, 0])), merges[:, 1].copy()
    while ((onward := find_all(index, spread(final))) >= 0).any():
        final = np.where(onward >= 0, final[onward], final)
    rows = find_all(index, spread(stories))
    return np.where(rows >= 0, final[rows], stories)
