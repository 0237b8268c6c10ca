from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from burstline.detectors.windows import bounds, periods, spans
from burstline.posts import DAY, MINUTE, SECOND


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
    found = list(spans(frame(times), timedelta(hours=hours), ZoneInfo(zone)))
    assert all(before.end == after.start for before, after in pairwise(found))


def frame(times):
    return pl.DataFrame({"time": pl.Series(times, dtype=pl.Int64).cast(pl.Datetime("us", "UTC"))})


@pytest.mark.parametrize("hours", [1, 7, 24])
def test_a_period_gathers_whole_windows_from_several_batches(hours):
    times, length, utc = np.arange(0, 5 * DAY, 20 * MINUTE), timedelta(hours=hours), ZoneInfo("UTC")
    found = list(periods(frame(times).iter_slices(50), length, utc))
    assert pl.concat(found).equals(frame(times))
    assert 5 <= len(found) <= 6
    windows = [span[:2] for posts in found for span in spans(posts, length, utc)]
    assert windows == [span[:2] for span in spans(frame(times), length, utc)]
