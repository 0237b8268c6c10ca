"""Rows of unequal length, stored end to end in flat arrays and told apart by offsets."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

_CACHE_LINE, _HUGE_PAGE = 64, 2 << 20  # bytes


def offsets_of(lengths: Array) -> Array:
    """Row i lies at offsets[i]:offsets[i + 1]."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def joined_offsets(parts: Sequence[Array]) -> Array:
    """The offsets of several runs of rows, once they are put end to end."""
    starts = np.cumsum([0, *(offsets[-1] for offsets in parts)])
    shifted = [offsets[:-1] + start for offsets, start in zip(parts, starts, strict=False)]
    return np.concatenate([*shifted, starts[-1:]])


def row_of_items(offsets: Array) -> Array:
    """The row that each item belongs to."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def aligned_zeros(shape: tuple[int, ...], kind: DTypeLike) -> Array:
    """Zeros that start on a cache line, so that a row of 64 bytes costs one trip to memory.

    A large table gets whole huge pages, for which numpy asks Linux. Its addresses are then found sooner.
    """
    size = math.prod(shape) * np.dtype(kind).itemsize
    unit = _HUGE_PAGE if size >= _HUGE_PAGE // 2 else _CACHE_LINE
    room = np.zeros(size + 2 * unit, np.uint8)
    return room[-room.ctypes.data % unit :][:size].view(kind).reshape(shape)
