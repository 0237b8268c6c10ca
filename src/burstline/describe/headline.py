"""The post that best stands for a group: the one nearest its centroid."""

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.kernels.hashing import number
from burstline.text.words import NOT_CONTENT, Words


def most_central(words: Words, groups: Array) -> Array:
    """A post for each group, where group i is the posts groups[i]:groups[i + 1]. Rare words weigh more."""
    terms, first = number(words.keys)
    weights = np.where(words.flags & NOT_CONTENT, 0, -np.log(words.frequencies))
    best = np.empty(len(groups) - 1, np.int64)
    _most_central(words.offsets, terms, weights, groups, np.zeros(len(first)), np.full(len(first), -1), best)
    return best


@kernel
def _most_central(
    offsets: Array, terms: Array, weights: Array, groups: Array, centroid: Array, seen: Array, best: Array
) -> None:
    for group in range(len(best)):
        for post in range(groups[group], groups[group + 1]):
            squares = 0.0
            for i in range(offsets[post], offsets[post + 1]):
                weights[i] *= seen[terms[i]] != post  # saying a word twice adds nothing
                seen[terms[i]] = post
                squares += weights[i] ** 2
            for i in range(offsets[post], offsets[post + 1]):
                weights[i] /= np.sqrt(max(squares, 1e-9))
                centroid[terms[i]] += weights[i]
        nearest = -1.0
        for post in range(groups[group], groups[group + 1]):
            cosine = 0.0
            for i in range(offsets[post], offsets[post + 1]):
                cosine += weights[i] * centroid[terms[i]]
            if cosine > nearest + 1e-6:  # the earliest of equals
                nearest, best[group] = cosine, post
        for i in range(offsets[groups[group]], offsets[groups[group + 1]]):
            centroid[terms[i]] = 0
