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
        batches = list(read_again(posts))
        model = self._statistics.model(batches)
        segmented, used = zip(
            *(segment_batch(words, model, self._parameters.longest) for words in batches), strict=True
        )
        usage = self._statistics.usage(model, batches, used)
        return detect_window(posts, segmented, span, model, usage, self._parameters)

    def save(self) -> State:
        return self._statistics.save()

    def restore(self, state: State) -> None:
        self._statistics.restore(state)
