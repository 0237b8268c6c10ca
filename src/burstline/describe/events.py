"""Making events, with the same fields for every method, from what a detector has found."""

from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from burstline.describe.headline import most_central
from burstline.describe.naming import name_groups
from burstline.describe.sample import Sample, read_sample
from burstline.describe.tags import commonest, commonest_links
from burstline.events import VOLUME_BINS, Event
from burstline.kernels.arrays import Array, offsets_of
from burstline.posts import Posts, moment
from burstline.text.authors import author_keys
from burstline.text.tokens import HASHTAG
from burstline.wikipedia.phrases import Wiki


class Finding(NamedTuple):
    key: int  # a hash that tells it from the others reported that day
    detected_at: int
    score: float
    members: Array  # rows of the posts, in order
    segments: list[str] | None = None  # None has them chosen from its posts


def event_id(key: int, detected_at: int) -> str:
    """The day is that of the instant before, so that an event of a day's window bears that day."""
    return f"{moment(detected_at - 1):%Y%m%d}-{int(key) % 16**10:010x}"


def describe(
    findings: list[Finding],
    posts: Posts,
    languages: Array,
    zone: ZoneInfo,
    sample: Sample | None = None,
    wiki: Wiki = None,
) -> list[Event]:
    """An event for each finding. A caller that has read their sample already may hand it over."""
    if not findings:
        return []
    members = posts.select(pl.col("^(id|time|author|author_key)$"))[
        np.concatenate([found.members for found in findings])
    ]
    offsets = offsets_of(np.array([len(found.members) for found in findings]))
    ids, times, authors = (
        members["id"].to_list(),
        members["time"].to_physical().to_numpy(),
        author_keys(members),
    )

    sample = sample or read_sample([found.members for found in findings], posts["text"], languages)
    headlines = sample.texts.gather(most_central(sample.words, sample.groups)).to_list()
    names = [found.segments or [] for found in findings]
    if not all(names):
        names = [
            given or named.segments for given, named in zip(names, name_groups(sample, wiki), strict=True)
        ]

    links, hashtags = commonest_links(sample, posts["links"]), commonest(sample, HASHTAG)
    first_posts = sample.texts.gather(sample.groups[:-1]).to_list()

    events = []
    for i, (found, (first, stop)) in enumerate(zip(findings, pairwise(offsets), strict=True)):
        start, end = times[first:stop].min(), times[first:stop].max()
        slices = (times[first:stop] - start) * VOLUME_BINS // (end - start + 1)
        events.append(
            Event(
                id=event_id(found.key, found.detected_at),
                start=moment(start, zone),
                end=moment(end, zone),
                detected_at=moment(found.detected_at, zone),
                score=float(f"{found.score:.4g}"),
                headline=headlines[i],
                segments=names[i],
                posts=int(stop - first),
                authors=len(np.unique(authors[first:stop])),
                volume=np.bincount(slices, minlength=VOLUME_BINS).tolist(),
                first_post_id=ids[first],
                post_ids=ids[first:stop],
                first_post=first_posts[i],
                links=links[i],
                hashtags=hashtags[i],
            )
        )
    return events
