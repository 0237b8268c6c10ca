"""What kind of thing an event is.

Nine kinds are told by a linear classifier of stems, learnt from Wikipedia's Current events. It first reads
what is new in an event, so a festival that an epidemic cancels is culture. If that is unclear, it reads the
stream's subject too, so a cry during a match is sport. Occasions are told by their formulas.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.background import pair_keys
from burstline.describe.sample import Past, Sample, evenly_by_group, in_language, read_posts
from burstline.describe.wordings import words_at
from burstline.events import KINDS
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import find_all, index_of, number, spread
from burstline.text.languages import language_number
from burstline.text.tokens import NUMBER
from burstline.text.words import NOT_CONTENT, Words

OCCASION = "occasion"
LEARNT = tuple(kind for kind in KINDS if kind != OCCASION)
WEIGHTS = Path(__file__).parent / "data" / "kinds.parquet"  # `word`, and a column for each learnt kind
_FORMULAS = WEIGHTS.with_name("occasions.txt")

_LANGUAGE = "en"
_READ, _SEARCHED = 48, 24  # posts of an event: for their words, and for formulas
# Powers of a word's share. What is new shows best in many slight words, and a subject in the leading ones.
_NEW, _WHOLE = 0.25, 0.5
_CLEAR, _LEAD = 4.0, 2.0  # the score, and the lead over the next kind, that need no second reading
_LEAST = 1.8  # score, for a kind to be given at all
_MARKING = 0.25  # of an occasion's posts have a formula, at least,
_MARKING_A_POINT = 0.05  # and so many for each point of the best score, since news may fall on an anniversary


class _Model(NamedTuple):
    stems: Array  # an index
    weights: Array  # by kind and stem, with a last column of zeros for unknown stems


class Terms(NamedTuple):
    """The distinct content stems of each group of posts."""

    groups: Array
    words: Words  # the first use of each
    shares: Array  # its uses for each post

    def values(self, usual: Array, power: float = _NEW) -> Array:
        """What the classifier sees, given the terms' usual shares. Each group's values have a length of 1."""
        values = self.shares**power * np.log1p(self.shares / usual)
        return np.asarray(values / np.sqrt(np.bincount(self.groups, values**2))[self.groups])


def kinds_of(sample: Sample, past: Past) -> list[str | None]:
    """For each group of the sample. None if it is unclear, or mostly in another language."""
    groups = row_of_items(sample.groups)
    is_served = sample.words.languages == language_number(_LANGUAGE)
    is_told = 2 * np.bincount(groups, is_served) > np.diff(sample.groups)
    posts = np.flatnonzero(is_served & is_told[groups])
    count = len(is_told)
    if not len(posts):
        return [None] * count

    terms = terms_of(sample, evenly_by_group(posts, groups, _READ))
    rows = find_all(_model().stems, spread(terms.words.stems))
    new = _scores(terms.groups, rows, terms.values(past.in_stream(terms.words, terms.groups)), count)
    whole = _scores(terms.groups, rows, terms.values(in_language(terms.words), _WHOLE), count)
    second, first = np.sort(new, axis=0)[-2:]
    scores = np.where((first >= _CLEAR) & (first - second >= _LEAD), new, whole)
    best = scores.max(axis=0)

    searched = evenly_by_group(posts, groups, _SEARCHED)
    marks = sample.texts.gather(searched).str.contains(_formulas()).to_numpy()
    marked, read = (np.bincount(groups[searched], some, count) for some in (marks, None))
    is_occasion = marked > np.maximum(_MARKING, _MARKING_A_POINT * best) * read
    return [
        OCCASION if occasion else LEARNT[kind] if score >= _LEAST else None
        for occasion, kind, score in zip(is_occasion, scores.argmax(axis=0), best, strict=True)
    ]


def terms_of(sample: Sample, posts: Array) -> Terms:
    """From these posts of the sample alone."""
    words, groups = sample.words, row_of_items(sample.groups)
    is_read = np.bincount(posts, minlength=len(groups)) > 0
    uses = np.flatnonzero(
        np.repeat(is_read, np.diff(words.offsets)) & (words.flags & (NOT_CONTENT | NUMBER) == 0)
    )
    owners = sample.group_of_words()[uses]
    terms, firsts = number(pair_keys(owners, words.stems[uses]))
    shares = np.bincount(terms) / np.bincount(groups[posts])[owners[firsts]]
    return Terms(owners[firsts], words_at(words, uses[firsts]), shares)


def read_apart(texts: pl.Series) -> Sample:
    """Each text as a group of its own, in the language that is served."""
    languages = np.full(len(texts), language_number(_LANGUAGE), np.int8)
    return read_posts([np.arange(len(texts))], texts, languages)._replace(groups=np.arange(len(texts) + 1))


def _scores(groups: Array, rows: Array, values: Array, count: int) -> Array:
    """By kind and group."""
    return np.array([np.bincount(groups, weights[rows] * values, count) for weights in _model().weights])


@cache
def _model() -> _Model:
    """The table holds words rather than keys, so it outlives a change of hash or stemmer."""
    table = pl.read_parquet(WEIGHTS)
    words = read_apart(table["word"]).words
    keys = spread(words.stems)
    firsts = number(keys)[1]
    weights = table.select(LEARNT).to_numpy()[row_of_items(words.offsets)[firsts]]
    return _Model(index_of(keys[firsts]), np.ascontiguousarray(np.pad(weights.T, ((0, 0), (0, 1)))))


@cache
def _formulas() -> str:
    """One pattern for all. Its letters and boundaries are ASCII's, which keeps the search quick."""
    lines = _FORMULAS.read_text(encoding="utf-8").splitlines()
    formulas = "|".join(line for line in lines if line and not line.startswith("#"))
    return rf"(?i)(?-u:\b)(?:{formulas})(?-u:\b)".replace(r"\w", "[0-9a-z_]")
