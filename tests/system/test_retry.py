import time

import pytest

from burstline.sources.live.reconnect import refusal
from burstline.system.retry import Backoff


@pytest.mark.parametrize(
    ("header", "wait"),
    [
        ("7", 7),
        ("0.5", 0.5),
        ("99999", 900),
        ("Fri, 01 Mar 2024 14:35:00 GMT", 300),
        ("Fri Mar  1 14:35:00 2024", 300),
        ("Fri, 01 Mar 2024 14:00:00 GMT", 0),
        ("Fri, 01 Mar 99999 14:00:00 GMT", 60),
        ("soon", 60),
        (None, 60),
    ],
)
def test_a_rate_limit_is_waited_out_for_seconds_or_until_a_date(monkeypatch, header, wait):
    monkeypatch.setattr(time, "time", lambda: 1709303400)
    assert refusal(429, header).wait == wait


def test_pauses_double_up_to_the_longest_and_start_anew_after_a_success():
    backoff = Backoff(1, 5)
    assert [backoff.failed(least) for least in (0, 60, 0, 0, 0)] == [1, 60, 4, 5, 5]
    assert backoff.failing
    backoff.reset()
    assert not backoff.failing
    assert backoff.failed() == 1


def test_jitter_only_shortens_a_pause():
    pauses = {Backoff(8, 60, jitter=0.5).failed() for _ in range(20)}
    assert 4 <= min(pauses) < max(pauses) <= 8
