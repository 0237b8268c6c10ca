"""Twevent on a live stream: each window is compared with earlier windows alone."""

from datetime import timedelta

import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.method import Parameters, detect_window
from burstline.detectors.twevent.window import segment_batch
from burstline.detectors.windowed import read_again
from burstline.detectors.windows import Span
from burstline.findings import Found
from burstline.kernels.hashing import find_all
from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams
from burstline.text.phrase_model import PhraseModel
from burstline.wikipedia.phrases import load_phrases

_HALF_LIFE = timedelta(days=7)
_FORGOTTEN = 0.5  # a count that has faded below this is dropped, which bounds the memory


class LiveTwevent:
    """A `WindowMethod`."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._past = {"ngrams": add_up([]), "segments": add_up([])}

    def test(self, posts: pl.DataFrame, span: Span) -> Found:
        batches = list(read_again(posts))
        ngrams, earlier = add_up([self._past["ngrams"], *map(count_ngrams, batches)]), self._past["segments"]
        model = PhraseModel.of(load_phrases(self._parameters.wiki), ngrams)
        parts, used = zip(
            *(segment_batch(words, model, self._parameters.longest) for words in batches), strict=True
        )

        length = sum(len(words.keys) for words in batches) / len(posts)
        usage = Usage(np.zeros(len(model.keys)), earlier.total, np.zeros(len(model.keys), np.float32), length)
        rows = find_all(model.lookup, earlier.keys)
        usage.holders[rows[rows >= 0]] = earlier.counts[rows >= 0]
        for some in reversed(used):
            usage.priors[some.ids] = some.priors
        found = detect_window(posts, parts, span, model, usage, self._parameters)

        counts = (
            Counts(model.keys[some.ids], some.holders, len(words.languages))
            for some, words in zip(used, batches, strict=True)
        )
        segments = add_up([earlier, *counts])
        self._past = {"ngrams": self._faded(ngrams), "segments": self._faded(segments)}
        return found

    def save(self) -> State:
        return {
            f"{kind}_{field}": np.array(value, ndmin=1)
            for kind, counts in self._past.items()
            for field, value in counts._asdict().items()
        }

    def restore(self, state: State) -> None:
        for kind in self._past:
            keys, counts, total = (np.array(state[f"{kind}_{field}"]) for field in Counts._fields)
            self._past[kind] = Counts(keys, counts, float(total[0]))

    def _faded(self, counts: Counts) -> Counts:
        share = max(0.5 ** (self._parameters.window / _HALF_LIFE), 0.75)  # long windows still need a past
        kept = counts.counts * share >= _FORGOTTEN
        return Counts(counts.keys[kept], counts.counts[kept] * np.float32(share), counts.total * share)
