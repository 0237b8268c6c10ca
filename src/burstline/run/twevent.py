"""Twevent over a whole input: count its phrases, then its segments, then test each window against them."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from burstline.describe.events import describe
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.method import Parameters, detect_windows
from burstline.detectors.twevent.window import Used, segment_batch
from burstline.detectors.windows import spans
from burstline.events import Event
from burstline.posts import Posts
from burstline.run.parallel.parts import Folder, Handle, Period, reported, whole
from burstline.run.parallel.shelf import Shelf
from burstline.settings import Settings
from burstline.system.workers import Mapper
from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams
from burstline.text.phrase_model import PhraseModel
from burstline.text.words import WordReader
from burstline.wikipedia.phrases import load_phrases

_MOST_UNMERGED = 10_000_000  # keys
_FEW_POSTS = 1000  # in a window: the square root of this leaves some thirty segments to cluster


def run(
    periods: Callable[[], Iterable[Period]],
    posts: int,
    settings: Settings,
    mapper: Mapper,
    shelf: Shelf | Folder,
) -> tuple[list[Event], list[str]]:
    """The shelf keeps what each pass leaves for the next."""
    parameters = Parameters.of(settings)
    batches = (batch for period in periods() for batch in period)
    tickets, counts = [], []
    for ticket, counted in reported(mapper(partial(_read, shelf, settings), batches), "Counting phrases"):
        tickets.append(ticket)
        counts.append(counted)
        if sum(len(part.keys) for part in counts[1:]) > _MOST_UNMERGED:
            counts = [add_up(counts)]
    phrases = PhraseModel.of(load_phrases(settings.wiki), *counts)
    model = shelf.share(phrases)
    del counts

    size, ready = len(phrases.keys), deque[int]()
    usage = Usage(np.zeros(size, np.int32), posts, np.zeros(size, np.float32), phrases.total / max(posts, 1))
    split = partial(_split, shelf, model, parameters)
    for ticket, used in reported(mapper(split, tickets), "Segmenting", len(tickets)):
        ready.append(ticket)
        new = usage.holders[used.ids] == 0
        usage.priors[used.ids[new]] = used.priors[new]
        usage.holders[used.ids] += used.holders

    test = partial(_test, shelf, model, shelf.share(usage), settings)
    work = ((period, [ready.popleft() for _ in period]) for period in periods())
    found = list(reported(mapper(test, work), "Finding events"))
    events = [event for some, _ in found for event in some]
    return events, _notes(posts, sum(windows for _, windows in found), bool(events))


def _read(shelf: Shelf | Folder, settings: Settings, batch: Handle[Posts]) -> tuple[int, Counts]:
    posts = batch()
    words = WordReader(settings.lang, stems=False).read(posts["text"], posts["lang"])
    return shelf.put(words), count_ngrams(words)


def _split(
    shelf: Shelf | Folder, model: Handle[PhraseModel], parameters: Parameters, ticket: int
) -> tuple[int, Used]:
    segmented, used = segment_batch(shelf.take(ticket), model(), parameters.longest)
    return shelf.put(segmented), used


def _test(
    shelf: Shelf | Folder,
    model: Handle[PhraseModel],
    usage: Handle[Usage],
    settings: Settings,
    part: tuple[Period, list[int]],
) -> tuple[list[Event], int]:
    period, tickets = part
    posts, parameters = whole(period), Parameters.of(settings)
    segmented = [shelf.take(ticket) for ticket in tickets]
    windows = sum(1 for _ in spans(posts, parameters.window, parameters.zone))
    found = detect_windows(posts, segmented, model(), usage(), parameters)
    return [event for some in found for event in describe(some, settings)], windows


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
