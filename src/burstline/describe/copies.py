"""How much of an event is people's own words, and how much is passed on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.posts import MINUTE, instants
from burstline.text.authors import author_keys

_MOSTLY = 0.75  # of an event's posts; breaking news is often half headlines that are passed on
_SITTING = 10 * MINUTE
_MOST_WRITTEN = 100  # different posts, by one source in a sitting


class Copies(NamedTuple):
    """As in `Event` and `Features`. The defaults are for a method that does not tell copies apart."""

    copies: int | None = None
    mostly_copies: bool = False
    independent_authors: int | None = None
    sources: int | None = None


def count_copies(posts: pl.DataFrame, offsets: Array) -> list[Copies]:
    """For each group, where group i is the posts offsets[i]:offsets[i + 1]."""
    count = len(offsets) - 1
    if "wording" not in posts.columns:
        return [Copies()] * count
    wordings, reposts, unsigned = (posts[name].to_numpy() for name in ("wording", "repost", "unsigned"))
    groups, times = row_of_items(offsets), instants(posts["time"])
    written = np.flatnonzero(~reposts)
    originals = written[_number_within(groups, wordings, written)[1]]
    independent = originals[_number_within(groups, author_keys(posts), originals)[1]]
    # Posts without authors that come minutes apart may well be one person's, so they rank as one.
    others = originals[unsigned[originals]]
    sittings, firsts = _number_within(groups, times // _SITTING, others)
    writers = np.repeat(others[firsts], -(-np.bincount(sittings) // _MOST_WRITTEN))
    sources = np.append(independent[~unsigned[independent]], writers)
    counts = (
        np.bincount(groups[rows], minlength=count).tolist() for rows in (originals, independent, sources)
    )
    return [
        Copies(size - own, size - own > _MOSTLY * size, authors, voices)
        for size, own, authors, voices in zip(np.diff(offsets).tolist(), *counts, strict=True)
    ]


def count_authors(posts: pl.DataFrame, offsets: Array) -> list[int]:
    groups = row_of_items(offsets)
    firsts = _number_within(groups, author_keys(posts), slice(None))[1]
    return list(np.bincount(groups[firsts], minlength=len(offsets) - 1).tolist())


def are_anonymous(posts: pl.DataFrame, offsets: Array) -> list[bool]:
    """Whether no post of each group has an author. One who was forgotten since was an author."""
    unsigned = posts["unsigned"] if "unsigned" in posts.columns else posts["author"].is_null()
    signed = np.bincount(row_of_items(offsets)[~unsigned.to_numpy()], minlength=len(offsets) - 1)
    return list((signed == 0).tolist())


def _number_within(groups: Array, values: Array, rows: Array | slice) -> tuple[Array, Array]:
    """Like `number` for the values in these rows, where those of different groups differ."""
    return number(spread(spread(groups[rows]) ^ values[rows].astype(np.uint64)))
