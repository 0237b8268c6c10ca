"""Twevent on a stream, a window at a time."""

import polars as pl

from burstline.detectors.contract import State
from burstline.detectors.twevent.method import Parameters, detect_window
from burstline.detectors.twevent.statistics import Statistics
from burstline.detectors.twevent.window import segment_batch
from burstline.detectors.windowed import read_again
from burstline.detectors.windows import BATCH, Span
from burstline.findings import Found


class LiveTwevent:
    """A `WindowMethod`."""

    part = BATCH  # `survey` reads a file's batches side by side

    def __init__(self, parameters: Parameters, statistics: Statistics) -> None:
        self._parameters, self._statistics = parameters, statistics

    def test(self, posts: pl.DataFrame, span: Span) -> Found:
        # The posts are read twice, since a large window's words would take as much memory as its text.
        model = self._statistics.model(read_again(posts))
        segmented, used, words = [], [], 0
        for batch in read_again(posts):
            parts, distinct = segment_batch(batch, model, self._parameters.longest)
            segmented.append(parts)
            used.append(distinct)
            words += len(batch.keys)
        usage = self._statistics.usage(model, used, len(posts), words)
        del used
        return detect_window(posts, segmented, span, model, usage, self._parameters)

    def save(self) -> State:
        return self._statistics.save()

    def restore(self, state: State) -> None:
        self._statistics.restore(state)
