"""Turning findings into events, with the same fields for every method."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import tzinfo
from itertools import pairwise

import numpy as np

from burstline.describe.background import Background
from burstline.describe.copies import are_anonymous, count_authors, count_copies
from burstline.describe.figures import figures_of
from burstline.describe.headline import CANDIDATES, OF_DEVELOPMENT, of_findings
from burstline.describe.kinds import OCCASION, kinds_of
from burstline.describe.naming import name_groups
from burstline.describe.places import with_places
from burstline.describe.rank import entropies, exclaimed, rushes, score
from burstline.describe.sample import Past, read_sample
from burstline.describe.tags import commonest_hashtags, commonest_links
from burstline.events import VOLUME_BINS, Development, Event, Features
from burstline.findings import Finding, Found
from burstline.kernels.arrays import Array, offsets_of
from burstline.posts import instants, moment
from burstline.settings import Settings, zone
from burstline.text.authors import author_keys
from burstline.wikipedia.phrases import Wiki

_LEAST_RUN = 4  # posts


class _Posts:
    """The posts of some findings and then of their developments, with those of each lying together.

    All are read at once, since each step costs as much for one finding as for dozens.
    """

    def __init__(self, found: Found, background: Background) -> None:
        posts, parts = found.posts, [part for finding in found.findings for part in finding.developments]
        findings = [*found.findings, *parts]
        candidates = [CANDIDATES] * len(found.findings) + [OF_DEVELOPMENT] * len(parts)
        self.past = Past(findings, posts, background)
        self.frame = posts[np.concatenate([finding.members for finding in findings])]
        self.offsets = offsets_of(np.array([len(finding.members) for finding in findings]))
        spans = list(pairwise(self.offsets.tolist()))

        # By finding:
        ids, times = self.frame["id"].to_list(), instants(self.frame["time"])
        self.ids = [ids[first:stop] for first, stop in spans]
        self.times = [times[first:stop] for first, stop in spans]
        self.copies = count_copies(self.frame, self.offsets)
        self.rushes = rushes(self.frame, self.offsets, [copies.sources for copies in self.copies])
        self.headlines = of_findings(findings, posts, self.past, candidates)


def describe(found: Found, settings: Settings, background: Background | None = None) -> list[Event]:
    """An event for each finding, in the same order. Without a background, the language stands in for it."""
    if not found.findings:
        return []
    local, posts = zone(settings.timezone), _Posts(found, background or Background())
    events = _events(found.findings, posts, settings.wiki, local)
    _add_developments(events, found.findings, posts, local)
    return events


def _events(findings: Sequence[Finding], posts: _Posts, wiki: Wiki, local: tzinfo) -> list[Event]:
    offsets = posts.offsets[: len(findings) + 1]
    frame = posts.frame[: offsets[-1]]
    groups = [np.arange(first, stop) for first, stop in pairwise(offsets.tolist())]
    sample = read_sample(groups, frame["text"], frame["language"].to_numpy())
    first_posts = sample.texts.gather(sample.groups[:-1]).to_list()
    links, hashtags = commonest_links(sample, frame["links"]), commonest_hashtags(sample)
    authors, entropy = count_authors(frame, offsets), entropies(sample).tolist()
    unnamed = not all(finding.segments for finding in findings)
    names = name_groups(sample, author_keys(frame)[sample.rows], posts.past, wiki) if unnamed else []
    figures = figures_of(frame, offsets, local)
    anonymous = are_anonymous(frame, offsets)
    exclamations = exclaimed(sample).tolist()
    kinds = kinds_of(sample, posts.past)

    events = []
    for i, finding in enumerate(findings):
        ids, times, copies, expected = (
            posts.ids[i],
            posts.times[i],
            posts.copies[i],
            finding.features.expected,
        )
        expected = None if expected is None else float(expected)  # JSON takes no numpy number
        features = replace(
            finding.features,
            expected=expected,
            users=authors[i],
            sources=copies.sources,
            entropy=entropy[i],
            rush=posts.rushes[i],
            exclaimed=exclamations[i],
            occasion=int(kinds[i] == OCCASION),
            returning=1 - authors[i] / len(ids),
        )
        if not finding.segments:
            # A turn of the stream's subject, such as a goal, is told in its jargon and is no routine.
            _, newsworthiness, jargon, focus, length = names[i]
            features = replace(
                features,
                newsworthiness=newsworthiness,
                jargon=None if finding.before else jargon,
                focus=focus,
                length=length,
            )
        events.append(
            Event(
                id=finding.id,
                start=moment(times.min(), local),
                end=moment(times.max(), local),
                detected_at=moment(finding.detected_at, local),
                score=_rounded_score(features),
                headline=posts.headlines[i].text,
                headline_post_id=posts.headlines[i].post_id,
                kind=kinds[i],
                segments=finding.segments or names[i].segments,
                posts=len(ids),
                authors=authors[i],
                anonymous=anonymous[i],
                volume=_volume(times),
                first_post_id=ids[0],
                post_ids=ids,
                first_post=first_posts[i],
                figures=figures[i],
                links=links[i],
                hashtags=hashtags[i],
                status=finding.status,
                expected=None if expected is None else round(expected, 2),
                independent_authors=copies.independent_authors,
                copies=copies.copies,
                mostly_copies=copies.mostly_copies,
                absorbed=list(finding.absorbed),
                topic=finding.topic,
                storyline=finding.id,
                peak=moment(_peak(times), local),
                features=features,
            )
        )
    return with_places(events, sample)


def _add_developments(events: list[Event], findings: Sequence[Finding], posts: _Posts, local: tzinfo) -> None:
    """A development has no name, so it is scored by its own burst and its event's words."""
    pairs = zip(events, findings, strict=True)
    parts = [(event, part) for event, finding in pairs for part in finding.developments]
    for i, (event, part) in enumerate(parts, len(events)):
        evidence = min(part.features.evidence or 0, event.features.evidence or 0)
        features = replace(event.features, evidence=evidence, rush=posts.rushes[i])
        event.developments.append(
            Development(
                start=moment(posts.times[i].min(), local),
                end=moment(posts.times[i].max(), local),
                detected_at=moment(part.detected_at, local),
                score=_rounded_score(features),
                headline=posts.headlines[i].text,
                headline_post_id=posts.headlines[i].post_id,
                posts=len(posts.ids[i]),
                post_ids=posts.ids[i],
            )
        )


def _rounded_score(features: Features) -> float:
    return float(f"{score(features):.4g}")


def _volume(times: Array) -> list[int]:
    start, end = times.min(), times.max()
    slices = (times - start) * VOLUME_BINS // (end - start + 1)
    return list(np.bincount(slices, minlength=VOLUME_BINS).tolist())


def _peak(times: Array) -> int:
    """The middle of the shortest run of √n posts, or of a few: fewer would be chance, and more a blur."""
    run = min(max(math.isqrt(len(times)), _LEAST_RUN), len(times) - 1)
    times = np.sort(times)
    return int(times[np.argmin(times[run:] - times[: len(times) - run]) + run // 2])
