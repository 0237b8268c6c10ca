"""Pages that are suddenly read far more than usual: section 3.2 of Osborne et al., "Bieber no more" (2012).

A page's level is the log of its share of the hour's views. It spikes when that lies more than 3.5
standard deviations above its mean over the 48 hours before.
"""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.posts import TIME
from burstline.settings import DEFAULT_NEW_PAGE_VIEWS, DEFAULT_PROJECT
from burstline.wikipedia.dump_files import HOUR
from burstline.wikipedia.pageviews import Paths, read_hours
from burstline.wikipedia.view_window import ViewWindow
from burstline.wording import counted

WINDOW = 48  # hours
THRESHOLD = 3.5  # standard deviations
NEW_AFTER = 24  # hours of absence. It takes as many to tell new pages from old, so no test comes sooner.
LEAST_DEVIATION = 0.01  # a flat history counts as varying by 1%

SCHEMA = pl.Schema({"hour": TIME, "title": pl.String(), "views": pl.Int64(), "z": pl.Float64()})


@dataclass(frozen=True)
class Spikes:
    table: pl.DataFrame  # as `SpikeTest.update` gives, for all hours in order
    hours: list[datetime]  # the starts of those that were tested
    notes: list[str]  # sentences for the user


class SpikeTest:
    """Takes one hour at a time.

    A new page also needs `new_page_views`. The paper's two settings are infinity, for no new page, and 0,
    for every new page whatever its z. With `history`, each spike has a list of its page's views in the 48
    hours before, oldest first: null for a missing hour, and the hour's smallest count for an absent page.
    """

    def __init__(self, new_page_views: float = DEFAULT_NEW_PAGE_VIEWS, *, history: bool = False) -> None:
        self._new_page_views = new_page_views
        self._history = history
        self._window = ViewWindow()
        self._last: datetime | None = None

    @property
    def nbytes(self) -> int:
        return self._window.nbytes

    def update(self, hour: datetime, pages: pl.DataFrame) -> pl.DataFrame | None:
        """The spikes of the hour that starts then, highest z first. None while too little is known.

        `pages` has `title` and `views`, all positive, and rows with the same title are added.
        """
        if self._last and hour <= self._last:
            raise BurstlineError(f"Page views for {hour} came after those for {self._last}. Sort the hours.")
        if pages.is_empty():
            return None
        self._last = hour
        self._window.forget_before(hour - WINDOW * HOUR)
        rows, views, places = _add_up(self._window.rows(hash_texts(pages["title"])), pages["views"])
        spikes = None
        if len(self._window) >= NEW_AFTER:
            found, z = self._test(rows, views)
            titles = pages["title"].gather(places[found]).to_list()  # a copy lets the hour's text go
            columns = {"hour": [hour] * len(z), "title": titles, "views": views[found], "z": z}
            spikes = pl.DataFrame(columns, SCHEMA)
            if self._history:
                spikes = spikes.with_columns(history=self._curves(hour, rows[found]))
            spikes = spikes.sort("z", "title", descending=[True, False])
        self._window.add(hour, rows, views)
        return spikes

    def latest_views(self, titles: pl.Series) -> Array:
        """These pages' views in the last hour given, or that hour's smallest count if they were absent."""
        return self._window.latest_views(self._window.rows(hash_texts(titles)))

    def _test(self, rows: Array, views: Array) -> tuple[Array, Array]:
        """The positions of the pages that spike, and their z."""
        mean, deviation, last_seen = self._window.describe(rows)
        z = (np.log(views / views.sum()) - mean) / deviation.clip(LEAST_DEVIATION)
        high, new = z > THRESHOLD, last_seen > NEW_AFTER
        spiking = high & (~new | (views >= self._new_page_views)) if self._new_page_views else high | new
        # Rounded, or the last digits would depend on how long the running sums have run.
        return np.flatnonzero(spiking), z[spiking].round(6)

    def _curves(self, hour: datetime, rows: Array) -> pl.Series:
        views = self._window.views(rows)
        missing = pl.repeat(None, len(rows), dtype=pl.UInt32, eager=True)
        columns = {str(ago): views.get(hour - ago * HOUR, missing) for ago in range(WINDOW, 0, -1)}
        return pl.DataFrame(columns).select(pl.concat_list(pl.all())).to_series()


def find_spikes(
    paths: Paths,
    *,
    project: str = DEFAULT_PROJECT,
    new_page_views: float = DEFAULT_NEW_PAGE_VIEWS,
    history: bool = False,
) -> Spikes:
    """The spikes in Wikimedia's page-view files, in tables with `hour_end, title, views`, or in folders."""
    test = SpikeTest(new_page_views, history=history)
    notes: list[str] = []
    found = {hour: test.update(hour, pages) for hour, pages in read_hours(paths, project, notes)}
    tested = {hour: spikes for hour, spikes in found.items() if spikes is not None}
    notes += history_notes(len(found), len(tested))
    empty = pl.DataFrame(schema={**SCHEMA, "history": pl.List(pl.UInt32)} if history else SCHEMA)
    return Spikes(pl.concat([empty, *tested.values()]), list(tested), notes)


def history_notes(read: int, tested: int) -> list[str]:
    """What to say of the hours that were read but not tested."""
    notes = []
    if untested := read - tested:
        notes.append(
            f"{counted(untested, 'hour')} of page views served only as history: "
            f"a test needs {NEW_AFTER} of the {WINDOW} hours before it."
        )
    if not tested:
        notes.append("No hour of page views could be tested. Add earlier hours.")
    return notes


def _add_up(rows: Array, views: pl.Series) -> tuple[Array, Array, Array]:
    """The distinct rows in ascending order, each one's views, and a position at which it occurs."""
    # Sorting row and position as one number is several times quicker than argsort.
    pairs = np.sort(rows.astype(np.int64) << 32 | np.arange(len(rows)))
    rows, places = (pairs >> 32).astype(np.int32), pairs & 0xFFFFFFFF
    starts = np.flatnonzero(np.diff(rows, prepend=-1))
    return rows[starts], np.add.reduceat(views.to_numpy()[places], starts, dtype=np.int64), places[starts]
