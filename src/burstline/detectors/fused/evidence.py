"""From reports to events: the evidence for each, and its rank."""

import math
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np

from burstline.describe.events import Finding, describe
from burstline.describe.naming import name_groups
from burstline.describe.sample import read_sample
from burstline.detectors.archive import Members
from burstline.detectors.fused.reports import Report
from burstline.events import EVENT, ONGOING, Event
from burstline.kernels.arrays import Array
from burstline.posts import MINUTE
from burstline.wikipedia.phrases import Wiki

_MOSTLY = 0.75  # of an event's posts; breaking news is often half headlines that are passed on
_SITTING = 10 * MINUTE


def score(report: Report, sources: int, expected: float, newsworthiness: float) -> float:
    """News is sudden, unforeseen, told by many in their own words, and about what Wikipedia links to."""
    size = math.log1p(sources) * math.log1p(sources / (expected + 1))
    return (
        math.sqrt(max(report.evidence, 0)) * size * (1 - min(report.sameness, 0.99)) * (0.05 + newsworthiness)
    )


def events_of(
    reports: list[Report], members: Members, which: Array, zone: ZoneInfo, wiki: Wiki
) -> list[Event]:
    """Report i is of the story `which[i]` among the members."""
    posts = members.posts[members.rows]
    numbers, languages, authors, wordings, reposts = (
        posts[name].to_numpy() for name in ("number", "language", "author_key", "wording", "repost")
    )
    times, unsigned = posts["time"].to_physical().to_numpy(), posts["unsigned"].to_numpy()
    groups = []
    for report, story in zip(reports, which, strict=True):
        rows = np.arange(members.offsets[story], members.offsets[story + 1])
        groups.append(rows[slice(*np.searchsorted(numbers[rows], (report.first, report.stop)))])
    sample = read_sample(groups, posts["text"], languages)

    findings, details = [], []
    for report, rows, name in zip(reports, groups, name_groups(sample, wiki), strict=True):
        written = rows[~reposts[rows]]
        originals = written[np.unique(wordings[written], return_index=True)[1]]
        independent, copies = len(np.unique(authors[originals])), len(rows) - len(originals)
        # Posts without authors that come minutes apart may well be one person's, so they rank as one.
        sources = np.where(unsigned[originals], times[originals] // _SITTING, authors[originals])
        expected = (report.rate or 0) * int(numbers[rows[-1]] - numbers[rows[0]] + 1)
        rank = score(report, max(len(np.unique(sources)), 1), expected, name.newsworthiness)
        findings.append(Finding(report.key, report.detected_at, rank, rows, name.segments))
        details.append((independent, copies, None if report.rate is None else round(expected, 2)))

    events = describe(findings, posts, languages, zone, sample, wiki)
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
