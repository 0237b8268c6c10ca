"""Twevent over a whole input: count its phrases, then its segments, then test each window against them."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np

from burstline import progress
from burstline.arrays import Array
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.method import BATCH, Parameters, detect_windows
from burstline.detectors.twevent.window import Segmented
from burstline.detectors.windows import periods, spans
from burstline.events import Event
from burstline.posts import Posts
from burstline.run.shelf import Shelf
from burstline.settings import Settings
from burstline.sources import Stream
from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams
from burstline.text.segments import PhraseModel
from burstline.text.words import WordReader, Words
from burstline.wikipedia.phrases import load_phrases
from burstline.workers import in_parallel

T = TypeVar("T")

_MOST_UNMERGED = 10_000_000  # keys
_FEW_POSTS = 1000  # in a window: the square root of this leaves some thirty segments to cluster


def run(stream: Stream, settings: Settings) -> tuple[list[Event], list[str]]:
    parameters = Parameters.of(settings)

    def in_periods() -> Iterator[Posts]:
        return periods(stream.batches(BATCH), parameters.window, parameters.zone)

    with Shelf() as shelf:  # keeps what each pass leaves for the next

        def read(posts: Posts) -> tuple[int, Counts]:
            words = WordReader(settings.lang, stems=False).read(posts["text"], posts["lang"])
            return shelf.put(words), count_ngrams(words)

        batches = (batch for period in in_periods() for batch in period.iter_slices(BATCH))
        tickets, counts = [], []
        for ticket, counted in _reported(in_parallel(read, batches), "Counting phrases", None):
            tickets.append(ticket)
            counts.append(counted)
            if sum(len(part.keys) for part in counts[1:]) > _MOST_UNMERGED:
                counts = [add_up(counts)]
        model = PhraseModel.of(load_phrases(), add_up(counts))

        def split(ticket: int) -> tuple[int, Array, Array]:
            segmented = Segmented.of(Words._make(shelf.take(ticket)), model, parameters.longest)
            return shelf.put(segmented), *segmented.holders()

        usage, ready = Usage(np.zeros(len(model.keys), np.int64), stream.summary.posts), deque[int]()
        for ticket, ids, holders in _reported(in_parallel(split, tickets), "Segmenting", len(tickets)):
            ready.append(ticket)
            usage.holders[ids] += holders

        def test(period: tuple[Posts, list[int]]) -> tuple[list[Event], int]:
            posts, own = period
            segmented = Segmented.joined([Segmented._make(shelf.take(ticket)) for ticket in own])
            windows = sum(1 for _ in spans(posts, parameters.window, parameters.zone))
            return detect_windows(posts, segmented, model, usage, parameters), windows

        work = ((posts, [ready.popleft() for _ in range(0, len(posts), BATCH)]) for posts in in_periods())
        found = list(_reported(in_parallel(test, work), "Finding events", None))
    events = [event for some, _ in found for event in some]
    return events, _notes(stream.summary.posts, sum(windows for _, windows in found), bool(events))


def _reported(results: Iterable[T], activity: str, total: int | None) -> Iterator[T]:
    for done, result in enumerate(results, 1):
        progress.report(activity, total and done / total)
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
