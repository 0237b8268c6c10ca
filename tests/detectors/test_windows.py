from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from burstline.detectors.windows import bounds, spans
from burstline.posts import DAY, HOUR, MINUTE, SECOND


def time(text):
    return int(datetime.fromisoformat(text).timestamp()) * SECOND


@pytest.mark.parametrize(
    ("zone", "hours", "start", "end"),
    [
        ("Asia/Kolkata", 1, "2024-03-05T09:00+05:30", "2024-03-05T10:00+05:30"),
        ("Europe/Paris", 24, "2024-03-31T00:00+01:00", "2024-04-01T00:00+02:00"),
        ("Europe/Paris", 24, "2024-10-27T00:00+02:00", "2024-10-28T00:00+01:00"),
        ("Europe/Paris", 1, "2024-10-27T02:00+02:00", "2024-10-27T02:00+01:00"),
        ("Europe/Paris", 6, "2024-03-31T00:00+01:00", "2024-03-31T06:00+02:00"),
        ("America/Sao_Paulo", 24, "2018-11-04T01:00-02:00", "2018-11-05T00:00-02:00"),
        ("UTC", 168, "2024-03-04T00:00Z", "2024-03-11T00:00Z"),
        ("UTC", 24, "1969-07-20T00:00Z", "1969-07-21T00:00Z"),
    ],
)
def test_windows_follow_the_local_clock(zone, hours, start, end):
    for inside in (time(start), time(end) - 1):
        assert bounds(inside, timedelta(hours=hours), ZoneInfo(zone)) == (time(start), time(end))


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Berlin", "America/Havana"])
@pytest.mark.parametrize("hours", [0.5, 1, 2, 6, 24])
@pytest.mark.parametrize("day", ["2024-03-08", "2024-10-25"])
def test_windows_meet_end_to_end_when_the_clock_changes(zone, hours, day):
    times = time(f"{day}T00:00Z") + np.arange(0, 25 * DAY, 25 * MINUTE)
    found = list(spans([times], timedelta(hours=hours), ZoneInfo(zone)))
    assert all(before.end == after.start for before, after in pairwise(found))


def test_a_window_gathers_its_posts_from_several_batches():
    batches = [np.array([0, HOUR]), np.array([], np.int64), np.array([2 * HOUR, 3 * DAY])]
    assert list(spans(batches, timedelta(1), ZoneInfo("UTC"))) == [
        (0, DAY, [(0, 0, 2), (2, 0, 1)]),
        (3 * DAY, 4 * DAY, [(2, 1, 2)]),
    ]
