import numpy as np
import polars as pl
import pytest

from burstline.posts import DAY, SCHEMA, SECOND, TIME
from burstline.run.online.arrivals import Arrivals

START = 20_000 * DAY


def through(seconds, size):
    """The second at which each post counts, or None, and the number of late posts."""
    times = pl.Series(START + np.array(seconds) * SECOND).cast(TIME)
    rows = pl.DataFrame({"id": [f"{number:04}" for number in range(len(times))], "time": times, "text": "a"})
    rows, arrivals = pl.concat([SCHEMA.to_frame(), rows], how="diagonal"), Arrivals()
    parts = []
    for batch in rows.iter_slices(size):
        parts.append(arrivals.add(batch))
        state, arrivals = arrivals.save(), Arrivals()
        arrivals.restore(state)
    posts = pl.concat([*parts, arrivals.add(rows[:0], ended=True)])
    assert posts.equals(posts.sort("time", "id"))
    counted = dict(zip(posts["id"], (posts["time"].to_physical() - START) // SECOND, strict=True))
    return [counted.get(name) for name in rows["id"]], arrivals.late


@pytest.mark.parametrize("size", [1, 2, 100])
@pytest.mark.parametrize(
    ("seconds", "wanted"),
    [
        ([0, 1, 5000, 90_000, 90_000, 10**6], [0, 1, 5000, 90_000, 90_000, 10**6]),
        ([0, 1, 2, 10**8, 3, 4], [0, 1, 2, 3, 3, 4]),
        ([0, 1, 2, 10**8, 10**8, 3, 4], [0, 1, 2, 3, 3, 3, 4]),
        ([10**8, 0, 1, 2], [0, 0, 1, 2]),
        ([-(10**9), 0, 1, 2], [None, 0, 1, 2]),
        ([0, 1, 2, -898, -899, 3], [0, 1, 2, 2, None, 3]),
        ([0, 1, 2, 5000, -(10**9), 5001, 5002, 3], [0, 1, 2, 5000, None, 5001, 5002, None]),
    ],
)
def test_only_agreeing_posts_move_the_clock(seconds, wanted, size):
    assert through(seconds, size) == (wanted, wanted.count(None))


def test_batch_size_changes_nothing_in_a_disordered_stream():
    random = np.random.default_rng(1)
    seconds = np.cumsum(random.choice([0, 1, 90], 300)) + random.choice([0] * 9 + [-5000, -70, 10**6], 300)
    whole = through(seconds, 300)
    assert through(seconds, 1) == through(seconds, 7) == whole
    assert 0 < whole[1] < 60
