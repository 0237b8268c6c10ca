import numpy as np

from burstline.arrays import keep_items, offsets_of, row_of_items, take_rows

OFFSETS = np.array([0, 2, 2, 5])


def test_offsets_and_rows_agree():
    assert offsets_of(np.array([2, 0, 3])).tolist() == OFFSETS.tolist()
    assert row_of_items(OFFSETS).tolist() == [0, 0, 2, 2, 2]


def test_rows_are_taken_in_any_order():
    offsets, items = take_rows(OFFSETS, np.array([2, 1, 0, 0]))
    assert (offsets.tolist(), items.tolist()) == ([0, 3, 3, 5, 7], [2, 3, 4, 0, 1, 0, 1])


def test_dropping_items_keeps_every_row():
    assert keep_items(OFFSETS, np.array([False, False, True, False, True])).tolist() == [0, 0, 0, 2]
