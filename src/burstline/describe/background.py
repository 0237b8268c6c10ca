"""The stream's background: what share of its posts held each stem, at any moment of its past.

A few posts are sampled, by their number and time alone. After every so many, the shares of the commonest
stems are noted in a table, and an event is compared with the last table from before it began. So it makes no
difference when an event is described, nor how the posts were batched. Only hashes are saved.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, offsets_of, row_of_items
from burstline.kernels.hashing import find_all, index_of, spread
from burstline.posts import FEW, MINUTE, Posts, instants
from burstline.text.tokens import LINK
from burstline.text.words import WordReader, Words

_YOUTH = 1024  # a stream of n posts has one in about 1 + n / _YOUTH sampled,
_STRIDE = 32  # and besides that one in so many, though no more than one a minute
_ROUND = 128  # sampled posts from one table to the next
_FADING = 7 / 8  # in each round, so that about a thousand sampled posts count
_COUNTED = 4096  # stems
_NOTED = 512  # stems in a table; for rarer ones the language is as good a guide
_TABLES = 2048  # kept by a live run: six months at least
_HALF = np.uint64(32)

_USES = np.dtype([("stem", np.uint32), ("posts", np.float32)])


class _Table(NamedTuple):
    time: int  # of its last sampled post
    shares: Array  # of _USES


class Background:
    """One thread may add posts while others ask about a time that it has passed."""

    def __init__(self, lang: str | None = None) -> None:
        self._reader = WordReader(lang)
        self._posts = self._minute = self._sampled = 0
        self._counts = np.empty(0, _USES)
        self._pending = np.empty(0, np.uint32)  # the stems of this round's posts
        self._tables: list[_Table] = []
        self._unread: list[Posts] = []  # sampled from small batches, and read together as the round ends

    def add(self, posts: Posts) -> None:
        """Take the next posts."""
        if len(rows := self._sample(instants(posts["time"]))):
            self._unread.append(posts if len(rows) == len(posts) else posts[rows])
            if len(posts) > FEW or self._sampled % _ROUND + sum(map(len, self._unread)) >= _ROUND:
                self._read()

    def passing(self, batches: Iterable[Posts]) -> Iterator[Posts]:
        """The same batches, each added on its way."""
        for posts in batches:
            self.add(posts)
            yield posts

    def shares(self, stems: Array, groups: Array, times: Array) -> Array:
        """For each stem, the share of posts that held it before times[its group]. It is 0 for a rare one."""
        tables = [bisect_left(self._tables, time, key=lambda table: table.time) for time in times.tolist()]
        used = sorted(set(tables) - {0})
        if not used:
            return np.zeros(len(stems), np.float32)
        noted = [self._tables[table - 1].shares for table in used]
        known = np.concatenate(noted)
        index = index_of(pair_keys(np.repeat(used, [len(shares) for shares in noted]), known["stem"]))
        rows = find_all(index, pair_keys(np.array(tables)[groups], stems))
        return np.asarray(np.append(known["posts"], np.float32(0))[rows])

    def trim(self) -> None:
        """Forget the distant past, once all that has changed has been described."""
        del self._tables[:-_TABLES]

    def save(self) -> dict[str, Array]:
        self._read()
        tables = self._tables
        return {
            "background": np.array([self._posts, self._minute, self._sampled]),
            "background_languages": self._reader.history,
            "background_counts": self._counts,
            "background_pending": self._pending,
            "background_times": np.array([table.time for table in tables], np.int64),
            "background_offsets": offsets_of(np.array([len(table.shares) for table in tables], np.int64)),
            "background_shares": np.concatenate([self._counts[:0], *(table.shares for table in tables)]),
        }

    def restore(self, state: Mapping[str, Array | pl.DataFrame]) -> None:
        """A state without a background leaves it to be learnt from the posts to come."""
        if "background" not in state:
            return
        parts = {name: np.array(state[name]) for name in self.save()}
        self._posts, self._minute, self._sampled = parts["background"].tolist()
        self._reader.history[:] = parts["background_languages"]
        self._counts, self._pending = parts["background_counts"], parts["background_pending"]
        shares = np.split(parts["background_shares"], parts["background_offsets"][1:-1])
        self._tables = list(map(_Table, parts["background_times"].tolist(), shares))

    def _read(self) -> None:
        if not self._unread:
            return
        posts, self._unread = pl.concat(self._unread), []
        owners, stems = _distinct_stems(self._reader.read(posts["text"], posts["lang"]))
        times, done = instants(posts["time"]), 0
        for last in range(_ROUND - 1 - self._sampled % _ROUND, len(posts), _ROUND):
            stop = int(np.searchsorted(owners, last, "right"))
            self._note(int(times[last]), (self._sampled + last + 1) // _ROUND, stems[done:stop])
            done = stop
        self._pending = np.append(self._pending, stems[done:])
        self._sampled += len(posts)

    def _sample(self, times: Array) -> Array:
        """The rows to read, among the next posts."""
        first, self._posts = self._posts, self._posts + len(times)
        ticks = np.ceil(_YOUTH * np.log1p(np.arange(first, self._posts + 1) / _YOUTH))
        chosen = ticks[1:] > ticks[:-1]
        strided = np.arange(-first % _STRIDE, len(times), _STRIDE)
        minutes = np.append(self._minute, times[strided] // MINUTE)
        chosen[strided[minutes[1:] != minutes[:-1]]] = True
        self._minute = int(minutes[-1])
        return np.flatnonzero(chosen)

    def _note(self, time: int, rounds: int, stems: Array) -> None:
        """End a round, whose last posts have these stems."""
        stems, self._pending = np.append(self._pending, stems), self._pending[:0]
        distinct, rows = np.unique(np.append(self._counts["stem"], stems), return_inverse=True)
        counts = np.empty(len(distinct), _USES)
        counts["stem"] = distinct
        counts["posts"] = np.bincount(rows, np.append(self._counts["posts"] * _FADING, np.ones(len(stems))))
        self._counts = counts[np.argsort(-counts["posts"], kind="stable")[:_COUNTED]]
        shares = self._counts[:_NOTED].copy()
        posts = _ROUND * (1 - _FADING**rounds) / (1 - _FADING)
        shares["posts"] = np.maximum(shares["posts"] - 1, 0) / posts  # one use says nothing
        self._tables.append(_Table(time, shares))


def pair_keys(numbers: Array, stems: Array) -> Array:
    """A key for each pair of a stem and a number, such as its post's or its group's."""
    return spread(numbers.astype(np.uint64) << _HALF | stems)


def _distinct_stems(words: Words) -> tuple[Array, Array]:
    """Each pair of a post and a stem that it holds, in order of post."""
    pairs = row_of_items(words.offsets).astype(np.uint64) << _HALF | words.stems
    pairs = np.unique(pairs[words.flags & LINK == 0])
    return (pairs >> _HALF).astype(np.int64), pairs.astype(np.uint32)
