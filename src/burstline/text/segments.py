"""Splitting posts into phrases by dynamic programming (Twevent, section 3.1, equations 1 to 4).

Posts go through the stages a block at a time. Whether a phrase is known, or wins, is a matter of chance to
the processor, so the stages choose by arithmetic and pass on shorter lists rather than branch.
"""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import choose, inner, kernel, prefetch, signed, unsigned
from burstline.kernels.hashing import find_each
from burstline.text.ngrams import LONGEST, lengthen_into
from burstline.text.phrase_model import FACTS, GAIN, SHARE, USES, PhraseModel
from burstline.text.tokens import NUMBER, STARTS
from burstline.text.words import NOT_CONTENT, Words

PRIOR_WORDS = 100_000  # the language at large weighs as much as this many words of the stream
LISTED_SHARE = 0.1  # before any counting, a listed phrase holds this share of its rarest word's uses
MIN_COUNT = 5  # uses of an unlisted phrase before it is learnt

_ROOT = np.float32(1 / np.log(10))
_BLOCK = 1024  # words, and then the rest of a post
_AHEAD = 24


class Segments(NamedTuple):
    """The segments of posts, without those that are only stop words, mentions or links."""

    offsets: Array  # post i has the segments offsets[i]:offsets[i + 1]
    word_ids: Array  # by word; -1 for one that the model does not know
    ids: Array
    priors: Array  # Pr(s) in the language at large
    # The rest are empty unless details are asked for.
    firsts: Array  # word
    sizes: Array  # in words
    stickiness: Array  # C(s)
    newsworthiness: Array  # Definition 3


class _Table(NamedTuple):
    """Working space. The first four hold, at [n - 1, i], something about the n-gram from a block's word i."""

    ids: Array
    priors: Array
    chances: Array  # Pr(s)
    scores: Array  # C(s), or minus infinity if it cannot be a segment
    totals: Array  # by word: the stickiness of the best split from there to the next break
    sizes: Array  # by word: the size of that split's first segment
    # Lists of the n-grams of one size.
    starts: Array
    keys: Array
    rows: Array
    phrases: Array

    @staticmethod
    def new(room: int) -> "_Table":
        grams = (np.empty((LONGEST, room), kind) for kind in (np.int32, np.float32, np.float64, np.float32))
        lists = (
            np.empty(room, kind) for kind in (np.float64, np.uint8, np.int32, np.uint64, np.int32, np.uint32)
        )
        return _Table(*grams, *lists)


def segment(words: Words, model: PhraseModel, longest: int = LONGEST, *, details: bool = True) -> Segments:
    count = len(words.keys)
    word_ids = np.empty(count, np.int32)
    columns = [np.empty(count, kind) for kind in (np.int32, np.float32)]
    columns += [np.empty(count * details, kind) for kind in (np.int32, np.uint8, np.float32, np.float32)]
    out = Segments(np.zeros_like(words.offsets), word_ids, *columns)
    table = _Table.new(_BLOCK + np.diff(words.offsets).max(initial=0) + LONGEST)
    _segment(words.offsets, words.keys, words.flags, words.frequencies, model, longest, table, out)
    return Segments(out.offsets, word_ids, *(column[: out.offsets[-1]] for column in columns))


@kernel
def _segment(
    offsets: Array,
    keys: Array,
    flags: Array,
    frequencies: Array,
    model: PhraseModel,
    longest: int,
    table: _Table,
    out: Segments,
) -> None:
    stop = 0
    while stop < len(offsets) - 1:
        first = stop
        while stop < len(offsets) - 1 and offsets[stop] - offsets[first] < _BLOCK:
            stop += 1
        block = slice(offsets[first], offsets[stop])
        listed = _rate_words(keys[block], frequencies[block], model, table, out.word_ids[block])
        for size in range(2, longest + 1):  # only what begins a known phrase can grow into one
            listed = lengthen_into(
                keys[block],
                flags[block],
                size,
                table.starts[:listed],
                table.keys,
                table.rows,
                table.starts,
                table.keys,
            )
            find_each(model.lookup, table.keys[:listed], table.rows)
            listed = _rate_phrases(flags[block], frequencies[block], size, listed, model, table)
        _search(flags[block], table)
        _read_off(offsets, first, stop, flags[block], model, table, out)


@inner
def _rate_words(keys: Array, frequencies: Array, model: PhraseModel, table: _Table, ids: Array) -> int:
    """Fill in the table for single words, and list them all."""
    count = len(keys)
    find_each(model.lookup, keys, ids)
    for at in range(count):
        prefetch(model.facts, FACTS * ids[unsigned(min(at + _AHEAD, count - 1))])
        facts = model.facts[ids[at]]
        table.chances[0, at] = chance = _chance(model, facts[USES], max(facts[SHARE], frequencies[at]))
        table.scores[0, at] = stickiness(1, facts[GAIN], chance * chance)
        table.ids[0, at], table.priors[0, at] = ids[at], frequencies[at]
        table.starts[at], table.keys[at], table.rows[at] = at, keys[at], ids[at]
    for rest in range(1, LONGEST):
        for at in range(count):
            table.ids[rest, at], table.scores[rest, at] = -1, -np.inf
    return count


@inner
def _rate_phrases(
    flags: Array, frequencies: Array, size: int, listed: int, model: PhraseModel, table: _Table
) -> int:
    """Fill in the table for the listed n-grams of one size, and list only those that the model knows."""
    rest, known, phrases = unsigned(size - 1), 0, 0
    chances, singles, shorter = table.chances[rest], table.chances[0], table.chances[size - 2, 1:]
    for i in range(len(flags) - 1):  # independence, where nothing better is known
        chances[i] = singles[i] * shorter[i]
    for i in range(listed):
        prefetch(model.facts, FACTS * table.rows[i])
        table.starts[unsigned(known)], table.keys[unsigned(known)] = table.starts[i], table.keys[i]
        table.rows[unsigned(known)] = row = table.rows[i]
        known += row >= 0
    for i in range(known):
        at, facts = unsigned(table.starts[i]), model.facts[unsigned(table.rows[i])]
        prior, is_phrase = (
            _prior(frequencies[at:], size, facts),
            (facts[GAIN] > 0) | (facts[USES] >= MIN_COUNT),
        )
        table.ids[rest, at], table.priors[rest, at] = table.rows[i], prior
        chances[at] = choose(is_phrase | (facts[SHARE] > 0), _chance(model, facts[USES], prior), chances[at])
        table.phrases[unsigned(phrases)] = at
        phrases += is_phrase & _may_stand(flags[at:], size, facts[GAIN])
    for at in table.phrases[:phrases]:
        gain = model.facts[unsigned(table.ids[rest, at]), GAIN]
        table.scores[rest, at] = stickiness(size, gain, _cohesion(table.chances, at, size))
    return known


@inner
def _search(flags: Array, table: _Table) -> None:
    """Equation 1: the best split of every ending, from the shortest to the whole."""
    for at in range(len(flags), len(flags) + LONGEST):
        table.totals[at] = 0
    for done in range(len(flags)):
        at = unsigned(len(flags) - 1 - done)
        best, best_size = -np.inf, signed(0)
        for size in range(LONGEST, 0, -1):
            total = table.scores[size - 1, at] + table.totals[at + unsigned(size)]
            best, best_size = max(best, total), choose(total >= best, size, best_size)
        # Starting afresh at each break keeps other posts out of a post's rounding.
        table.totals[at], table.sizes[at] = best * (flags[at] & STARTS == 0), best_size


@inner
def _read_off(
    offsets: Array, first: int, stop: int, flags: Array, model: PhraseModel, table: _Table, out: Segments
) -> None:
    count, at = unsigned(out.offsets[first]), unsigned(0)
    for post in range(first, stop):
        while at < unsigned(offsets[post + 1] - offsets[first]):
            size = unsigned(table.sizes[at])
            rest = size - unsigned(1)
            out.ids[count], out.priors[count] = table.ids[rest, at], table.priors[rest, at]
            if len(out.firsts):
                out.firsts[count], out.sizes[count] = offsets[first] + signed(at), size
                out.stickiness[count] = table.scores[rest, at]
                out.newsworthiness[count] = _newsworthiness(model, table.ids, signed(at), signed(size))
            count += unsigned((rest > 0) | (flags[at] & NOT_CONTENT == 0))
            at += size
        out.offsets[post + 1] = count


@inner
def _chance(model: PhraseModel, uses: float, prior: float) -> float:
    return (uses + PRIOR_WORDS * prior) * (1 / (model.total + PRIOR_WORDS))


@inner
def _cohesion(chances: Array, at: int, size: int) -> float:
    """Equation 2, before its logarithm."""
    cuts = 0.0
    for left in range(1, size):
        cuts += chances[left - 1, at] * chances[size - left - 1, at + left]
    return float(chances[size - 1, at] ** 2 * (size - 1) / cuts)


@inner
def stickiness(size: int, gain: float, cohesion: float) -> float:
    """Equations 3 and 4. The sigmoid of log10(x) is r / (1 + r), with r = x ** (1 / ln 10)."""
    root = np.float32(cohesion) ** _ROOT
    return float(((size - 1) / size if size > 1 else 1) * (1 + gain) * root / (1 + root))


@inner
def _prior(frequencies: Array, size: int, facts: Array) -> float:
    """Pr of a phrase of several words, before the stream is counted."""
    product = rarest = 1.0
    for i in range(size):
        product, rarest = product * frequencies[i], min(rarest, frequencies[i])
    unmeasured = choose(facts[GAIN] > 0, LISTED_SHARE * rarest, product)
    return float(facts[SHARE]) if facts[SHARE] else unmeasured


@inner
def _may_stand(flags: Array, size: int, gain: float) -> bool:
    """A phrase needs a content word. Only Wikipedia's may have a stop word at an end, as New York does."""
    content, firm = False, True
    for i in range(size):
        content |= flags[i] & NOT_CONTENT == 0
    for end in (flags[0], flags[size - 1]):
        firm &= (end & NOT_CONTENT == 0) | (end & NUMBER != 0)
    return content & (firm | (gain > 0))


@inner
def _newsworthiness(model: PhraseModel, ids: Array, at: int, size: int) -> float:
    """Definition 3: the greatest exp(Q) - 1 of any part of the segment."""
    gain = 0.0
    for first in range(at, at + size):
        for rest in range(at + size - first):
            gain = max(gain, model.facts[ids[rest, first], GAIN])
    return gain
