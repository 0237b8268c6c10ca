"""Confirming the events of any method with Wikipedia's page views."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl

from burstline import progress
from burstline.events import EVENT, ONGOING, Confirmation, Event
from burstline.posts import TIME
from burstline.settings import Settings
from burstline.wikipedia.matching import DELAYS, hours_near, match
from burstline.wikipedia.spikes import find_spikes


def confirm(events: list[Event], settings: Settings) -> tuple[list[Event], list[str]]:
    """The events in the same order, with `wikipedia` set and with scores that rank them anew."""
    spikes = find_spikes(
        settings.pageview_paths, project=settings.project, new_page_views=settings.new_page_views
    )
    if not events:
        return events, spikes.notes
    progress.report("Matching events to Wikipedia")
    found = match(events, spikes.table, settings.lang)
    notes = []
    for status, noun in ((EVENT, "events"), (ONGOING, "ongoing topics")):
        if pages := [page for event, page in zip(events, found, strict=True) if event.status == status]:
            notes.append(f"Wikipedia confirms {len(pages) - pages.count(None):,} of {len(pages):,} {noun}.")
    return rescored(events, found, settings.method), [*notes, *_gaps(events, spikes.hours), *spikes.notes]


def rescored(events: list[Event], found: list[Confirmation | None], method: str) -> list[Event]:
    top = max([1.0, *(event.score for event in events)])

    def score(event: Event, page: Confirmation) -> float:
        if method == "first-story":  # above every unconfirmed event, in order of similarity
            return round(top * (1 + page.similarity), 6)
        return round(event.score * (1 + page.similarity), 6) if method == "fused" else event.score

    return [
        replace(event, wikipedia=page, score=score(event, page)) if page else event
        for event, page in zip(events, found, strict=True)
    ]


def _gaps(events: list[Event], tested: Iterable[datetime]) -> list[str]:
    hours = sorted(hour.astimezone(UTC) for hour in tested)
    is_tested = pl.col("hour").is_in(pl.Series(hours, dtype=TIME).implode())
    counted = [event for event in events if event.status == EVENT] or events
    counts = hours_near(counted, DELAYS).group_by("event").agg(is_tested.sum())["hour"]
    unchecked, partly = (counts == 0).sum(), counts.is_between(1, len(DELAYS) - 1).sum()
    if not unchecked and not partly:
        return []
    span = f"from {hours[0]:%Y-%m-%d %H:%M} to {hours[-1]:%Y-%m-%d %H:%M} UTC" if hours else "in no hour"
    noun = "events" if counted[0].status == EVENT else "topics"
    return [
        f"The page views do not cover the {noun}' period. {noun.title()} not checked: {unchecked:,}; "
        f"checked in part: {partly:,}. Spikes were tested {span}. Give views from 48 hours before the posts "
        "to 6 hours after them."
    ]
