"""Ranking threads by their users, with those of few different words last: they tend to be spam."""

import numpy as np
import polars as pl

from burstline.describe.sample import Sample, read_sample
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.authors import author_keys
from burstline.text.tokens import LINK, MENTION

_LEAST_ENTROPY = 3.5  # bits


def by_users(members: list[Array], posts: pl.DataFrame, languages: Array) -> Array:
    """A score for each thread: its distinct authors, brought below 1 if its entropy is low."""
    threads = np.repeat(np.arange(len(members)), [len(rows) for rows in members])
    authors = author_keys(posts)[np.concatenate(members)]
    users = np.bincount(threads[number(authors ^ spread(threads))[1]])
    varied = _entropies(read_sample(members, posts["text"], languages)) >= _LEAST_ENTROPY
    return np.where(varied, users, users / (users + 1))


def _entropies(sample: Sample) -> Array:
    words, count = sample.words, len(sample.groups) - 1
    spoken = words.flags & (LINK | MENTION) == 0
    threads = row_of_items(words.offsets[sample.groups])[spoken]
    terms, first = number(words.keys[spoken] ^ spread(threads))
    shares = np.bincount(terms) / np.bincount(threads)[threads[first]]
    return np.bincount(threads[first], -shares * np.log2(shares), count)
