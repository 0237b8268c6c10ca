import pytest

from burstline.errors import BurstlineError
from burstline.evaluation.simulate import at
from burstline.wikipedia.lag import conclusion, lag_table
from tests.wikipedia.pairs import spiking, story

EVENTS = [story("Mount Etna", 10), story("buy my mixtape", 20), story("Lake Tahoe", 500)]
TESTED = [at(hour=hour) for hour in range(40)]


@pytest.mark.parametrize(
    ("latency", "words"), [(-2, "lags by 2 hours."), (1, "leads by 1 hour."), (0, "same")]
)
def test_the_planted_lag_has_the_least_distance(latency, words):
    table = lag_table(EVENTS, spiking(("Mount Etna", 10 - latency)), TESTED)
    assert [row.latency for row in table] == list(range(-6, 3))
    for row in table:
        assert row[1:] == pytest.approx((0.5, 0.5, 2) if row.latency == latency else (1, 0, 2))
    assert words in conclusion(table)


def test_without_a_shared_word_no_lag_is_claimed():
    assert "No latency" in conclusion(lag_table(EVENTS, spiking(("Glasgow", 10)), TESTED))


def test_untested_hours_get_no_row():
    assert [row.latency for row in lag_table(EVENTS, spiking(), TESTED[:12])] == [-1, 0, 1, 2]


@pytest.mark.parametrize(("events", "message"), [([], "No event"), (EVENTS[2:], "do not cover")])
def test_nothing_to_measure_is_an_error(events, message):
    with pytest.raises(BurstlineError, match=message):
        lag_table(events, spiking(), TESTED)
