"""What Twevent must know beyond a window: how often phrases are used, and how often segments are.

`survey` counts them in a whole input, as the paper does. `Past` counts them in a stream so far.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from burstline.detectors.contract import State
from burstline.detectors.driver import Job
from burstline.detectors.twevent.bursts import Usage
from burstline.detectors.twevent.method import Parameters
from burstline.detectors.twevent.window import Used, segment_batch
from burstline.kernels.hashing import find_all
from burstline.posts import Posts
from burstline.system.progress import reported
from burstline.system.shelf import Handle, Shelf
from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams
from burstline.text.phrase_model import PhraseModel
from burstline.text.words import WordReader, Words
from burstline.wikipedia.phrases import load_phrases

_MOST_UNMERGED = 10_000_000  # keys
_HALF_LIFE = timedelta(days=7)
_FORGOTTEN = 0.5  # a count that has faded below this is dropped, which bounds the memory


class Survey(NamedTuple):
    model: Handle[PhraseModel]
    usage: Handle[Usage]
    tickets: deque[int]  # for each batch as it was segmented, so that this need not be done again


def survey(job: Job, parameters: Parameters) -> Survey:
    """Two passes over the input: one counts its phrases, and the next splits it and counts its segments."""
    batches = (batch for period in job.periods() for batch in period)
    read = job.mapper(partial(_read, job.shelf, parameters.lang), batches)
    tickets, counts = [], []
    for ticket, counted in reported(read, "Counting phrases"):
        tickets.append(ticket)
        counts.append(counted)
        if sum(len(part.keys) for part in counts[1:]) > _MOST_UNMERGED:
            counts = [add_up(counts)]
    phrases = PhraseModel.of(load_phrases(parameters.wiki), *counts)
    model = job.shelf.share(phrases)
    del counts

    size, length, segmented = len(phrases.keys), phrases.total / max(job.posts, 1), deque[int]()
    usage = Usage(np.zeros(size, np.int32), job.posts, np.zeros(size, np.float32), length)
    split = job.mapper(partial(_split, job.shelf, model, parameters.longest), tickets)
    for ticket, used in reported(split, "Segmenting", len(tickets)):
        segmented.append(ticket)
        new = usage.holders[used.ids] == 0
        usage.priors[used.ids[new]] = used.priors[new]
        usage.holders[used.ids] += used.holders
    return Survey(model, job.shelf.share(usage), segmented)


def _read(shelf: Shelf, lang: str | None, batch: Handle[Posts]) -> tuple[int, Counts]:
    posts = batch()
    words = WordReader(lang, stems=False).read(posts["text"], posts["lang"])
    return shelf.put(words), count_ngrams(words)


def _split(shelf: Shelf, model: Handle[PhraseModel], longest: int, ticket: int) -> tuple[int, Used]:
    segmented, used = segment_batch(shelf.take(ticket), model(), longest)
    return shelf.put(segmented), used


class Statistics(Protocol):
    """Asked for each window of a stream in turn: first for the model, and then for the usage."""

    def model(self, window: Iterable[Words]) -> PhraseModel:
        """To split the window's posts with."""

    def usage(self, model: PhraseModel, used: Sequence[Used], posts: int, words: int) -> Usage:
        """To compare its segments with. `used` has those of each of its batches."""

    def save(self) -> State: ...

    def restore(self, state: State) -> None: ...


class Past:
    """`Statistics` that fade: phrases up to the window's end, and segments up to its start."""

    def __init__(self, parameters: Parameters) -> None:
        self._wiki = parameters.wiki
        self._kept = max(0.5 ** (parameters.window / _HALF_LIFE), 0.75)  # long windows still need a past
        self._counts = {"ngrams": add_up([]), "segments": add_up([])}

    def model(self, window: Iterable[Words]) -> PhraseModel:
        ngrams = add_up([self._counts["ngrams"], *map(count_ngrams, window)])
        self._counts["ngrams"] = self._faded(ngrams)
        return PhraseModel.of(load_phrases(self._wiki), ngrams)

    def usage(self, model: PhraseModel, used: Sequence[Used], posts: int, words: int) -> Usage:
        earlier, length = self._counts["segments"], words / posts
        usage = Usage(np.zeros(len(model.keys)), earlier.total, np.zeros(len(model.keys), np.float32), length)
        rows = find_all(model.lookup, earlier.keys)
        usage.holders[rows[rows >= 0]] = earlier.counts[rows >= 0]
        for some in reversed(used):
            usage.priors[some.ids] = some.priors

        own = (Counts(model.keys[some.ids], some.holders, 0) for some in used)
        self._counts["segments"] = self._faded(add_up([earlier, *own])._replace(total=earlier.total + posts))
        return usage

    def save(self) -> State:
        return {
            f"{kind}_{field}": np.array(value, ndmin=1)
            for kind, counts in self._counts.items()
            for field, value in counts._asdict().items()
        }

    def restore(self, state: State) -> None:
        for kind in self._counts:
            keys, counts, total = (np.array(state[f"{kind}_{field}"]) for field in Counts._fields)
            self._counts[kind] = Counts(keys, counts, float(total[0]))

    def _faded(self, counts: Counts) -> Counts:
        share = self._kept
        kept = counts.counts * share >= _FORGOTTEN
        return Counts(counts.keys[kept], counts.counts[kept] * np.float32(share), counts.total * share)
