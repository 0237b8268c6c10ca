"""Candidate events (section 3.3.2), and which of them are news (section 3.3.3)."""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array


class Cluster(NamedTuple):
    segments: Array
    cohesion: float  # the sum of its edges' similarities


def mutual_neighbours(similar: Array, k: int) -> list[Cluster]:
    """The connected groups of segments that are among each other's k nearest. Lone segments are dropped."""
    count = len(similar)
    near, rest = np.zeros((count, count), np.bool_), similar.copy()
    for _ in range(min(k, count)):
        nearest = np.arange(count), rest.argmax(axis=1)
        near[nearest] |= rest[nearest] > 0
        rest[nearest] = 0
    left, right = np.nonzero(near & near.T)
    labels = np.arange(count)
    while (labels[left] != labels[right]).any():  # spread the least label along the edges
        np.minimum.at(labels, left, labels[right])
    cohesion = np.bincount(labels[left], similar[left, right], count) / 2  # each edge is there twice
    return [Cluster(np.flatnonzero(labels == label), cohesion[label]) for label in np.unique(labels[left])]


def event_newsworthiness(cluster: Cluster, newsworthiness: Array) -> float:
    """Definition 4."""
    return float(newsworthiness[cluster.segments].mean() * cluster.cohesion / len(cluster.segments))


def realistic(scores: Array, tau: float) -> Array:
    """Which candidates are within a factor tau of the window's best."""
    return np.flatnonzero(scores * tau > scores.max(initial=0))
