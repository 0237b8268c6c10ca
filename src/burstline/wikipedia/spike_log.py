"""Recent spikes with their pages' views before and after, from which events are confirmed."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.events import Confirmation, Event
from burstline.kernels.arrays import Array
from burstline.wikipedia.dump_files import HOUR
from burstline.wikipedia.matching import DELAYS, match, onset_hour
from burstline.wikipedia.phrases import Wiki
from burstline.wikipedia.spikes import SpikeTest

CURVE_HOURS = 24  # on each side of a spike


class _Tested(NamedTuple):
    spikes: pl.DataFrame
    curves: Array  # a row for each spike; 0 where the hour is unknown


class SpikeLog:
    """One thread may add hours while another matches: the dictionary of hours is replaced, never changed."""

    def __init__(self, new_page_views: float) -> None:
        self._test = SpikeTest(new_page_views, history=True)
        self._hours: dict[datetime, _Tested] = {}
        self.tested: set[datetime] = set()

    def update(self, hour: datetime, pages: pl.DataFrame) -> bool:
        """Take in the next hour, and say whether it could be tested."""
        if pages.is_empty():
            return False
        spikes = self._test.update(hour, pages)
        for start, earlier in self._hours.items():
            if (after := (hour - start) // HOUR) <= CURVE_HOURS:
                earlier.curves[:, CURVE_HOURS + after] = self._test.latest_views(earlier.spikes["title"])
        if spikes is None:
            return False
        if len(spikes):
            curves = np.zeros((len(spikes), 2 * CURVE_HOURS + 1), np.uint32)
            before = spikes["history"].list.tail(CURVE_HOURS).explode().fill_null(0)
            curves[:, :CURVE_HOURS] = before.to_numpy().reshape(-1, CURVE_HOURS)
            curves[:, CURVE_HOURS] = spikes["views"].to_numpy()
            self._hours = self._hours | {hour: _Tested(spikes.drop("history"), curves)}
        self.tested.add(hour)
        return True

    def forget_before(self, hour: datetime) -> None:
        self._hours = {start: tested for start, tested in self._hours.items() if start >= hour}

    def match(
        self, events: Sequence[Event], lang: str | None, wiki: Wiki = None
    ) -> list[Confirmation | None]:
        near = {onset + delay * HOUR for onset in set(map(onset_hour, events)) for delay in DELAYS}
        spikes = [tested.spikes for hour, tested in self._hours.items() if hour in near]
        if not spikes:  # as for every live event in its first hours, so this must be quick
            return [None] * len(events)
        return [page and self.with_curve(page) for page in match(events, pl.concat(spikes), lang, wiki)]

    def with_curve(self, page: Confirmation) -> Confirmation:
        """With as much of its curve as is known now. Unchanged if its spike is no longer held."""
        hour = page.hour.astimezone(UTC)
        tested = self._hours.get(hour)
        if tested is None or (row := tested.spikes["title"].index_of(page.title)) is None:
            return page
        views = [count or None for count in np.trim_zeros(tested.curves[row], "b").tolist()]
        if len(views) < len(page.views):  # a restart is still reading its files
            return page
        return replace(
            page, views=views, views_start=(hour - CURVE_HOURS * HOUR).astimezone(page.hour.tzinfo)
        )
