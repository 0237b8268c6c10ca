"""Starting the fused method."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from burstline.detectors.contract import State, StreamingDetector
from burstline.detectors.driver import Driver
from burstline.detectors.fused.method import Fused
from burstline.detectors.fused.rebuild import Rebuilt
from burstline.detectors.fused.released import Released
from burstline.detectors.fused.tuning import LEAST_AUTHORS
from burstline.events import Event
from burstline.text.authors import author_keys


class FusedDriver(Driver):
    def detector(self) -> Fused:
        return Fused(self.settings)

    def upgraded(self, state: State | None) -> Rebuilt:
        detector = Rebuilt(self.settings)
        if state:
            detector.replay(Released(state))
        return detector

    def take_over(self, detector: StreamingDetector, events: Iterable[Event] | None) -> bool:
        if not isinstance(detector, Rebuilt):  # a wrong clock has cost it its past
            return False
        detector.take_over(events)
        return True

    def why_no_events(self, batches: Iterable[pl.DataFrame]) -> list[str]:
        authors: set[int] = set()
        noun = "posts"
        for posts in batches:
            noun = "authors" if posts["author"].count() else noun
            authors.update(np.unique(author_keys(posts))[:LEAST_AUTHORS].tolist())
            if len(authors) >= LEAST_AUTHORS:
                return []
        return [f"An event needs {LEAST_AUTHORS} {noun}, and the whole input has {len(authors)}."]
