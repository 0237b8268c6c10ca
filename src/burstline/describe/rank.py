"""From an event's features to its score."""

import math

import numpy as np

from burstline.describe.sample import Sample
from burstline.events import Features
from burstline.kernels.arrays import Array, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.text.tokens import LINK, MENTION

_LEAST_ENTROPY = 3.5  # bits


def score(features: Features) -> float:
    """The method's own score if it has one, else by the evidence of a burst, else by the users."""
    if features.strength is not None:
        return features.strength
    return by_users(features) if features.evidence is None else by_evidence(features)


def by_evidence(features: Features) -> float:
    """News is sudden, unforeseen, told by many in their own words, and about what Wikipedia links to."""
    sources = features.sources or 1
    size = math.log1p(sources) * math.log1p(sources / ((features.expected or 0) + 1))
    variety = 1 - min(features.sameness or 0, 0.99)
    return (
        math.sqrt(max(features.evidence or 0, 0)) * size * variety * (0.05 + (features.newsworthiness or 0))
    )


def by_users(features: Features) -> float:
    """Distinct authors, brought below 1 if they use few different words: such threads tend to be spam."""
    users = features.users or 0
    return users if (features.entropy or 0) >= _LEAST_ENTROPY else users / (users + 1)


def entropies(sample: Sample) -> Array:
    """Of each group's words, in bits."""
    words, count = sample.words, len(sample.groups) - 1
    spoken = words.flags & (LINK | MENTION) == 0
    groups = row_of_items(words.offsets[sample.groups])[spoken]
    terms, first = number(words.keys[spoken] ^ spread(groups))
    shares = np.bincount(terms) / np.bincount(groups)[groups[first]]
    return np.bincount(groups[first], -shares * np.log2(shares), count).astype(np.float64)
