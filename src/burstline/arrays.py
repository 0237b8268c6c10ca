"""Rows of unequal length, stored end to end in flat arrays and told apart by offsets."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def offsets_of(lengths: Array) -> Array:
    """Row i lies at offsets[i]:offsets[i + 1]."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def row_of_items(offsets: Array) -> Array:
    """The row that each item belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def take_rows(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """The offsets of these rows when laid end to end, and where their items are now."""
    lengths = offsets[rows + 1] - offsets[rows]
    taken = offsets_of(lengths)
    return taken, np.arange(taken[-1]) + np.repeat(offsets[rows] - taken[:-1], lengths)


def keep_items(offsets: Array, keep: Array) -> Array:
    """The offsets that remain when only the marked items do."""
    return offsets_of(keep)[offsets]
