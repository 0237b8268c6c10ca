"""Locality-sensitive hashing: vectors at an angle θ share a side of a random plane with chance 1 - θ/π."""

from functools import cache

import numpy as np

from burstline.detectors.first_story.vectors import Vectors
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

BITS = 13  # the paper's k
TABLES = 70  # its L, which misses a neighbour at cosine 0.8 once in 40 times
_PLANES = BITS * TABLES
_WINDOWS = 1 << 16


@cache
def _pool() -> Array:
    """A term's coordinates in all the planes are a window of this, so that no term needs storage."""
    # Unlike the newer generators, RandomState never changes, so saved buckets stay valid.
    return np.random.RandomState(0).standard_normal(_WINDOWS + _PLANES).astype(np.float32)


def buckets_of(vectors: Vectors) -> Array:
    """Each vector's bucket in each table."""
    buckets = np.zeros((len(vectors.sizes), TABLES), np.uint16)
    _hash(vectors, _pool(), np.empty(_PLANES, np.float32), buckets)
    return buckets


@kernel
def _hash(vectors: Vectors, pool: Array, products: Array, buckets: Array) -> None:
    for post in range(len(buckets)):
        for plane in range(len(products)):
            products[plane] = 0
        for at in range(vectors.sizes[post]):
            window, weight = pool[vectors.terms[post, at] % _WINDOWS :], vectors.weights[post, at]
            for plane in range(len(products)):
                products[plane] += weight * window[plane]
        own = buckets[post]
        for bit in range(BITS):
            sides = products[bit * TABLES :]
            for table in range(len(own)):
                own[table] = own[table] * 2 + (sides[table] >= 0)
