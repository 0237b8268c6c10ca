"""From an event's features to its score."""

import math

import numpy as np
import polars as pl

from burstline.describe.sample import Sample
from burstline.events import Features
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.tokens import LINK, MENTION

_LEAST_ENTROPY = 3.5  # bits
_NEARLY_ALL = 0.9  # the most that being alike or exclaimed takes off a score
_USUAL = 0.2  # about the usual newsworthiness, and the usual share of posts by authors who come back
_HEADLINE = 6  # content words; to be briefer than this is no merit
_OCCASION = 0.25  # of its score is kept by a holiday or an anniversary, which the calendar foretold
_LEAST_LAPSE = 100  # posts of the stream; in fewer, a few in a row would pass for a rush


def score(features: Features) -> float:
    """The method's own score if it has one, else by the evidence of a burst, else by the users."""
    if features.strength is not None:
        return features.strength
    return by_users(features) if features.evidence is None else by_evidence(features)


def by_evidence(features: Features) -> float:
    """News is sudden and unforeseen, is told in many ways, and is about one thing that has a name."""
    burst = (features.rush or 0) * math.sqrt(max(features.evidence or 0, 0))
    # A greeting is a formula, which each author exclaims once.
    talk = (
        (1 - min(features.sameness or 0, _NEARLY_ALL))
        * (1 - _NEARLY_ALL * (features.exclaimed or 0))
        * (_OCCASION if features.occasion else 1)
        * (1 + (features.returning or 0) / _USUAL)
    )
    # Routine notices are long, are in the stream's usual words, and are each about somebody else.
    brevity = _HEADLINE / max(features.length or 0, _HEADLINE)
    novelty = (features.focus or 1) / (1 + (features.jargon or 0))
    return burst * talk * brevity * novelty * (1 + (features.newsworthiness or 0) / _USUAL)


def by_users(features: Features) -> float:
    """Distinct authors, brought below 1 if they use few different words: such threads tend to be spam."""
    users = features.users or 0
    return users if (features.entropy or 0) >= _LEAST_ENTROPY else users / (users + 1)


def rushes(posts: pl.DataFrame, offsets: Array, sources: list[int | None]) -> list[float | None]:
    """For each group, the most that its sources so far have been over the root of the stream's posts.

    Chance would bring a count in proportion to that root, so this is a z-score up to a constant.
    """
    if "number" not in posts.columns:
        return [None] * len(sources)
    numbers, sizes = posts["number"].to_numpy(), np.diff(offsets)
    firsts = np.repeat(offsets[:-1], sizes)
    paces = (np.arange(len(numbers)) - firsts + 1) / np.sqrt(abs(numbers - numbers[firsts]) + _LEAST_LAPSE)
    most = np.maximum.reduceat(paces, offsets[:-1]) / sizes
    return [pace * (own or 1) for pace, own in zip(most.tolist(), sources, strict=True)]


def exclaimed(sample: Sample) -> Array:
    marked = sample.texts.str.contains_any(["!", "！"]).to_numpy()
    return np.asarray(np.bincount(row_of_items(sample.groups), marked) / np.diff(sample.groups))


def entropies(sample: Sample) -> Array:
    """Of each group's words, in bits."""
    words, count = sample.words, len(sample.groups) - 1
    spoken = words.flags & (LINK | MENTION) == 0
    groups = row_of_items(words.offsets[sample.groups])[spoken]
    terms, first = number(words.keys[spoken] ^ spread(groups))
    shares = np.bincount(terms) / np.bincount(groups)[groups[first]]
    return np.bincount(groups[first], -shares * np.log2(shares), count).astype(np.float64)
