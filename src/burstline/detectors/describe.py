"""Making events, with the same fields for every method, from what a detector has found."""

from datetime import UTC, datetime, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from burstline.arrays import Array, offsets_of
from burstline.detectors.authors import author_keys
from burstline.detectors.headline import most_central
from burstline.detectors.naming import name_groups
from burstline.detectors.sample import read_sample
from burstline.events import VOLUME_BINS, Event
from burstline.posts import Posts

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Finding(NamedTuple):
    key: int  # a hash that tells it from the others reported that day
    detected_at: int
    score: float
    members: Array  # rows of the posts, in order
    segments: list[str] | None = None  # None has them chosen from its posts


def moment(time: int, zone: tzinfo) -> datetime:
    return (_EPOCH + timedelta(microseconds=int(time))).astimezone(zone)


def event_id(key: int, detected_at: int) -> str:
    """The day is that of the instant before, so that an event of a day's window bears that day."""
    return f"{moment(detected_at - 1, UTC):%Y%m%d}-{int(key) % 16**10:010x}"


def describe(findings: list[Finding], posts: Posts, languages: Array, zone: ZoneInfo) -> list[Event]:
    if not findings:
        return []
    members = posts.select("id", "time", "author")[np.concatenate([found.members for found in findings])]
    offsets = offsets_of(np.array([len(found.members) for found in findings]))
    ids, times, authors = (
        members["id"].to_list(),
        members["time"].to_physical().to_numpy(),
        author_keys(members),
    )

    sample = read_sample([found.members for found in findings], posts["text"], languages)
    headlines = sample.texts.gather(most_central(sample.words, sample.groups)).to_list()
    names = [found.segments or [] for found in findings]
    if not all(names):
        names = [given or named.segments for given, named in zip(names, name_groups(sample), strict=True)]

    events = []
    for found, headline, segments, (first, stop) in zip(
        findings, headlines, names, pairwise(offsets), strict=True
    ):
        start, end = times[first], times[stop - 1]
        slices = (times[first:stop] - start) * VOLUME_BINS // (end - start + 1)
        events.append(
            Event(
                id=event_id(found.key, found.detected_at),
                start=moment(start, zone),
                end=moment(end, zone),
                detected_at=moment(found.detected_at, zone),
                score=float(f"{found.score:.4g}"),
                headline=headline,
                segments=segments,
                posts=int(stop - first),
                authors=len(np.unique(authors[first:stop])),
                volume=np.bincount(slices, minlength=VOLUME_BINS).tolist(),
                first_post_id=ids[first],
                post_ids=ids[first:stop],
            )
        )
    return events
