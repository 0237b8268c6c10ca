"""Feeding a streaming detector as a live run would."""

import numpy as np
import polars as pl

from burstline.describe.background import Background
from burstline.describe.events import describe
from burstline.detectors.driver import driver_for
from burstline.settings import Settings
from burstline.sources import open_stream
from burstline.text.words import WordReader


def as_posts(frame):
    return pl.concat(open_stream(frame.drop("label")).batches(10**6))


class Run:
    """A detector, with the latest version of each event that it has reported and that none has absorbed."""

    def __init__(self, method="fused", **options):
        self.settings = Settings(method=method, **options)
        self.detector = driver_for(self.settings).detector()
        self.background = Background("en")
        self.events, self.placements = {}, []
        self.reported = {}  # the first version of every event

    def feed(self, posts, size=5000, closed_only=False, new_only=False):
        for batch in self.background.passing(posts.iter_slices(size)):
            self.placements.append(self.detector.add(batch, WordReader("en").read(batch["text"])))
            self._take(self.detector.closed()() if closed_only else self.detector.changes(new_only=new_only))
        return self

    def finish(self):
        self._take(self.detector.finish())
        placed = [np.concatenate(column).tolist() for column in zip(*self.placements, strict=True)]
        return self.events, placed

    def _take(self, found):
        for event in describe(found, self.settings, self.background):
            self.events[event.id] = event
            self.reported.setdefault(event.id, event)
            for gone in event.absorbed:
                self.events.pop(gone, None)
