import numba
import numpy as np
import pytest

from burstline.kernels.compiled import choose
from burstline.kernels.simd import (
    LANES,
    bits,
    count_bits,
    greatest,
    load,
    lowest_bit,
    shifted,
    store,
    total,
    where,
    zeros_like,
)


@numba.njit
def compared(array, start, value):
    vector = load(array, start, LANES)
    return bits(vector == value), bits(vector < value), bits(vector > value)


@numba.njit
def worked(one, other, out):
    a, b = load(one, 0, LANES), load(other, 0, LANES)
    store(out, 0, a * b + 3 - b)
    store(out, LANES, where(a > b, a, 7) + zeros_like(b))
    store(out, 2 * LANES, shifted(a, 9))


@pytest.mark.parametrize("kind", [np.uint8, np.uint16, np.uint32, np.float32])
def test_comparisons_mark_their_lanes_from_any_start(kind):
    values = np.array([0, 1, 129, 255 if kind is np.float32 else np.iinfo(kind).max], kind)
    array = np.random.default_rng(0).choice(values, (3, LANES))
    for start in range(array.size - LANES + 1):
        for value in values:
            lanes = array.flat[start : start + LANES]
            truths = lanes == value, lanes < value, lanes > value
            assert compared(array, start, value) == tuple(some @ 2 ** np.arange(LANES) for some in truths)


@pytest.mark.parametrize("kind", [np.uint16, np.float32])
def test_arithmetic_matches_numpy(kind):
    a, b = np.random.default_rng(0).integers(0, 2000, (2, LANES)).astype(kind)
    worked(a, b, out := np.zeros((3, LANES), kind))
    assert out.tolist() == [(a * b + 3 - b).tolist(), np.where(a > b, a, 7).tolist(), [9, *a[:-1]]]


def test_a_vector_folds_to_one_number():
    @numba.njit
    def folded(floats, whole):
        return total(load(floats, 0, LANES)), greatest((load(whole, 0, LANES) | 1) & 0xFFF7)

    for whole in np.random.default_rng(0).integers(0, 2**16, (40, LANES), np.uint16):
        assert folded(whole.astype(np.float32), whole) == (whole.sum(), ((whole | 1) & 0xFFF7).max())


def test_bits_are_found_and_counted():
    read = numba.njit(lambda given: (lowest_bit(given), count_bits(given), choose(given > 1, given, -1)))
    assert [read(given) for given in (1, 0b1100, 1 << 47)] == [(0, 1, -1), (2, 2, 12), (47, 1, 1 << 47)]
