"""Keys are 64-bit hashes, the same in every process. An index turns them into small row numbers."""

import numpy as np
import polars as pl

from burstline.arrays import Array, offsets_of
from burstline.compiled import inner, kernel, prefetch

SEED = np.uint64(0xCBF29CE484222325)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)
_AHEAD = 16  # how many keys ahead a loop asks for memory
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
def home(index: Array, key: np.uint64) -> np.uint64:
    """The slot where the search for a key starts."""
    return key & np.uint64(len(index) - 1)


@inner
def _slot(index: Array, key: np.uint64) -> np.uint64:
    """A slot holds the key's high half, then its row plus one; it is 0 while free."""
    slot = home(index, key)
    while index[slot] and (index[slot] ^ key) >> _HALF:
        slot = home(index, slot + np.uint64(1))
    return slot


@inner
def find(index: Array, key: np.uint64) -> np.int64:
    """The row of a key, or -1."""
    return np.int64(index[_slot(index, key)] & _LOW) - 1


@inner
def enter(index: Array, key: np.uint64, new_row: int) -> np.int64:
    """The row of a key, which gets `new_row` if it has none."""
    slot = _slot(index, key)
    if not index[slot]:
        index[slot] = (key & ~_LOW) | np.uint64(new_row + 1)
    return np.int64(index[slot] & _LOW) - 1


def hash_texts(texts: pl.Series) -> Array:
    """A key for each text. Unlike polars' own hash it never changes, so it can be stored."""
    keys = np.empty(len(texts), np.uint64)
    for start in range(0, len(texts), _COPIED):
        some = texts.slice(start, _COPIED)
        data = np.frombuffer(some.str.join("").cast(pl.Binary).item(), np.uint8)
        _hash_texts(data, offsets_of(some.str.len_bytes().to_numpy()), keys[start : start + _COPIED])
    return keys


def spread(numbers: Array) -> Array:
    """Keys for whole numbers, different for different numbers."""
    keys = numbers.astype(np.uint64) * _ODD
    keys ^= keys >> _HALF
    return keys


def empty_index(keys: int) -> Array:
    """An index with room for this many keys."""
    return np.zeros(1 << (keys + keys // 2 + 1).bit_length(), np.uint64)


def index_of(keys: Array, room: int = 0) -> Array:
    """An index in which each of these distinct keys has its position as its row."""
    index = empty_index(max(room, len(keys)))
    _number(index, keys, np.empty(len(keys), np.int32), np.empty(len(keys), np.int32))
    return index


def number(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys as they appear: each key's number, and each number's first position."""
    rows, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    count = _number(empty_index(len(keys)), keys, rows, first)
    return rows, first[:count]


def find_all(index: Array, keys: Array) -> Array:
    rows = np.empty(len(keys), np.int32)
    _find_all(index, keys, rows)
    return rows


@kernel
def _number(index: Array, keys: Array, rows: Array, first: Array) -> int:
    count = 0
    for i in range(len(keys)):
        prefetch(index, home(index, keys[min(i + _AHEAD, len(keys) - 1)]))
        rows[i] = enter(index, keys[i], count)
        first[count] = i
        count += rows[i] == count
    return count


@kernel
def _find_all(index: Array, keys: Array, rows: Array) -> None:
    for i in range(len(keys)):
        prefetch(index, home(index, keys[min(i + _AHEAD, len(keys) - 1)]))
        rows[i] = find(index, keys[i])


@kernel
def _hash_texts(data: Array, offsets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        state = SEED
        for at in range(offsets[row], offsets[row + 1]):
            state = extend(state, data[at])
        keys[row] = seal(state)
