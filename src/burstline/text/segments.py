"""Splitting posts into phrases by dynamic programming (Twevent, section 3.1, equations 1 to 4)."""

from typing import NamedTuple

import numpy as np

from burstline.arrays import Array
from burstline.compiled import inner, kernel, prefetch
from burstline.hashing import find_all, index_of, number
from burstline.text.counts import Counts
from burstline.text.ngrams import LONGEST, lengthen
from burstline.text.tokens import NUMBER
from burstline.text.words import NOT_CONTENT, Words

PRIOR_WORDS = 100_000  # the language at large weighs as much as this many words of the stream
LISTED_SHARE = 0.1  # before any counting, a listed phrase holds this share of its rarest word's uses
MIN_COUNT = 5  # uses of an unlisted phrase before it is learnt

_ROOT = np.float32(1 / np.log(10))


class Phrases(NamedTuple):
    """Wikipedia's phrases. Every beginning of a phrase is there too, with probability 0 if need be."""

    keys: Array
    link_probabilities: Array
    shares: Array  # of Wikipedia's running words; 0 where unknown


class PhraseModel(NamedTuple):
    """What is known of each word and phrase. Its row here is its id."""

    lookup: Array
    keys: Array
    facts: Array  # columns: uses in the stream; exp(Q(s)) - 1, here called the gain; share of Wikipedia
    total: float  # words counted

    @staticmethod
    def of(phrases: Phrases, counts: Counts) -> "PhraseModel":
        keys = np.concatenate([phrases.keys, counts.keys])
        rows, first = number(keys)
        facts = np.zeros((len(first), 3), np.float32)
        facts[rows[len(phrases.keys) :], 0] = counts.counts
        facts[: len(phrases.keys), 1] = np.expm1(phrases.link_probabilities)
        facts[: len(phrases.keys), 2] = phrases.shares
        return PhraseModel(index_of(keys[first]), keys[first], facts, float(counts.total))


class Segments(NamedTuple):
    """The segments of posts, without those that are only stop words, mentions or links."""

    offsets: Array  # post i has the segments offsets[i]:offsets[i + 1]
    ids: Array  # -1 for a word that the model does not know
    firsts: Array  # word
    sizes: Array  # in words
    stickiness: Array  # C(s)
    priors: Array  # Pr(s) in the language at large
    newsworthiness: Array  # Definition 3
    word_ids: Array  # by word


def segment(words: Words, model: PhraseModel, longest: int = LONGEST) -> Segments:
    count = len(words.keys)
    ids = np.empty((longest, count), np.int32)
    ids[0] = word_ids = rows = find_all(model.lookup, words.keys)
    ids[1:] = -1
    positions, keys = np.arange(count, dtype=np.int32), words.keys
    for size in range(2, longest + 1):  # only what begins a known phrase can grow into one
        positions, keys = lengthen(words, size, positions, keys, rows)
        ids[size - 1][positions] = rows = find_all(model.lookup, keys)
    kinds = (np.int32, np.int32, np.uint8, np.float32, np.float32, np.float32)
    columns = [np.empty(count, kind) for kind in kinds]
    out = Segments._make([np.zeros_like(words.offsets), *columns, word_ids])
    room = np.diff(words.offsets).max(initial=0) + 1
    _segment(words, model, ids, np.empty((room, _COLUMNS)), out)
    return Segments._make([out.offsets, *(column[: out.offsets[-1]] for column in columns), out.word_ids])


# What the search keeps for each word of a post. Columns 0 to LONGEST - 1 hold Pr of the n-grams from it.
_BEST, _SIZE, _STICKINESS, _COLUMNS = range(LONGEST, LONGEST + 4)


@kernel
def _segment(words: Words, model: PhraseModel, ids: Array, table: Array, out: Segments) -> None:
    count = 0
    for post in range(len(words.offsets) - 1):
        start, stop = words.offsets[post], words.offsets[post + 1]
        _search(words, model, ids, start, stop, table)
        at = start
        while at < stop:
            size = int(table[at - start, _SIZE])
            out.ids[count], out.firsts[count], out.sizes[count] = ids[size - 1, at], at, size
            out.stickiness[count], gain = table[at - start, _STICKINESS], _gain(model, ids[size - 1, at])
            if size == 1:
                out.priors[count], out.newsworthiness[count] = words.frequencies[at], gain
            else:
                out.priors[count] = _prior(words, at, size, model.facts[ids[size - 1, at]])
                out.newsworthiness[count] = _newsworthiness(model, ids, at, size)
            count += (size > 1) | (words.flags[at] & NOT_CONTENT == 0)
            at += size
        out.offsets[post + 1] = count


@inner
def _search(words: Words, model: PhraseModel, ids: Array, start: int, stop: int, table: Array) -> None:
    """Equation 1: the best split of every ending of the post, from the shortest to the whole."""
    table[stop - start] = 0
    scale = 1 / (model.total + PRIOR_WORDS)
    for at in range(stop - 1, start - 1, -1):
        here = at - start
        soon = min(at + 32, len(words.keys) - 1)
        prefetch(model.facts, 3 * ids[0, soon])
        prefetch(model.facts, 3 * ids[min(1, len(ids) - 1), soon])
        row = ids[0, at]
        uses, share = (
            (model.facts[row, 0], model.facts[row, 2]) if row >= 0 else (np.float32(0), np.float32(0))
        )
        word = (uses + PRIOR_WORDS * max(share, words.frequencies[at])) * scale
        for rest in range(1, LONGEST - 1):  # independence, where nothing better is known
            table[here, rest] = word * table[here + 1, rest - 1]
        table[here, 0] = word
        best_size, best = 1, stickiness(1, _gain(model, row), word * word)
        best_total = best + table[here + 1, _BEST]
        for size in range(2, min(len(ids), stop - at) + 1):
            row = ids[size - 1, at]
            if row < 0:
                break
            uses, gain = model.facts[row, 0], model.facts[row, 1]
            is_phrase = gain > 0 or uses >= MIN_COUNT
            if not (is_phrase or model.facts[row, 2]):
                continue
            table[here, size - 1] = (uses + PRIOR_WORDS * _prior(words, at, size, model.facts[row])) * scale
            if is_phrase and _may_stand(words.flags, at, size, gain):
                score = stickiness(size, gain, _cohesion(table, here, size))
                if score + table[here + size, _BEST] > best_total:
                    best_size, best, best_total = size, score, score + table[here + size, _BEST]
        table[here, _BEST], table[here, _SIZE], table[here, _STICKINESS] = best_total, best_size, best


@inner
def _cohesion(table: Array, here: int, size: int) -> float:
    """Equation 2, before its logarithm."""
    cuts = 0.0
    for left in range(1, size):
        cuts += table[here, left - 1] * table[here + left, size - left - 1]
    return float(table[here, size - 1] ** 2 * (size - 1) / cuts)


@inner
def stickiness(size: int, gain: float, cohesion: float) -> float:
    """Equations 3 and 4. The sigmoid of log10(x) is r / (1 + r), with r = x ** (1 / ln 10)."""
    root = np.float32(cohesion) ** _ROOT
    return float(((size - 1) / size if size > 1 else 1) * (1 + gain) * root / (1 + root))


@inner
def _gain(model: PhraseModel, row: int) -> float:
    return float(model.facts[max(row, 0), 1] * (row >= 0))


@inner
def _prior(words: Words, at: int, size: int, facts: Array) -> float:
    """Pr of a phrase of several words, before the stream is counted."""
    if facts[2]:
        return float(facts[2])
    product = rarest = 1.0
    for i in range(at, at + size):
        product, rarest = product * words.frequencies[i], min(rarest, words.frequencies[i])
    return LISTED_SHARE * rarest if facts[1] else product


@inner
def _may_stand(flags: Array, at: int, size: int, gain: float) -> bool:
    """A phrase needs a content word. Only Wikipedia's may have a stop word at an end, as New York does."""
    content = False
    for i in range(at, at + size):
        if not flags[i] & NOT_CONTENT:
            content = True
        elif gain == 0 and (i == at or i == at + size - 1) and not flags[i] & NUMBER:
            return False
    return content


@inner
def _newsworthiness(model: PhraseModel, ids: Array, at: int, size: int) -> float:
    """Definition 3: the greatest exp(Q) - 1 of any part of the segment."""
    gain = 0.0
    for first in range(at, at + size):
        for rest in range(at + size - first):
            gain = max(gain, _gain(model, ids[rest, first]))
    return gain
