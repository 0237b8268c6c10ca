"""Twevent on one window, stage by stage."""

from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from burstline.arrays import Array, row_of_items
from burstline.detectors.authors import author_keys
from burstline.detectors.describe import Finding, describe
from burstline.detectors.twevent.bursts import Usage, event_segments
from burstline.detectors.twevent.clusters import event_newsworthiness, mutual_neighbours, realistic
from burstline.detectors.twevent.similarity import Rows, holdings, similarities
from burstline.detectors.twevent.window import Segmented
from burstline.detectors.windows import Span, spans
from burstline.events import NAMING_SEGMENTS, Event
from burstline.posts import Posts
from burstline.settings import Settings, duration, zone
from burstline.text.ngrams import LONGEST
from burstline.text.segments import PhraseModel
from burstline.text.spelling import Spelled
from burstline.wikipedia.phrases import Wiki

BATCH = 65_536  # posts; fixed, because an n-gram is counted only in the batches that repeat it


@dataclass(frozen=True)
class Parameters:
    """The paper's t, M, k and tau, and whether this is its Twevent_u."""

    window: timedelta
    subwindows: int
    neighbours: int
    tau: float
    unigram: bool
    zone: ZoneInfo
    wiki: Wiki

    @staticmethod
    def of(settings: Settings) -> "Parameters":
        unigram = settings.method == "twevent-unigram"
        return Parameters(
            duration(settings.window or "1d"),
            settings.subwindows or 12,
            settings.neighbours or 3,
            settings.tau or (3 if unigram else 4),
            unigram,
            zone(settings.timezone),
            settings.wiki,
        )

    @property
    def longest(self) -> int:
        return 1 if self.unigram else LONGEST


def detect_windows(
    posts: Posts, segmented: Segmented, model: PhraseModel, usage: Usage, parameters: Parameters
) -> list[Event]:
    events = []
    for span in spans(posts, parameters.window, parameters.zone):
        window = posts[span.first : span.stop], segmented.part(span.first, span.stop)
        events += detect_window(*window, span, model, usage, parameters)
    return events


def detect_window(
    posts: Posts, window: Segmented, span: Span, model: PhraseModel, usage: Usage, parameters: Parameters
) -> list[Event]:
    start, end = span.start, span.end
    bursty = event_segments(window, author_keys(posts), usage)
    count = len(bursty.examples)
    if count < 2:
        return []
    held = holdings(window.offsets, bursty.numbers, count)

    edges = start + np.arange(parameters.subwindows) * ((end - start) // parameters.subwindows)
    cuts = np.append(np.searchsorted(posts["time"].to_physical().to_numpy(), edges), len(posts))
    similar = similarities(held, count, Rows(window.word_offsets, window.words), cuts)
    clusters = mutual_neighbours(similar, parameters.neighbours)

    spelled, positions = _read_examples(posts["text"], window, bursty.examples, model, parameters)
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
            key = int(model.keys[window.segments[bursty.examples[best[0]]]]) ^ start
            names = [spelled.spell(position) for position in positions[best]]
            findings.append(Finding(key, end, scores[kept], members, names))
    return describe(findings, posts, window.languages, parameters.zone)


def _read_examples(
    texts: pl.Series, window: Segmented, examples: Array, model: PhraseModel, parameters: Parameters
) -> tuple[Spelled, Array]:
    """The posts that hold these segments, read in full, and where the segments are among theirs."""
    posts = np.searchsorted(window.offsets, examples, side="right") - 1
    spelled = Spelled.of(texts.gather(posts), window.languages[posts], model, parameters.longest)
    return spelled, spelled.segments.offsets[:-1] + examples - window.offsets[posts]
