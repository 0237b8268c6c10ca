import numpy as np

from burstline.kernels.arrays import offsets_of, row_of_items

OFFSETS = np.array([0, 2, 2, 5])


def test_offsets_and_rows_agree():
    assert offsets_of(np.array([2, 0, 3])).tolist() == OFFSETS.tolist()
    assert row_of_items(OFFSETS).tolist() == [0, 0, 2, 2, 2]
