"""Naming a group of posts by the phrases that best tell it from the rest of its stream."""

import re
from typing import NamedTuple

import numpy as np

from burstline.describe.phrases import MOSTLY, Shared, shared_phrases
from burstline.describe.sample import Past, Sample, in_language
from burstline.describe.wordings import Wordings, wordings_of, words_at
from burstline.events import NAMING_SEGMENTS
from burstline.kernels.arrays import Array
from burstline.text.ngrams import LONGEST
from burstline.text.spelling import HUMP, tidied
from burstline.text.tokens import HASHTAG
from burstline.text.words import NOT_CONTENT, Words
from burstline.wikipedia.phrases import Wiki

_ONE_USE = 0.9  # is taken off every count: what one post or author says is next to no evidence
_LEAST_RISE = 2  # the factor by which a word must exceed its usual share, to tell anything
_RARE = 1e-5  # of a language's running words; rarer ones are mostly names
_LEAST_PART = 4  # letters; fewer are often in another word by chance
_SPARE = 2  # phrases, in case some prove to be other spellings of better ones
_QUOTE = re.compile(r"['’] | ['’]")
_WORD = re.compile(r"\w+")


class Name(NamedTuple):
    """A group's segments, and what its words say of its importance. See `Features`."""

    segments: list[str]
    newsworthiness: float
    jargon: float
    focus: float
    length: float


class _Spelling(NamedTuple):
    text: str
    letters: str
    initials: str

    def repeats(self, other: "_Spelling") -> bool:
        """Stems miss "quake" in "earthquake", "stay home" in "stayhome", and what "nyc" stands for."""
        short, long = (self, other) if len(self.letters) <= len(other.letters) else (other, self)
        if len(short.letters) < _LEAST_PART:
            return short.letters in (long.letters, long.initials)
        return short.letters in long.letters or short.letters == long.initials


class _Terms(NamedTuple):
    """Of the shared single words, by row. A last entry answers for the row -1."""

    information: Array  # for each use: Poisson's log-likelihood ratio of its share against the usual one
    is_content: Array
    has_risen: Array
    jargon: Array  # the logarithm of its share in the stream over that in the language


def name_groups(sample: Sample, authors: Array, past: Past, wiki: Wiki) -> list[Name]:
    """`authors` has a key for each post of the sample."""
    count, wordings = len(sample.groups) - 1, wordings_of(sample, authors)
    shared, singles = shared_phrases(wordings, wiki)
    owners = wordings.owners[shared.firsts]
    shares, is_agreed = _shares(wordings, shared, owners)
    is_word = shared.sizes == 1
    terms = _terms(words_at(wordings.words, shared.firsts[is_word]), owners[is_word], shares[is_word], past)
    chosen = _choose(shared, singles, terms, owners, shares, is_agreed)

    names: list[dict[_Spelling, float]] = [{} for _ in range(count)]
    pieces = _pieces(sample, wordings, shared.firsts[chosen], shared.sizes[chosen])
    for owner, piece, gain in zip(
        owners[chosen].tolist(), pieces, shared.gains[chosen].tolist(), strict=True
    ):
        if len(own := names[owner]) < NAMING_SEGMENTS:
            spelling = _spell(*piece)
            if not any(map(spelling.repeats, own)):
                own[spelling] = gain

    measures = (
        _jargon(terms, owners[is_word], shares[is_word], count),
        *_focus_and_length(wordings, singles, count),
    )
    return [
        Name([spelling.text for spelling in own], sum(own.values()) / max(len(own), 1), *measured)
        for own, measured in zip(names, np.column_stack(measures).tolist(), strict=True)
    ]


def _shares(wordings: Wordings, shared: Shared, owners: Array) -> tuple[Array, Array]:
    """Each phrase's share of its group's wordings or authors, whichever is less. Do two authors use it?

    A signature is in many wordings, but has one author.
    """
    posts = np.bincount(wordings.groups)[owners]
    authors = np.bincount(wordings.groups[np.unique(wordings.authors, return_index=True)[1]])[owners]
    shares = np.minimum(
        (shared.wordings - _ONE_USE) / (posts - _ONE_USE), (shared.authors - _ONE_USE) / (authors - _ONE_USE)
    )
    return shares, shared.authors >= np.minimum(authors, 2)


def _terms(words: Words, owners: Array, shares: Array, past: Past) -> _Terms:
    in_stream = past.in_stream(words, owners)
    rises = shares / np.maximum(in_stream, past.just_before(words, owners))
    columns = (
        np.where(rises > 1, np.log(rises) - 1 + 1 / rises, 0),
        words.flags & NOT_CONTENT == 0,
        rises >= _LEAST_RISE,
        np.log(in_stream / in_language(words)),
    )
    return _Terms._make(np.append(column, column.dtype.type(0)) for column in columns)


def _choose(
    shared: Shared, singles: Array, terms: _Terms, owners: Array, shares: Array, is_agreed: Array
) -> Array:
    """The rows of each group's best phrases, in order. Only its first may be one that tells nothing."""
    rows = np.flatnonzero(shared.whole)
    sizes, steps = shared.sizes[rows], np.arange(LONGEST)[:, None]
    parts = np.where(steps < sizes, singles.take(shared.firsts[rows] + steps, mode="clip"), -1)  # by column
    is_padded = (terms.is_content & ~terms.has_risen).take(parts).any(axis=0) & ~shared.listed[rows]
    tells = is_agreed[rows] & ~is_padded & (terms.is_content & terms.has_risen).take(parts).any(axis=0)
    # "coney" is not offered beside "coney island".
    longer = np.flatnonzero(tells & (sizes > 1))
    inner = parts[:, longer]
    tells &= ~np.isin(rows, inner[shared.uses[rows[longer]] > MOSTLY * shared.uses[inner]])
    kept = np.flatnonzero(tells | (np.bincount(owners[rows], tells) == 0)[owners[rows]])
    rows, parts, tells = rows[kept], parts.take(kept, axis=1), tells[kept]
    weights = shares[rows] * terms.information.take(parts).sum(axis=0) * (1 + shared.gains[rows])
    order = np.lexsort((-weights, owners[rows]))
    rows, parts, tells = rows[order], parts.take(order, axis=1), tells[order]

    # In each round, every group takes its best phrase that has no stem of an earlier one.
    left, rounds, taken = np.arange(len(rows)), [], np.zeros_like(terms.is_content)
    for _ in range(NAMING_SEGMENTS + _SPARE):
        rounds.append(left[np.flatnonzero(np.diff(owners[rows[left]], prepend=-1))])
        taken[parts[:, rounds[-1]]], taken[-1] = True, False
        left = left[tells[left] & ~taken.take(parts.take(left, axis=1)).any(axis=0)]
    return rows[np.sort(np.concatenate(rounds))]


def _jargon(terms: _Terms, owners: Array, shares: Array, count: int) -> Array:
    """The mean over each group's words. Their weights are squared, so that the leading ones count."""
    weights = (shares * (terms.information * terms.is_content)[:-1]) ** 2
    totals = np.maximum(np.bincount(owners, weights, count), 1e-9)
    return np.asarray(np.bincount(owners, weights * terms.jargon[:-1], count) / totals)


def _focus_and_length(wordings: Wordings, singles: Array, count: int) -> tuple[Array, Array]:
    """Focus is Good and Turing's coverage of a group's rare words, hashtags aside, with Laplace's prior."""
    words = wordings.words
    content = words.flags & NOT_CONTENT == 0
    rare = content & (words.flags & HASHTAG == 0) & (words.frequencies < _RARE)
    spoken, uses, again = (
        np.bincount(wordings.owners[some], minlength=count) for some in (content, rare, rare & (singles >= 0))
    )
    return (again + 1) / (uses + 2), spoken / np.bincount(wordings.groups, minlength=count)


def _pieces(sample: Sample, wordings: Wordings, firsts: Array, sizes: Array) -> list[tuple[bytes, int]]:
    """Each phrase as its post wrote it, and whether it has a hashtag."""
    tokens, text = sample.tokens, sample.tokens.text.data
    first, last = wordings.tokens[firsts], wordings.tokens[firsts + sizes - 1]
    columns = tokens.starts[first], tokens.ends[last], (tokens.flags[first] | tokens.flags[last]) & HASHTAG
    return [(bytes(text[start:end]), tag) for start, end, tag in np.column_stack(columns).tolist()]


def _spell(piece: bytes, is_tag: int) -> _Spelling:
    """In lower case. A hashtag is spaced where its author marked the words."""
    plain = _QUOTE.sub(" ", tidied(HUMP.sub(" ", piece.decode()) if is_tag else piece.decode()))
    words = _WORD.findall(plain)
    return _Spelling(plain, "".join(words), "".join([word[0] for word in words]))
