"""The story that each post ended in."""

from collections.abc import Iterable

import polars as pl

from burstline.detectors.archive import settled
from burstline.detectors.contract import Placement
from burstline.sources import Stream


def assignments(stream: Stream, placements: Iterable[Placement]) -> pl.DataFrame:
    """A row per post: its id, story and novelty."""
    stories, novelty = settled(placements)
    ids = pl.concat([pl.Series(dtype=pl.String), *(posts["id"] for posts in stream.columns("id"))])
    return pl.DataFrame({"id": ids, "story": stories, "novelty": novelty})
