"""Some posts of each event, read again in full, and how usual their words were before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.background import Background, pair_keys
from burstline.events import ONGOING
from burstline.findings import Finding
from burstline.kernels.arrays import Array, offsets_of, row_of_items
from burstline.kernels.hashing import empty_index, enter_all, find_all, number
from burstline.posts import instants
from burstline.text.tokens import Tokens, tokenise
from burstline.text.words import Words, words_of

SAMPLE = 100  # posts of an event at most, spread evenly over it
_POST_LENGTH = 20  # words, to turn a word's frequency into a share of posts
_NO_PAST = np.iinfo(np.int64).min


class Sample(NamedTuple):
    groups: Array  # event i has the posts groups[i]:groups[i + 1]
    rows: Array  # where they are among the posts that they were drawn from
    texts: pl.Series
    tokens: Tokens
    words: Words

    def group_of_words(self) -> Array:
        return row_of_items(self.words.offsets[self.groups])


class Past:
    """What went before each of some findings. The subject of a stream is not measured against itself."""

    def __init__(self, findings: Sequence[Finding], posts: pl.DataFrame, background: Background) -> None:
        self._background = background
        starts = instants(posts["time"].gather([finding.members[0] for finding in findings]))
        self._starts = np.where([finding.status == ONGOING for finding in findings], _NO_PAST, starts)

        before = [np.array(finding.before, np.int64) for finding in findings]
        sample = read_posts(before, posts["text"], posts["language"].to_numpy())
        stems, groups = sample.words.stems, sample.group_of_words()
        once = number(pair_keys(row_of_items(sample.words.offsets), stems))[1]
        self._index = empty_index(len(once))
        rows, first = enter_all(self._index, pair_keys(groups[once], stems[once]))
        sizes = np.diff(sample.groups)[groups[once[first]]]
        self._shares = np.append(np.bincount(rows) / (sizes + 1), 0)

    def in_stream(self, words: Words, groups: Array) -> Array:
        """For each word, the share of the stream's posts that held it before the finding groups[i] began.

        It is never less than the word's frequency in the language suggests.
        """
        shares = self._background.shares(words.stems, groups, self._starts)
        return np.asarray(np.maximum(shares, in_language(words)))

    def just_before(self, words: Words, groups: Array) -> Array:
        """The same among the posts that it burst out of, if it is a development or a turn of a subject."""
        return np.asarray(self._shares[find_all(self._index, pair_keys(groups, words.stems))])

    def usual(self, sample: Sample) -> Array:
        """For each word of a sample of these findings, the greater of the two. It is above 0 and below 1."""
        groups = sample.group_of_words()
        return np.asarray(
            np.maximum(self.in_stream(sample.words, groups), self.just_before(sample.words, groups))
        )


def in_language(words: Words) -> Array:
    """For each word, the share of posts that would hold it in its language at large."""
    return np.asarray(-np.expm1(-_POST_LENGTH * words.frequencies))


def evenly(rows: Array, most: int) -> Array:
    """At most so many of these rows, at equal steps from the first."""
    return rows[:: -(-len(rows) // most)]


def evenly_by_group(posts: Array, groups: Array, most: int) -> Array:
    """At most so many of these posts from each group, evenly apart. `groups` has that of every post."""
    own = groups[posts]
    places = np.arange(len(posts)) - np.searchsorted(own, own)
    return np.asarray(posts[places * most % np.bincount(own)[own] < most])


def letters_at(text: Array, at: Array) -> Array:
    """The code of the letter at each of these bytes, or 0 if it takes over two. Few of those have a case."""
    first, second = text[at].astype(np.int32), text[at + 1]
    return np.where(first < 0x80, first, (first >> 5 == 0b110) * ((first & 31) << 6 | second & 63))


def read_sample(members: list[Array], texts: pl.Series, languages: Array) -> Sample:
    return read_posts([evenly(rows, SAMPLE) for rows in members], texts, languages)


def read_posts(picked: list[Array], texts: pl.Series, languages: Array) -> Sample:
    rows = np.concatenate(picked)
    texts = texts.gather(rows)
    tokens = tokenise(texts)
    groups = offsets_of(np.array([len(some) for some in picked]))
    return Sample(groups, rows, texts, tokens, words_of(tokens, languages[rows], spans=True, stems=True))
