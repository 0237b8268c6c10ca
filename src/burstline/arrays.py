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
