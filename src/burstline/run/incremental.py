"""Detecting events in posts as they arrive."""

from datetime import timedelta
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from burstline.errors import BurstlineError
from burstline.events import ONGOING, Event
from burstline.posts import Posts
from burstline.run import snapshot
from burstline.run.arrivals import Arrivals, Update, read_update
from burstline.run.batch import ranked, split_options, streaming_detector
from burstline.run.streaming import BATCH
from burstline.settings import DEFAULT_METHOD, METHODS, STREAMING_METHODS
from burstline.sources.narrow import Narrowing
from burstline.text.words import WordReader

_READ_OPTIONS = ("timezone", "lang", "date_order")


class Detector:
    """Takes posts in batches of any size, and finds the events that `detect` finds in them all.

    The options are timezone, lang, date_order and the method's own. With `ongoing`, topics that were under
    way at the start are returned too.
    """

    def __init__(self, method: str = DEFAULT_METHOD, *, ongoing: bool = False, **options: Any) -> None:
        if method not in STREAMING_METHODS:
            raise BurstlineError(
                f"A Detector cannot use the method {method!r}. Choose {' or '.join(STREAMING_METHODS)}."
            )
        allowed = (*METHODS[method], *_READ_OPTIONS, "ongoing")
        if unknown := options.keys() - allowed:
            raise BurstlineError(
                f"A {method} Detector has no option {min(unknown)!r}. Choose from {', '.join(allowed)}."
            )
        self._options = {"method": method, **options}
        self._reading, self.settings = split_options(self._options)
        self._ongoing, self._finished = ongoing, False
        self._arrivals, self._reader = Arrivals(), WordReader(self.settings.lang)
        self._detector = streaming_detector(self.settings)

    def update(self, posts: Update) -> list[Event]:
        """Take the next posts, and return the events that are new or changed, strongest first.

        Each replaces the earlier one with its id, and those whose ids are in its `absorbed`. Posts of the
        latest instant count once a later post has come. A late post counts as arriving now.
        """
        if self._finished:
            raise BurstlineError("This Detector has finished. Make a new one, or load one saved earlier.")
        settled = self._arrivals.add(read_update(posts, self._reading))
        return self._wanted(self._detector.changes()) if self._take(settled) else []

    def finish(self) -> list[Event]:
        """End the stream, and return the events that are still owed."""
        self._take(self._arrivals.finish())
        owed, self._finished = [] if self._finished else self._detector.finish(), True
        return self._wanted(owed)

    def save(self, path: str | PathLike[str]) -> None:
        """Write all that `load` needs to one file, which replaces an earlier one only once it is complete."""
        options = {
            name: f"{value.total_seconds():f}s" if isinstance(value, timedelta) else value
            for name, value in self._options.items()
        }
        facts = {"options": options, "ongoing": self._ongoing, "finished": self._finished}
        state = {**self._detector.save(), **self._arrivals.save(), "languages": self._reader.history}
        snapshot.write(Path(path), facts, state)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Detector":
        """A detector that goes on exactly as the saved one would have."""
        with snapshot.reading(Path(path)) as (facts, state):
            loaded = cls(ongoing=facts["ongoing"], **facts["options"])
            loaded._finished = facts["finished"]
            loaded._detector.restore(state)
            loaded._arrivals.restore(state)
            loaded._reader.history[:] = np.asarray(state["languages"])
        return loaded

    def _take(self, posts: Posts) -> bool:
        """Give posts to the method. Return whether there were any."""
        if self._reading.lang and posts["lang"].null_count() < len(posts):
            posts = Narrowing(self._reading).apply(posts, [])
        for batch in posts.iter_slices(BATCH):
            self._detector.add(batch, self._reader.read(batch["text"], batch["lang"]))
        return len(posts) > 0

    def _wanted(self, events: list[Event]) -> list[Event]:
        return ranked([event for event in events if self._ongoing or event.status != ONGOING])
