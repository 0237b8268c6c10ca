import numba
import numpy as np
import pytest

from burstline import simd


@numba.njit
def matches(array, start, value):
    return simd.matches(array, start, value)


@numba.njit
def lowest_bit(bits):
    return simd.lowest_bit(bits)


@pytest.mark.parametrize("kind", [np.uint16, np.uint32])
def test_matches_marks_the_equal_lanes_from_any_start(kind):
    values = np.array([0, 1, 257, np.iinfo(kind).max], kind)
    array = np.random.default_rng(0).choice(values, (3, simd.LANES))
    for start in range(array.size - simd.LANES + 1):
        for value in values:
            expected = sum(1 << i for i in range(simd.LANES) if array.flat[start + i] == value)
            assert matches(array, start, value) == expected


def test_lowest_bit():
    assert [lowest_bit(bits) for bits in (1, 0b1100, 1 << 47)] == [0, 2, 47]
