"""Twevent over a whole input: count its phrases, then its segments, then test each window against them."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from burstline import progress
from burstline.arrays import Array
from burstline.detectors.tally import count_holders
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.method import Parameters, detect_window
from burstline.detectors.twevent.window import Segmented
from burstline.detectors.windows import Span, spans
from burstline.events import Event
from burstline.posts import Posts
from burstline.run.workers import in_parallel
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams
from burstline.text.segments import PhraseModel
from burstline.text.words import WordReader, Words
from burstline.wikipedia.phrases import load_phrases

T = TypeVar("T")

BATCH = 65_536  # fixed, because an n-gram is counted only in the batches that repeat it
_FEW_POSTS = 1000  # in a window: the square root of this leaves some thirty segments to cluster


def run(stream: Stream, settings: Settings) -> tuple[list[Event], list[str]]:
    parameters = Parameters.of(settings)
    batch_count = -(-stream.summary.posts // BATCH)

    def read(posts: Posts) -> tuple[Posts, Words, Counts]:
        words = WordReader(settings.lang).read(posts["text"], posts["lang"])
        return posts, words, count_ngrams(words)

    read_batches = list(_reported(in_parallel(read, stream.batches(BATCH)), "Counting phrases", batch_count))
    model = PhraseModel.of(load_phrases(), add_up([counts for _, _, counts in read_batches]))

    def split(batch: tuple[Posts, Words, Counts]) -> tuple[Segmented, Array]:
        segmented = Segmented.of(batch[0], batch[1], model, parameters.longest)
        return segmented, count_holders(segmented.offsets, segmented.segments, len(model.keys))

    batches, usage = [], Usage(np.zeros(len(model.keys), np.int64), stream.summary.posts)
    drained = (read_batches.pop(0) for _ in range(batch_count))
    for segmented, holders in _reported(in_parallel(split, drained), "Segmenting", batch_count):
        batches.append(segmented)
        usage.holders[:] += holders

    def test(span: Span) -> list[Event]:
        window = Segmented.joined([batches[batch].part(first, stop) for batch, first, stop in span.pieces])
        return detect_window(window, span.start, span.end, model, usage, parameters)

    times = (batch.posts["time"].to_physical().to_numpy() for batch in batches)
    windows = list(spans(times, parameters.window, parameters.zone))
    found = _reported(in_parallel(test, windows), "Finding events", len(windows))
    events = [event for window in found for event in window]
    return events, _notes(stream.summary.posts, len(windows), bool(events))


def _reported(results: Iterable[T], activity: str, total: int) -> Iterator[T]:
    progress.report(activity, 0)
    for done, result in enumerate(results, 1):
        progress.report(activity, done / total)
        yield result


def _notes(posts: int, windows: int, found: bool) -> list[str]:
    notes = []
    if windows == 1:
        notes.append(
            "All posts fall in one window, so they were compared with the language at large and not with "
            "other days. A shorter --window lets them be compared with each other."
        )
    if windows and not found and posts / windows < _FEW_POSTS:
        notes.append(
            f"There are too few posts: about {posts // windows:,} a window, where Twevent needs thousands."
        )
    return notes
