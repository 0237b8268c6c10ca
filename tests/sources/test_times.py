from datetime import UTC, date, datetime

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.cleaning.times import read_times

MOMENT = datetime(2024, 3, 14, 15, 4, tzinfo=UTC)
UNIX = int(MOMENT.timestamp())


def read(values, **options):
    return read_times(pl.Series(values), ReadOptions(**options), "posts.csv")[0].to_list()


WITH_ZONE = [
    "2024-03-14T15:04:00Z",
    "2024-03-14 15:04:00.000+00:00",
    "2024-03-14T20:34:00+05:30",
    "2024-03-14T10:04:00-0500",
    "2024-03-14 16:04+01",
    "2024-03-14 15:04:00 UTC",
    "2024-03-14 11:04:00 EDT",
    "2024-03-14T16:04:00+01:00[Europe/Paris]",
    "Thu Mar 14 15:04:00 +0000 2024",
    "Thu, 14 Mar 2024 15:04:00 GMT",
    "Thu Mar 14 2024 16:04:00 GMT+0100 (Central European Standard Time)",
    "Mar 14, 2024 · 3:04 PM UTC",
    "20240314T150400Z",
    f"{UNIX}",
    f"{UNIX}.0",
    f"{UNIX}000",
    f"{UNIX}000000",
]
WITHOUT_ZONE = [
    "2024-03-14T16:04:00",
    "2024-03-14 16:04:00.000",
    "2024/3/14 16:04",
    "14/03/2024 16:04",
    "3/14/24 4:04 PM",
    "14.03.2024, 16:04:00",
    "14-Mar-24 16:04",
    "Thursday, March 14th, 2024 at 4:04\u202fp.m.",
    "4:04 PM - 14 Mar 2024",
    "20240314160400",
    "202403141604",
    "14-03-2024 16.04",
    "14/03/2024 16h04",
    "2024年3月14日 16:04",
    "2024年03月14日 16時04分",
    "2024. 3. 14. 오후 4:04",
    '"2024-03-14 16:04:00"',
    "45365.669444",
]


@pytest.mark.parametrize("value", [*WITH_ZONE, UNIX, float(UNIX), UNIX * 10**3, UNIX * 10**6, UNIX * 10**9])
def test_a_stated_zone_wins(value):
    times, zoneless = read_times(pl.Series([value]), ReadOptions(timezone="Asia/Tokyo"), "posts.csv")
    assert (times.item(), zoneless) == (MOMENT, False)


@pytest.mark.parametrize("value", [*WITHOUT_ZONE, datetime(2024, 3, 14, 16, 4)])
def test_other_times_are_in_the_chosen_zone(value):
    times, zoneless = read_times(pl.Series([value]), ReadOptions(timezone="Europe/Paris"), "posts.csv")
    assert (times.item(), zoneless) == (MOMENT, True)


def test_spellings_can_be_mixed():
    values = [*WITH_ZONE, *WITHOUT_ZONE[:4], None]
    assert read(values, timezone="Europe/Paris") == [MOMENT] * (len(values) - 1) + [None]


@pytest.mark.parametrize(
    "value", ["2024-03-14", "20240314", "14 March 2024", "3/14/2024 12:00 AM", date(2024, 3, 14)]
)
def test_midnight(value):
    assert read([value]) == [datetime(2024, 3, 14, tzinfo=UTC)]


def test_fractions_of_a_second_are_kept():
    values = [f"{UNIX}.25", f"{UNIX}250", "14/03/2024 15:04:00,25"]
    assert read(values) == [MOMENT.replace(microsecond=250_000)] * 3


@pytest.mark.parametrize(
    "value",
    [
        "soon",
        "",
        "0",
        "1.71E+12",
        "2024-02-30",
        "2024-03-14 25:00",
        "2024-03-14 15:04 IST",
        "9999-01-01",
        "24-03-14",
    ],
)
def test_what_is_no_time_is_not_guessed(value):
    assert read([value]) == [None]


def test_one_date_settles_day_and_month_for_the_column():
    assert read(["01/02/2024", "13/02/2024"])[0].month == 2
    assert read(["01/02/2024", "01/13/2024"])[0].month == 1
    assert read(["01.02.2024"])[0].month == 2


@pytest.mark.parametrize("values", [["01/02/2024", "03/02/2024"], ["01/02/2024", "13/02/2024", "02/13/2024"]])
def test_unsettled_dates_need_the_option(values):
    with pytest.raises(BurstlineError, match="--date-order"):
        read(values)
    assert read(values, date_order="dmy")[0].month == 2
    assert read(values, date_order="mdy")[0].month == 1


def test_a_year_that_may_come_first_needs_the_option():
    values = ["24/03/14 15:04", "24/03/15 15:04"]
    with pytest.raises(BurstlineError, match="--date-order ymd"):
        read(values)
    assert read(values, date_order="ymd")[0] == read(["24-03-14 15:04"], date_order="ymd")[0] == MOMENT


def test_the_chosen_zone_s_own_names_are_read():
    assert read(["2024-03-14 10:04 CDT"], timezone="America/Chicago") == [MOMENT]


def test_an_hour_in_digits_is_no_unix_time():
    assert read([2024031415]) == [MOMENT.replace(minute=0)]


def test_changes_of_the_clocks_lose_no_post():
    assert read(["2024-03-31 02:30:00", "2024-10-27 02:30:00"], timezone="Europe/Paris") == [
        datetime(2024, 3, 31, 1, 30, tzinfo=UTC),
        datetime(2024, 10, 27, 0, 30, tzinfo=UTC),
    ]
