"""Twevent on one window, stage by stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from burstline.detectors.twevent.bursts import EventSegments, Usage, event_segments
from burstline.detectors.twevent.clusters import event_newsworthiness, mutual_neighbours, realistic
from burstline.detectors.twevent.similarity import similarities
from burstline.detectors.twevent.window import Segmented
from burstline.detectors.windows import Span
from burstline.events import NAMING_SEGMENTS, Features
from burstline.findings import NOTHING, Finding, Found, event_id
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.tally import tally
from burstline.posts import Posts
from burstline.settings import Settings, zone
from burstline.system.workers import Mapper, in_parallel
from burstline.text.authors import author_keys
from burstline.text.ngrams import LONGEST
from burstline.text.phrase_model import PhraseModel
from burstline.text.spelling import Spelled
from burstline.wikipedia.phrases import Wiki

_LARGE = 500_000  # posts; so large a window is one of few, and needs the cores to itself


@dataclass(frozen=True)
class Parameters:
    """The paper's t, M, k and tau, and whether this is its Twevent_u."""

    window: timedelta
    subwindows: int
    neighbours: int
    tau: float
    unigram: bool
    zone: ZoneInfo
    lang: str | None
    wiki: Wiki

    @staticmethod
    def of(settings: Settings, *, unigram: bool) -> "Parameters":
        return Parameters(
            settings.window_length,
            settings.in_force("subwindows"),
            settings.in_force("neighbours"),
            settings.in_force("tau"),
            unigram,
            zone(settings.timezone),
            settings.lang,
            settings.wiki,
        )

    @property
    def longest(self) -> int:
        return 1 if self.unigram else LONGEST


def detect_window(
    posts: Posts,
    window: Sequence[Segmented],
    span: Span,
    model: PhraseModel,
    usage: Usage,
    parameters: Parameters,
) -> Found:
    start, end = span.start, span.end
    languages = np.concatenate([part.languages for part in window])
    mapper: Mapper = in_parallel if len(posts) > _LARGE else map
    words, segments = mapper(tally, ([part.words for part in window], [part.segments for part in window]))
    bursty = event_segments(segments, author_keys(posts), usage)
    del segments
    count, held = len(bursty.ids), bursty.held
    if count < 2:
        return NOTHING

    edges = start + np.arange(parameters.subwindows) * ((end - start) // parameters.subwindows)
    cuts = np.append(np.searchsorted(posts["time"].to_physical().to_numpy(), edges), len(posts))
    similar = similarities(held, count, words, cuts, mapper)
    clusters = mutual_neighbours(similar, parameters.neighbours)

    spelled, positions = _read_examples(posts["text"], languages, bursty, model, parameters)
    # Section 4.3: a lone word's newsworthiness is exp(Q), not exp(Q) - 1.
    newsworthiness = spelled.segments.newsworthiness[positions] + parameters.unigram
    scores = np.array([event_newsworthiness(cluster, newsworthiness) for cluster in clusters])

    findings, holders = [], row_of_items(held.offsets)
    chosen, cluster_of = realistic(scores, parameters.tau), np.full(count, -1, np.int32)
    for kept in chosen:
        cluster_of[clusters[kept].segments] = kept
    uses = np.flatnonzero(cluster_of[held.ids] >= 0)
    holders, of_use = holders[uses], cluster_of[held.ids[uses]]
    for kept in chosen:
        segments, inside = clusters[kept].segments, holders[of_use == kept]
        members = np.unique(inside[1:][inside[1:] == inside[:-1]])  # the posts that hold any two
        if len(members):
            best = segments[np.argsort(-newsworthiness[segments], kind="stable")[:NAMING_SEGMENTS]]
            key = int(model.keys[bursty.ids[best[0]]]) ^ start
            names = list(dict.fromkeys(map(spelled.name, positions[best])))
            features = Features(strength=float(scores[kept]))
            findings.append(Finding(event_id(key, end), end, members, features, names))
    return Found(findings, posts.with_columns(language=languages))


def _read_examples(
    texts: pl.Series, languages: Array, bursty: EventSegments, model: PhraseModel, parameters: Parameters
) -> tuple[Spelled, Array]:
    """The posts where these segments first appear, read in full, and where the segments are among theirs."""
    posts = np.unique(bursty.examples)
    spelled = Spelled.of(texts.gather(posts), languages[posts], model, parameters.longest)
    ids, firsts = np.unique(spelled.segments.ids, return_index=True)
    return spelled, firsts[np.searchsorted(ids, bursty.ids)]
