import time

import pytest

from burstline.sources.live.reconnect import refusal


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
