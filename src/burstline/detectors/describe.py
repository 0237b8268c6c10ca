"""Making events, with the same fields for every method, from what a detector has found."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from burstline.arrays import Array, offsets_of
from burstline.detectors.authors import author_keys
from burstline.detectors.headline import most_central
from burstline.events import VOLUME_BINS, Event
from burstline.posts import Posts
from burstline.text.tokens import tokenise
from burstline.text.words import words_of

SAMPLE = 200  # posts that are read to choose a headline, spread evenly over the event

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Finding(NamedTuple):
    key: int  # a hash that tells it from the others of its day
    detected_at: int
    score: float
    segments: list[str]
    members: Array  # rows of the posts, in order


def moment(time: int, zone: ZoneInfo) -> datetime:
    return (_EPOCH + timedelta(microseconds=int(time))).astimezone(zone)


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

    samples = [found.members[:: -(-len(found.members) // SAMPLE)] for found in findings]
    rows = np.concatenate(samples)
    texts = posts["text"].gather(rows)
    words = words_of(tokenise(texts), languages[rows])
    headlines = texts.gather(most_central(words, offsets_of(np.array([len(s) for s in samples])))).to_list()

    events = []
    for found, headline, first, stop in zip(findings, headlines, offsets[:-1], offsets[1:], strict=True):
        start, end = times[first], times[stop - 1]
        slices = (times[first:stop] - start) * VOLUME_BINS // (end - start + 1)
        events.append(
            Event(
                id=f"{moment(start, zone):%Y%m%d}-{found.key % 16**10:010x}",
                start=moment(start, zone),
                end=moment(end, zone),
                detected_at=moment(found.detected_at, zone),
                score=float(f"{found.score:.4g}"),
                headline=headline,
                segments=found.segments,
                posts=int(stop - first),
                authors=len(np.unique(authors[first:stop])),
                volume=np.bincount(slices, minlength=VOLUME_BINS).tolist(),
                first_post_id=ids[first],
                post_ids=ids[first:stop],
            )
        )
    return events
