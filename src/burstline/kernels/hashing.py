"""Keys are 64-bit hashes, the same in every process. An index turns them into small row numbers."""

from itertools import accumulate

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, aligned_zeros, offsets_of
from burstline.kernels.compiled import inner, kernel, prefetch, signed, unsigned
from burstline.kernels.simd import LANES, bits, load, lowest_bit
from burstline.posts import FEW

SEED = np.uint64(0xCBF29CE484222325)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_SLOTS = LANES // 2  # keys in a bucket of an index
_AHEAD = 32  # how many keys ahead a loop asks for memory
_COPIED = 100_000  # texts at a time


@inner
def extend(state: np.uint64, value: int | np.uint64) -> np.uint64:
    """The hash of a sequence with one more value. Start from SEED, and `seal` at the end."""
    return (state ^ np.uint64(value)) * _ODD


@inner
def seal(state: np.uint64) -> np.uint64:
    """Spread a hash evenly over all its bits."""
    state = (state ^ (state >> _HALF)) * _ODD
    return state ^ (state >> _HALF)


@inner
def chain(first: np.uint64, second: np.uint64) -> np.uint64:
    """The key of one thing followed by another."""
    return seal(first * _ODD + second)


@inner
def _home(index: Array, key: np.uint64) -> np.uint64:
    """The bucket where the search for a key starts."""
    return (key & _LOW) * np.uint64(len(index)) >> _HALF


@inner
def _place(index: Array, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The bucket and slot that hold a key, or else the free ones that would.

    A bucket has the high halves of its keys, then their rows plus one. All are compared at once, so
    the processor has no branch to guess.
    """
    bucket = _home(index, key)
    while True:
        slots = load(index, bucket * np.uint64(LANES), LANES)
        hits = (bits(slots == key >> _HALF) | bits(slots == 0) >> _SLOTS) & (2**_SLOTS - 1)
        if hits:
            return bucket, np.uint64(lowest_bit(hits))
        bucket = (bucket + np.uint64(1)) % np.uint64(len(index))


@inner
def find(index: Array, key: np.uint64) -> np.int64:
    """The row of a key, or -1. A table with one row more than its keys thus has a row for the unknown."""
    bucket, slot = _place(index, key)
    return np.int64(index[bucket, slot + np.uint64(_SLOTS)]) - 1


@inner
def expect(index: Array, keys: Array, at: int) -> None:
    """In a loop over keys, ask for the memory that a later one will need."""
    prefetch(index, _home(index, keys[unsigned(min(signed(at) + _AHEAD, len(keys) - 1))]) * np.uint64(LANES))


@inner
def find_each(index: Array, keys: Array, rows: Array) -> None:
    for i in range(len(keys)):
        expect(index, keys, i)
        rows[i] = find(index, keys[i])


def encoded(texts: pl.Series | list[str], ending: str = "", padding: int = 0) -> tuple[Array, Array]:
    """The UTF-8 of the texts, each with an ASCII `ending`, then so many zeros; and where each text lies."""
    if isinstance(texts, list) or len(texts) <= FEW:
        parts = [(text + ending).encode() for text in (texts if isinstance(texts, list) else texts.to_list())]
        data = b"".join([*parts, bytes(padding)])
        return np.frombuffer(data, np.uint8), np.array([0, *accumulate(map(len, parts))], np.int64)
    data = pl.concat([texts, pl.Series(["\0" * padding])]).str.join(ending).cast(pl.Binary).item()
    return np.frombuffer(data, np.uint8), offsets_of(texts.str.len_bytes().to_numpy() + len(ending))


def hash_texts(texts: pl.Series | list[str]) -> Array:
    """A key for each text. Unlike polars' own hash it never changes, so it can be stored."""
    keys = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _COPIED):
        _hash_texts(*encoded(texts[start : start + _COPIED]), keys[start : start + _COPIED])
    return keys


def spread(numbers: Array) -> Array:
    """Keys for whole numbers, different for different numbers."""
    keys = numbers.astype(np.uint64) * _ODD
    keys ^= keys >> _HALF
    return keys


def index_shape(keys: int) -> tuple[int, int]:
    """That of an index with room for this many keys."""
    return 2 * keys // _SLOTS + 1, LANES


def empty_index(keys: int) -> Array:
    return aligned_zeros(index_shape(keys), np.uint32)


def enter_all(index: Array, keys: Array, count: int = 0) -> tuple[Array, Array]:
    """Give new keys the rows from `count` on. Return each key's row, and each new row's first position."""
    rows, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    return rows, first[: _enter_all(index, keys, count, rows, first)]


def fill(index: Array, keys: Array) -> None:
    """Give each of these distinct keys its position as its row, in an empty index."""
    first = enter_all(index, keys)[1]
    if len(first) < len(keys):  # about one key in a billion looks like another, and must not shift the rest
        index[:, _SLOTS:] = np.append(0, first + 1)[index[:, _SLOTS:]]


def index_of(keys: Array) -> Array:
    fill(index := empty_index(len(keys)), keys)
    return index


def number(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys as they appear: each key's number, and each number's first position."""
    return enter_all(empty_index(len(keys)), keys)


def find_all(index: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.int32)
    _find_all(index, keys, rows)
    return rows


@kernel
def _enter_all(index: Array, keys: Array, before: int, rows: Array, first: Array) -> int:
    new = 0
    for i in range(len(keys)):
        expect(index, keys, i)
        bucket, slot = _place(index, keys[i])
        beside = slot + np.uint64(_SLOTS)
        if not index[bucket, beside]:
            index[bucket, slot], index[bucket, beside], first[new] = keys[i] >> _HALF, before + new + 1, i
            new += 1
        rows[i] = index[bucket, beside] - 1
    return new


@kernel
def _find_all(index: Array, keys: Array, rows: Array) -> None:
    find_each(index, keys, rows)


@kernel
def _hash_texts(data: Array, offsets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        state = SEED
        for at in range(offsets[row], offsets[row + 1]):
            state = extend(state, data[at])
        keys[row] = seal(state)
