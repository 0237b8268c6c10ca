import pickle
import tempfile

import numpy as np

from burstline.system.shelf import Shelf


def test_what_outgrows_memory_goes_to_disk_until_it_is_taken(tmp_path, monkeypatch):
    monkeypatch.setattr("burstline.system.shelf.MOST_IN_MEMORY", 100)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Shelf() as shelf:
        tickets = [shelf.put((np.full(10, number),)) for number in range(3)]
        assert len(list(tmp_path.glob("*/*"))) == 2
        assert [shelf.take(ticket)[0][0] for ticket in tickets[:2]] == [0, 1]
        assert len(list(tmp_path.glob("*/*"))) == 1
    assert not list(tmp_path.iterdir())


def test_a_shared_shelf_serves_another_worker_and_a_task_that_runs_again(tmp_path):
    shelf = Shelf(tmp_path)
    ticket = shelf.put((np.arange(3),))
    other, value = pickle.loads(pickle.dumps((shelf, shelf.share("model"))))
    assert [other.take(ticket)[0].tolist() for _ in range(2)] == [[0, 1, 2]] * 2
    assert value() == "model"
