"""Turning findings into events, with the same fields for every method."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import islice, pairwise

import numpy as np
import polars as pl

from burstline.describe.copies import count_copies
from burstline.describe.headline import most_central
from burstline.describe.naming import name_groups
from burstline.describe.rank import entropies, score
from burstline.describe.sample import read_sample
from burstline.describe.tags import commonest, commonest_links
from burstline.events import VOLUME_BINS, Development, Event
from burstline.findings import Finding, Found
from burstline.kernels.arrays import Array, offsets_of
from burstline.posts import moment
from burstline.settings import Settings, zone
from burstline.text.authors import author_keys
from burstline.text.tokens import HASHTAG

_LEAST_RUN = 4  # posts


def describe(found: Found, settings: Settings) -> list[Event]:
    """An event for each finding, in the same order."""
    if not found.findings:
        return []
    events = _events(found.findings, found.posts, settings)
    parts = [part for finding in found.findings for part in finding.developments]
    developments = map(_as_development, _events(parts, found.posts, settings) if parts else [])
    return [
        replace(event, developments=list(islice(developments, len(finding.developments))))
        for event, finding in zip(events, found.findings, strict=True)
    ]


def _events(findings: Sequence[Finding], posts: pl.DataFrame, settings: Settings) -> list[Event]:
    local = zone(settings.timezone)
    # From here on, the posts of each finding lie together.
    posts = posts[np.concatenate([finding.members for finding in findings])]
    offsets = offsets_of(np.array([len(finding.members) for finding in findings]))
    groups = [np.arange(first, stop) for first, stop in pairwise(offsets)]
    ids, times, authors = posts["id"].to_list(), posts["time"].to_physical().to_numpy(), author_keys(posts)
    copies = count_copies(posts, groups)

    # Words come from a sample, which is read for all findings at once.
    sample = read_sample(groups, posts["text"], posts["language"].to_numpy())
    headlines = sample.texts.gather(most_central(sample.words, sample.groups)).to_list()
    first_posts = sample.texts.gather(sample.groups[:-1]).to_list()
    links, hashtags = commonest_links(sample, posts["links"]), commonest(sample, HASHTAG)
    entropy = entropies(sample).tolist()
    unnamed = not all(finding.segments for finding in findings)
    names = name_groups(sample, settings.wiki) if unnamed else []

    events = []
    for i, (finding, rows) in enumerate(zip(findings, groups, strict=True)):
        users, expected = len(np.unique(authors[rows])), finding.features.expected
        expected = None if expected is None else float(expected)  # JSON takes no numpy number
        features = replace(
            finding.features,
            expected=expected,
            users=users,
            sources=copies[i].sources,
            entropy=entropy[i],
            newsworthiness=None if finding.segments else names[i].newsworthiness,
        )
        events.append(
            Event(
                id=finding.id,
                start=moment(times[rows].min(), local),
                end=moment(times[rows].max(), local),
                detected_at=moment(finding.detected_at, local),
                score=float(f"{score(features):.4g}"),
                headline=headlines[i],
                segments=finding.segments or names[i].segments,
                posts=len(rows),
                authors=users,
                volume=_volume(times[rows]),
                first_post_id=ids[offsets[i]],
                post_ids=ids[offsets[i] : offsets[i + 1]],
                first_post=first_posts[i],
                links=links[i],
                hashtags=hashtags[i],
                status=finding.status,
                expected=None if expected is None else round(expected, 2),
                independent_authors=copies[i].independent_authors,
                copies=copies[i].copies,
                mostly_copies=copies[i].mostly_copies,
                absorbed=list(finding.absorbed),
                follows=finding.follows,
                peak=moment(_peak(times[rows]), local),
                features=features,
            )
        )
    return events


def _volume(times: Array) -> list[int]:
    start, end = times.min(), times.max()
    slices = (times - start) * VOLUME_BINS // (end - start + 1)
    return list(np.bincount(slices, minlength=VOLUME_BINS).tolist())


def _peak(times: Array) -> int:
    """The middle of the shortest run of √n posts, or of a few: fewer would be chance, and more a blur."""
    run = min(max(math.isqrt(len(times)), _LEAST_RUN), len(times) - 1)
    times = np.sort(times)
    return int(times[np.argmin(times[run:] - times[: len(times) - run]) + run // 2])


def _as_development(event: Event) -> Development:
    return Development(**{field.name: getattr(event, field.name) for field in fields(Development)})
