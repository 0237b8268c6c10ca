"""The posts of the stories that are still open, kept so that their events can be described."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.detectors.contract import NO_MERGES, Placement, State
from burstline.kernels.arrays import Array, offsets_of
from burstline.kernels.hashing import find_all, index_of, spread
from burstline.posts import FEW, SCHEMA, Posts, detached
from burstline.text.authors import author_keys

_SMALLEST_SWEEP = 500_000  # posts; below this, sweeping costs more than it frees,
_MANY_PASSES = 32  # unless the archive has been read so many times since
_GROWTH = 1.1  # from one look at what a sweep would free to the next
_MOST_CHUNKS, _LEAST_CHUNK = 64, 4000  # the second is in posts, on average
_KEPT = ("id", "time", "author", "text", "links")


class Members(NamedTuple):
    """The posts of some stories: the i-th has posts[rows[offsets[i]:offsets[i + 1]]], in order."""

    posts: pl.DataFrame  # with a column `language`, and any that the detector added
    rows: Array
    offsets: Array
    merged_at: Array  # by post: when the merge came that brought it to its story, or 0

    def of(self, story: int) -> Array:
        return self.rows[self.offsets[story] : self.offsets[story + 1]]


class Archive:
    def __init__(self) -> None:
        self._settled = SCHEMA.to_frame().select(_KEPT)
        self._recent: list[pl.DataFrame] = []
        self._loose: list[tuple[Posts, dict[str, Array]]] = []  # small batches, which share one frame later
        self._stories = [np.empty(0, np.int64)]
        self._merged_at = [np.empty(0, np.int64)]
        self._merges: list[Array] = []
        self._size = self._swept_size = self._passes = 0
        self._unwanted_ids: list[str] = []
        self._unwanted_authors: list[str] = []
        self._blanked = np.empty(0, np.int64)

    def add(self, posts: Posts, stories: Array, **columns: Array) -> None:
        if "author_key" not in columns:
            columns["author_key"] = author_keys(posts)
        self._loose.append((posts, columns))
        self._stories.append(stories)
        self._merged_at.append(np.zeros_like(stories))
        self._size += len(posts)
        if len(posts) > FEW or len(self._loose) > _MOST_CHUNKS:
            self._gather()
        if len(self._recent) > _MOST_CHUNKS:
            self._recent = [pl.concat(self._recent, rechunk=True)]
            self._posts()

    def merge(self, merges: Array) -> None:
        """Take rows of (story, the story that it joined, when)."""
        if len(merges):
            self._merges.append(merges)

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        """Blank these posts before any is next read. Finding them takes a pass over all, so it is put off."""
        self._unwanted_ids += ids
        self._unwanted_authors += authors

    def blanked_stories(self) -> Array:
        """The stories that have had a post blanked since this was last asked."""
        self._blank()
        if len(self._blanked):
            self._final_stories()
        stories, self._blanked = self._blanked, self._blanked[:0]
        return stories

    def ids_in(self, stories: Array) -> pl.Series:
        return self._posts()["id"].filter(self._within(stories))

    def members(self, stories: Array) -> Members:
        self._blank()
        self._passes += 1
        which = find_all(index_of(spread(stories)), spread(self._final_stories()))
        kept = which >= 0
        which = which[kept]
        offsets = offsets_of(np.bincount(which, minlength=len(stories)))
        # Filtering goes chunk by chunk, where picking rows by number would first copy the whole archive.
        posts = self._posts().filter(kept)
        return Members(posts, np.argsort(which, kind="stable"), offsets, self._merged_at[0][kept])

    def part(self, stories: Array) -> "Archive":
        """A copy that has only these stories' posts."""
        part, kept = Archive(), self._within(stories)
        part._settled = self._posts().filter(kept).rechunk()
        part._stories, part._merged_at = [self._stories[0][kept]], [self._merged_at[0][kept]]
        part._size = len(part._settled)
        return part

    def sweep(self, wanted: Callable[[], Array], *, now: bool = False) -> None:
        """Forget the posts of all but the wanted stories, once they are the greater part."""
        smallest = _SMALLEST_SWEEP if self._passes < _MANY_PASSES else 0
        if not now and self._size <= max(smallest, _GROWTH * self._swept_size):
            return
        self._blank()
        keep = self._within(wanted())
        if now or 2 * np.count_nonzero(keep) < len(keep):  # all that stays is copied
            self._settled = detached(self._posts().filter(keep))
            self._stories, self._merged_at = [self._stories[0][keep]], [self._merged_at[0][keep]]
            self._size = len(self._settled)
        self._swept_size, self._passes = self._size, 0

    def save(self) -> State:
        self._blank()
        stories = self._final_stories().copy()
        return {
            "archive_posts": self._posts(),
            "archive_stories": stories,
            "archive_merged": self._merged_at[0].copy(),
        }

    def restore(self, state: State) -> None:
        self._settled, self._stories = (
            pl.DataFrame(state["archive_posts"]),
            [np.array(state["archive_stories"])],
        )
        self._merged_at = [np.array(state.get("archive_merged", np.zeros_like(self._stories[0])))]
        self._recent, self._loose, self._merges = [], [], []
        self._size = self._swept_size = len(self._settled)

    def _within(self, stories: Array) -> Array:
        return find_all(index_of(spread(stories)), spread(self._final_stories())) >= 0

    def _blank(self) -> None:
        if not (self._unwanted_ids or self._unwanted_authors):
            return
        posts = self._posts()
        gone = posts["id"].is_in(self._unwanted_ids)
        if self._unwanted_authors:
            gone |= posts["author"].is_in(self._unwanted_authors).fill_null(False)
        self._unwanted_ids, self._unwanted_authors = [], []
        if gone.any():
            kept = pl.when(~gone).then(pl.col("author", "text", "links"))
            self._settled = posts.with_columns(kept).with_columns(pl.col("text").fill_null(""))
            self._blanked = np.union1d(self._blanked, self._final_stories()[gone.to_numpy()])

    def _gather(self) -> None:
        if not self._loose:
            return
        (batches, columns), self._loose = zip(*self._loose, strict=True), []
        posts = reduce(pl.DataFrame.vstack, batches)
        kept = pl.DataFrame([posts[name] for name in _KEPT])
        added = [pl.Series(name, np.concatenate([own[name] for own in columns])) for name in columns[0]]
        # Each batch has buffers of its own for its strings, which every later step would go through.
        self._recent.append((detached(kept.rechunk()) if len(batches) > 1 else kept).hstack(added))

    def _posts(self) -> pl.DataFrame:
        self._gather()
        if self._recent:
            self._settled = pl.concat([self._settled, *self._recent] if len(self._settled) else self._recent)
            self._recent = []
            if self._settled.n_chunks() > min(4 * _MOST_CHUNKS, 4 + self._size // _LEAST_CHUNK):
                self._settled = self._settled.rechunk()
        return self._settled

    def _final_stories(self) -> Array:
        if len(self._stories) > 1:
            self._stories, self._merged_at = (
                [np.concatenate(self._stories)],
                [np.concatenate(self._merged_at)],
            )
        if self._merges:
            merges, self._merges = np.concatenate(self._merges), []
            last = _last_merges(self._stories[0], merges)
            moved = np.flatnonzero(last >= 0)
            self._stories[0][moved], self._merged_at[0][moved] = merges[last[moved], 1:].T
            self._blanked = after_merges(self._blanked, merges)
        return self._stories[0]


def after_merges(stories: Array, merges: Array) -> Array:
    """The story that each of these has become, given rows of (story, the story that it joined)."""
    if not len(merges):
        return stories
    last = _last_merges(stories, merges)
    return np.where(last >= 0, merges[last, 1], stories)


def _last_merges(stories: Array, merges: Array) -> Array:
    """For each story, the row of the merge that ends its chain, or -1."""
    index, last = index_of(spread(merges[:, 0])), np.arange(len(merges) + 1)
    while ((onward := find_all(index, spread(merges[last[:-1], 1]))) >= 0).any():
        last[:-1] = np.where(onward >= 0, last[onward], last[:-1])
    last[-1] = -1
    return last[find_all(index, spread(stories))]


def settled(placements: Iterable[Placement]) -> tuple[Array, Array]:
    """Each post's story after all merges, and its novelty."""
    nothing = Placement(np.empty(0, np.int64), np.empty(0, np.float32), NO_MERGES)
    stories, novelty, merges = map(np.concatenate, zip(nothing, *placements, strict=True))
    return after_merges(stories, merges), novelty
