"""From reports to events: the evidence for each, and its rank."""

import math
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np

from burstline.detectors.archive import Archive
from burstline.detectors.describe import Finding, describe
from burstline.detectors.fused.reports import Report
from burstline.detectors.naming import name_groups
from burstline.detectors.sample import read_sample
from burstline.events import EVENT, ONGOING, Event

_MOSTLY = 0.75  # of an event's posts; breaking news is often half headlines that are passed on


def score(evidence: float, independent: int, sameness: float, newsworthiness: float) -> float:
    """News is sudden, told by many in their own words, and about things that Wikipedia links to."""
    return math.sqrt(max(evidence, 0) * independent) * (1 - min(sameness, 0.99)) ** 2 * (0.1 + newsworthiness)


def events_of(reports: list[Report], archive: Archive, zone: ZoneInfo) -> list[Event]:
    if not reports:
        return []
    stories, which = np.unique([report.story for report in reports], return_inverse=True)
    members = archive.members(stories)
    posts = members.posts
    numbers, languages, authors, wordings, reposts = (
        posts[name].to_numpy() for name in ("number", "language", "author_key", "wording", "repost")
    )
    groups = []
    for report, story in zip(reports, which, strict=True):
        rows = members.of(story)
        groups.append(rows[slice(*np.searchsorted(numbers[rows], (report.first, report.stop)))])
    sample = read_sample(groups, posts["text"], languages)

    findings, details = [], []
    for report, rows, name in zip(reports, groups, name_groups(sample), strict=True):
        written = rows[~reposts[rows]]
        originals = written[np.unique(wordings[written], return_index=True)[1]]
        independent, copies = len(np.unique(authors[originals])), len(rows) - len(originals)
        rank = score(report.evidence, max(independent, 1), report.sameness, name.newsworthiness)
        findings.append(Finding(report.key, report.detected_at, rank, rows, name.segments))
        period = int(numbers[rows[-1]] - numbers[rows[0]]) + 1
        details.append((independent, copies, None if report.rate is None else round(report.rate * period, 2)))

    events = describe(findings, posts, languages, zone, sample)
    return [
        replace(
            event,
            status=ONGOING if expected is None else EVENT,
            expected=expected,
            independent_authors=independent,
            copies=copies,
            mostly_copies=copies > _MOSTLY * event.posts,
            absorbed=list(report.absorbed),
            follows=report.follows,
        )
        for event, report, (independent, copies, expected) in zip(events, reports, details, strict=True)
    ]
