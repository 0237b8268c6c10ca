"""EDCoW (Weng and Lee, 2011): group the words whose wavelet entropy rises at the same times.

docs/edcow.md says which of these constants are unconfirmed, and where this departs from the method.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
import polars as pl
import pywt
from scipy import sparse, special

from burstline.detectors.windows import Span
from burstline.events import NAMING_SEGMENTS, Features
from burstline.findings import NOTHING, Finding, Found, event_id
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number
from burstline.posts import Posts
from burstline.text.tokens import tokenise
from burstline.text.words import NOT_CONTENT, Words, words_of

_SLICES = 144  # of a window: ten minutes in a day
_BLOCK = 8  # slices, the method's delta
_GAMMA = 40
_MIN_DEVIATION = 0.1  # the median deviation is near 0 where most words are silent
_MIN_POSTS = 5  # of a word in a window
_FEWEST_WORDS = 200  # rarer words make up this number, so that the median word is a dull one
_MIN_SIGNIFICANCE = 0.1
_BASELINE = 2  # posts a slice. Entropy ignores scale, so without this one stray use looks like a burst
_FEWEST_POSTS = 50  # a slice with fewer, or with fewer than the mean, is thin
_MIN_ENTROPY = 0.1  # stands in for that of a silent block, which is 0


class _Vocabulary(NamedTuple):
    """A window's content words."""

    keys: Array
    holders: sparse.csr_array  # 1 where a post, by column, has a word, by row
    languages: Array  # by post


def detect_window(posts: Posts, batches: Iterable[Words], span: Span) -> Found:
    start, end = span.start, span.end
    keys, holders, languages = _vocabulary(batches)
    uses = np.diff(holders.indptr)
    frequent = np.argsort(-uses, kind="stable")[: max(np.count_nonzero(uses >= _MIN_POSTS), _FEWEST_WORDS)]
    if len(frequent) < 2:
        return NOTHING
    holders, keys = holders[frequent], keys[frequent]

    slices = (posts["time"].to_physical().to_numpy() - start) * _SLICES // (end - start)
    counts = (holders @ _marks(np.arange(len(posts)), slices, (len(posts), _SLICES))).toarray()
    signals = entropy_rises(_shares(counts, np.bincount(slices, minlength=_SLICES)))

    findings = []
    for group, score in _significant_groups(_word_graph(signals)):
        members = np.flatnonzero(holders[group].sum(axis=0) >= 2)
        if len(members) >= _MIN_POSTS:
            named = group[:NAMING_SEGMENTS]
            examples = holders.indices[holders.indptr[named]]
            names = _spelled(keys[named], posts["text"].gather(examples), languages[examples])
            own_id = event_id(int(keys[group[0]]) ^ start % 2**64, end)
            findings.append(Finding(own_id, end, members, Features(strength=score), names))
    return Found(findings, posts.with_columns(language=languages))


def _vocabulary(batches: Iterable[Words]) -> _Vocabulary:
    parts = []
    for words in batches:  # numbering each batch's words first keeps the memory small
        content = words.flags & NOT_CONTENT == 0
        ids, first = number(keys := words.keys[content])
        marks = _marks(row_of_items(words.offsets)[content], ids, (len(words.languages), len(first)))
        parts.append((keys[first], marks, words.languages))
    own_keys, own_marks, languages = zip(*parts, strict=True)
    ids, first = number(keys := np.concatenate(own_keys))
    own_ids = np.split(ids, np.cumsum([len(some) for some in own_keys])[:-1])
    by_post = [
        sparse.csr_array((marks.data, shared[marks.indices], marks.indptr), (marks.shape[0], len(first)))
        for marks, shared in zip(own_marks, own_ids, strict=True)
    ]
    return _Vocabulary(keys[first], sparse.vstack(by_post).T.tocsr(), np.concatenate(languages))


def _spelled(keys: Array, texts: pl.Series, languages: Array) -> list[str]:
    """Each word as its own one of these posts first writes it."""
    tokens = tokenise(texts)
    words = words_of(tokens, languages, spans=True)
    owners = row_of_items(words.offsets)
    places = np.flatnonzero((words.keys == keys[owners]) & (words.flags & NOT_CONTENT == 0))
    spans = words.spans[places[np.searchsorted(owners[places], np.arange(len(keys)))]]
    return [bytes(tokens.text[start:end]).decode().lower() for start, end in spans]


def entropy_rises(signals: Array) -> Array:
    """The second signal: by what share each block's entropy grows when the next is joined to it.

    The first block follows the last, so that a burst can show there too.
    """
    blocks = signals.reshape(len(signals), -1, _BLOCK)
    alone = _entropy(blocks)
    joined = _entropy(np.concatenate([blocks, np.roll(blocks, -1, axis=1)], axis=2))
    return np.asarray(np.maximum(joined - alone, 0) / np.maximum(alone, _MIN_ENTROPY))


def significance(weight: float, words: int) -> float:
    """W e^(1.5 n) / (2n)!"""
    return weight * math.exp(1.5 * words - math.lgamma(2 * words + 1))


def _marks(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at these places, however often each is named."""
    return sparse.csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape).astype(np.int32)


def _shares(counts: Array, totals: Array) -> Array:
    """The first signal, without the word's IDF, which cancels in the entropy.

    A thin slice is filled up with the word's usual share, or the words of its few posts would all burst.
    """
    typical = max(totals[totals > 0].mean(), _FEWEST_POSTS)
    lack = np.maximum(typical - totals, 0)
    usual = np.median(counts[:, totals > 0] / totals[totals > 0], axis=1, keepdims=True)
    return np.asarray((counts + usual * lack) / (totals + lack) + _BASELINE / typical)


def _entropy(blocks: Array) -> Array:
    energies = np.stack([np.square(level).sum(axis=-1) for level in pywt.wavedec(blocks, "haar")])
    return np.asarray(special.entr(energies / energies.sum(axis=0)).sum(axis=0) / math.log(len(energies)))


def _outliers(values: Array) -> Array:
    median = np.median(values)
    return np.asarray(values > median + _GAMMA * max(np.median(np.abs(values - median)), _MIN_DEVIATION))


def _word_graph(signals: Array) -> "nx.Graph[int]":
    """Join two lively words if each correlates with the other far more than with most words."""
    lively = np.flatnonzero(_outliers(np.square(signals).sum(axis=1)))
    strong = np.zeros((len(lively), len(lively)), np.bool_)
    for row, word in enumerate(lively):
        strong[row] = _outliers(signals @ signals[word])[lively]
    ones, others = lively[np.array(np.nonzero(np.triu(strong & strong.T, 1)))]
    weights = (signals[ones] * signals[others]).sum(axis=1)
    graph: nx.Graph[int] = nx.Graph()
    graph.add_weighted_edges_from(zip(ones.tolist(), others.tolist(), weights.tolist(), strict=True))
    return graph


def _significant_groups(graph: "nx.Graph[int]") -> Iterator[tuple[list[int], float]]:
    for group in nx.community.louvain_communities(graph, seed=0):
        score = significance(graph.subgraph(group).size(weight="weight"), len(group))
        if score > _MIN_SIGNIFICANCE:
            yield sorted(group), score
