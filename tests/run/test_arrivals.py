import numpy as np
import polars as pl
import pytest

from burstline.posts import DAY, SCHEMA, SECOND, TIME
from burstline.run.online import repeats
from burstline.run.online.arrivals import Arrivals
from burstline.run.online.clock import Turn

START = 20_000 * DAY
HOUR, YEAR = 3600, 365 * 86_400
DRAWS = np.random.default_rng(0).random(3000)


def through(seconds, size, saving=False):
    """The second at which each post counts, or None, and the clock's turns."""
    times = pl.Series(START + np.array(seconds) * SECOND).cast(TIME)
    rows = pl.DataFrame({"id": [f"{number:05}" for number in range(len(times))], "time": times, "text": "a"})
    rows, arrivals, steps = pl.concat([SCHEMA.to_frame(), rows], how="diagonal"), Arrivals(), []
    for batch in rows.iter_slices(size):
        arrivals.add(batch)
        steps += arrivals.settled()
        if saving:
            state, arrivals = arrivals.save(), Arrivals()
            arrivals.restore(state)
    arrivals.end()
    counted, turns, last, mark = {}, [], (), None
    for step in steps + arrivals.settled():
        if isinstance(step, Turn):
            turns.append(step)
            last, mark = {Turn.MARK: last, Turn.BACK: mark, Turn.ANEW: ()}[step], last
            continue
        for place in zip(step["time"].to_physical(), step["id"], strict=True):
            assert place > last  # a method's time only runs forward
            assert place[1] not in counted
            counted[place[1]], last = (place[0] - START) // SECOND, place
    assert len(counted) + arrivals.late == len(rows)
    return [counted.get(name) for name in rows["id"]], turns


def steady(wrong, by, posts=3000):
    """A post every ten seconds, of which some are off by so many."""
    seconds = np.arange(posts) * 10
    seconds[wrong] += by
    return seconds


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
    assert through(seconds, size, saving=True) == (wanted, [])


@pytest.mark.parametrize("by", [600, HOUR, YEAR])
@pytest.mark.parametrize("wrong", [slice(1000, 1003), slice(0, 1), DRAWS < 0.05], ids=["run", "first", "5%"])
def test_a_few_posts_from_the_future_count_on_arrival(wrong, by):
    counted, turns = through(steady(wrong, by), 500)
    assert (turns, None in counted) == ([], False)
    assert np.abs(counted - steady(wrong, 0))[:-3].max() <= 30


@pytest.mark.parametrize("by", [-HOUR, -10 * HOUR, -YEAR])
@pytest.mark.parametrize(
    "wrong", [slice(2000, 2100), (DRAWS < 0.3) & (np.arange(3000) > 9)], ids=["run", "30%"]
)
def test_a_minority_from_the_past_costs_only_itself(wrong, by):
    seconds = steady(wrong, by)
    wanted = [time if time == 10 * place else None for place, time in enumerate(seconds)]
    assert through(seconds, 500) == (wanted, [])


@pytest.mark.parametrize(
    ("wrong", "by", "turns"),
    [
        (slice(1000, 1500), YEAR, [Turn.MARK, Turn.BACK]),
        (slice(1000, 1100), 8 * HOUR, [Turn.MARK, Turn.BACK]),
        (slice(1000, 1050), 2 * HOUR, []),  # the method waits
        (slice(0, 3), HOUR, [Turn.ANEW]),
        (slice(0, 1000), YEAR, [Turn.ANEW]),
    ],
)
def test_a_clock_that_was_misled_goes_back_and_loses_no_post(wrong, by, turns):
    counted, taken = through(steady(wrong, by), 500)
    assert (taken, None in counted) == (turns, False)
    assert counted[-1000:] == list(range(20_000, 30_000, 10))


@pytest.mark.parametrize(("usual", "gap", "wait"), [(10, HOUR, 20), (10, YEAR, 200), (HOUR, 8 * HOUR, 3)])
def test_a_real_gap_moves_the_clock_soon(usual, gap, wait):
    seconds = np.arange(300 + wait) * usual + gap * (np.arange(300 + wait) >= 300)
    arrivals = Arrivals()
    times = pl.Series("time", START + seconds * SECOND).cast(TIME)
    arrivals.add(
        pl.concat([SCHEMA.to_frame(), times.to_frame().with_columns(text=pl.lit("a"))], how="diagonal")
    )
    assert arrivals.clock.time >= START + seconds[300] * SECOND


@pytest.mark.parametrize("order", [np.flip, np.random.default_rng(0).permutation])
def test_posts_in_no_forward_order_do_not_keep_restarting_the_method(order):
    assert through(order(np.arange(3000) * 100), 500)[1].count(Turn.ANEW) <= 1


def test_a_history_that_is_sent_again_counts_once_even_if_its_ids_are_forgotten(monkeypatch):
    monkeypatch.setattr(repeats, "GENERATION", 100)
    times = pl.Series(START + np.arange(2000) * 10 * SECOND).cast(TIME)
    rows = pl.DataFrame({"id": map(str, range(2000)), "time": times, "text": "a"})
    rows, outcomes = pl.concat([SCHEMA.to_frame(), rows, rows[-50:], rows], how="diagonal"), set()
    for size in (37, 5000):
        arrivals = Arrivals()
        for batch in rows[:-300].iter_slices(size):
            arrivals.add(batch)
        outcomes.add((arrivals.late, arrivals.repeated, arrivals.corrections))
        assert len(arrivals.save()["repeats_indexes"]) < 25
        arrivals.add(rows[-300:])
        arrivals.end()
        assert pl.concat(arrivals.settled()).equals(rows[:2000])
    assert outcomes == {(1700, 50, 0)}


@pytest.mark.parametrize("seed", range(4))
def test_batch_size_changes_nothing_in_a_disordered_stream(seed):
    random = np.random.default_rng(seed)
    seconds = np.cumsum(random.choice([0, 1, 90], 800)) + random.choice([0] * 9 + [-5000, -70, 10**6], 800)
    seconds[300 : 300 + 50 * seed] += 10**6
    whole = through(seconds, 800)
    assert through(seconds, 1) == through(seconds, 37, saving=True) == whole
    assert 0 < whole[0].count(None) < 160
