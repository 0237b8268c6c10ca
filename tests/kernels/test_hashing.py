import numpy as np
import pytest

from burstline.kernels.hashing import find_all, index_of, number
from tests.naive import kernels


@pytest.mark.parametrize("size", [0, 1, 2, 700])
def test_numbering_matches_its_twin(size):
    rng = np.random.default_rng(size)
    keys = rng.choice(rng.integers(2**64, size=200, dtype=np.uint64), size)
    assert tuple(column.tolist() for column in number(keys)) == kernels.number(keys.tolist())


def test_keys_that_all_want_the_last_bucket_are_told_apart():
    keys = np.array([i << 32 | 0xFFFFFFFF for i in range(51)], np.uint64)
    assert find_all(index_of(keys[:50]), keys).tolist() == [*range(50), -1]


def test_two_keys_that_look_alike_leave_the_others_their_rows():
    keys = np.random.default_rng(0).integers(2**64, size=100, dtype=np.uint64)
    keys[7] = keys[3] ^ np.uint64(1)
    assert find_all(index_of(keys), keys).tolist() == [*range(7), 3, *range(8, 100)]
