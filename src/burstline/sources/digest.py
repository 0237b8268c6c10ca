"""A hash of text that never changes, unlike polars' own, so that ids made from it can be stored."""

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

_CHUNK = 100_000  # texts copied at a time


def digests(texts: pl.Series) -> pl.Series:
    """The 64-bit FNV-1a hash of each text's UTF-8, as 16 hexadecimal digits."""
    hashes = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _CHUNK):
        chunk = texts.slice(start, _CHUNK)
        data = np.frombuffer(chunk.str.join("").cast(pl.Binary).item(), np.uint8)
        ends = np.cumsum(chunk.str.len_bytes().to_numpy(), dtype=np.int64)
        _fnv1a(data, ends, hashes[start : start + _CHUNK])
    return pl.Series(np.frombuffer(hashes.astype(">u8").tobytes().hex().encode(), "S16")).cast(pl.String)


@njit(cache=True, nogil=True)  # type: ignore[untyped-decorator]
def _fnv1a(data: NDArray[np.uint8], ends: NDArray[np.int64], hashes: NDArray[np.uint64]) -> None:
    start = 0
    for row in range(len(ends)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(start, ends[row]):
            value = (value ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        hashes[row] = value
        start = ends[row]
