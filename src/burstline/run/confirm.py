"""Confirming the events of any method with Wikipedia's page views."""

from collections.abc import Iterable
from datetime import UTC, datetime

import polars as pl

from burstline.events import EVENT, ONGOING, Confirmation, Event
from burstline.posts import TIME
from burstline.settings import Settings
from burstline.system import progress
from burstline.wikipedia.dump_files import HOUR
from burstline.wikipedia.matching import DELAYS, hours_near, onset_hour, rescored, with_coverage
from burstline.wikipedia.pageviews import read_hours
from burstline.wikipedia.spike_log import CURVE_HOURS, SpikeLog
from burstline.wikipedia.spikes import history_notes


def confirm(events: list[Event], settings: Settings) -> tuple[list[Event], list[str]]:
    """The events in the same order, with `wikipedia` set and with scores that rank them anew."""
    view_notes: list[str] = []
    found, tested = _find_pages(events, settings, view_notes)
    if not events:
        return events, view_notes
    notes = []
    for status, noun in ((EVENT, "events"), (ONGOING, "ongoing topics")):
        if pages := [page for event, page in zip(events, found, strict=True) if event.status == status]:
            notes.append(f"Wikipedia confirms {len(pages) - pages.count(None):,} of {len(pages):,} {noun}.")
    events = with_coverage(events, tested)
    return rescored(events, found, settings.method), [*notes, *_gaps(events, tested), *view_notes]


def _find_pages(
    events: list[Event], settings: Settings, notes: list[str]
) -> tuple[list[Confirmation | None], set[datetime]]:
    """Each event's page, and the hours that were tested. Only a few days' spikes are held at a time."""
    log = SpikeLog(settings.new_page_views)
    onsets = dict(enumerate(map(onset_hour, events)))
    found: dict[int, Confirmation | None] = {}

    def settle(places: list[int]) -> None:
        found.update(
            zip(places, log.match([events[at] for at in places], settings.lang, settings.wiki), strict=True)
        )

    read = 0
    for hour, pages in read_hours(settings.pageview_paths, settings.project, notes):
        read += 1
        log.update(hour, pages)
        if read % CURVE_HOURS == 0:
            complete = hour - (DELAYS[-1] + CURVE_HOURS) * HOUR  # no later hour bears on events up to then
            settle([at for at, onset in onsets.items() if onset <= complete and at not in found])
            log.forget_before(complete + DELAYS[0] * HOUR)
    progress.report("Matching events to Wikipedia")
    settle([at for at in onsets if at not in found])
    notes += history_notes(read, len(log.tested))
    return [found[at] for at in onsets], log.tested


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
