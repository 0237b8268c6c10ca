"""How much of an event is people's own words, and how much is passed on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.posts import MINUTE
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


def count_copies(posts: pl.DataFrame, groups: list[Array]) -> list[Copies]:
    """For each group of rows."""
    if "wording" not in posts.columns:
        return [Copies()] * len(groups)
    wordings, reposts, unsigned = (posts[name].to_numpy() for name in ("wording", "repost", "unsigned"))
    authors, times = author_keys(posts), posts["time"].to_physical().to_numpy()
    counts = []
    for rows in groups:
        written = rows[~reposts[rows]]
        originals = written[np.unique(wordings[written], return_index=True)[1]]
        copies, independent = len(rows) - len(originals), len(np.unique(authors[originals]))
        # Posts without authors that come minutes apart may well be one person's, so they rank as one.
        signed, others = originals[~unsigned[originals]], originals[unsigned[originals]]
        sittings = np.unique(times[others] // _SITTING, return_counts=True)[1]
        sources = len(np.unique(authors[signed])) + int(np.ceil(sittings / _MOST_WRITTEN).sum())
        counts.append(Copies(copies, copies > _MOSTLY * len(rows), independent, sources))
    return counts
