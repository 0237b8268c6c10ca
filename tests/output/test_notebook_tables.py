import random
import subprocess
import sys
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import burstline
from burstline import BurstlineError
from tests.output.samples import NOON, POSTS, event, result

PARTIES = POSTS.with_columns(party=pl.Series(["red", "red", None, "blue"]), author=pl.Series([*"aabc"]))


def test_a_timeline_has_each_period_of_an_event_beside_the_stream():
    found = result([event(post_ids=["1", "4"]), event(id="other", post_ids=["2", "3"], segments=["x"])])
    table = found.timeline("10m")
    assert table.columns == ["event_id", "name", "time", "posts", "stream_posts"]
    assert table["posts"].to_list() == [1, 0, 0, 1, 1, 1]
    assert found.timeline(timedelta(hours=1)).rows() == [
        ("ferry", "port elwin, ferry", NOON, 2, 4),
        ("other", "x", NOON, 2, 4),
    ]
    assert result([]).timeline().schema == table.schema


@pytest.mark.parametrize("timezone", ["Europe/London", "Asia/Kathmandu", "America/Havana"])
@pytest.mark.parametrize("start", [datetime(2024, 3, 5, tzinfo=UTC), datetime(2024, 10, 15, tzinfo=UTC)])
def test_no_post_is_lost_when_the_clocks_change(timezone, start):
    rng, local = random.Random(0), ZoneInfo(timezone)
    times = sorted(start + timedelta(days=30 * rng.random()) for _ in range(300))
    ids = [str(n) for n in range(300)]
    found = result(
        [event(post_ids=ids)], timezone, source=pl.DataFrame({"id": ids, "time": times, "text": ids})
    )
    days = {
        time.date(): posts for time, posts in found.timeline("1d").select("time", "posts").rows() if posts
    }
    assert days == Counter(time.astimezone(local).date() for time in times)
    assert set(found.timeline("1w")["time"].dt.weekday()) == {1}
    assert set(found.timeline("1h")["time"].dt.minute()) == {0}
    assert [found.timeline(every)["posts"].sum() for every in ("1h", "7h", "1.5d", "2w")] == [300] * 4


@pytest.mark.parametrize("every", ["0s", "hourly", 5, timedelta(days=-1), "999d"])
def test_a_bad_period_is_refused(every):
    with pytest.raises(BurstlineError, match="length"):
        result([event()]).timeline(every)


def test_a_comparison_has_every_group_beside_its_share_of_the_stream():
    table = result([event()], source=PARTIES).compare("party")
    assert table.columns[2:5] == ["party", "posts", "authors"]
    assert table.drop("event_id", "name").rows() == [
        ("red", 2, 1, 2 / 3, 2, 1, 0.5, pytest.approx(4 / 3)),
        ("blue", 0, 0, 0, 1, 1, 0.25, 0),
        (None, 1, 1, 1 / 3, 1, 1, 0.25, pytest.approx(4 / 3)),
    ]
    assert result([], source=PARTIES).compare("party").schema == table.schema


@pytest.mark.parametrize(("column", "named"), [("share", "input_share"), ("*", "*"), ("group", "group")])
def test_any_name_can_be_compared(column, named):
    posts = PARTIES.drop("author").rename({"party": column})
    table = result([event()], source=posts).compare(column).to_dict(as_series=False)
    assert (table[named], table["authors"]) == (["red", "blue", None], [None] * 3)


def test_a_wrong_column_gets_the_right_ones():
    found = result([event()], source=PARTIES.with_columns(tags=pl.lit([1])))
    with pytest.raises(BurstlineError, match=r"no column 'Party'.*author, lang, party"):
        found.compare("Party")
    with pytest.raises(BurstlineError, match="holds lists"):
        found.compare("tags")
    assert found.compare("author")["posts"].to_list() == [2, 1, 0]


def test_engagement_counts_no_repost_again():
    posts = PARTIES.with_columns(
        text=pl.Series(["Ferry", "Aground", "RT @a: Ferry", "Boosted"]),
        repost_of=pl.Series([None, None, None, "1"]),
        favorite_count=pl.Series([5, None, 5, 5]),
        Retweets=pl.Series(["2", "1", "2", "2"]),
    )
    table = result([event(post_ids=[*"1234"])], source=posts).engagement()
    assert table.drop("name").to_dicts() == [
        {"event_id": "ferry", "top_authors": [*"abc"], "top_posts": [2, 1, 1], "likes": 5, "reposts": 3}
    ]


def test_engagement_gives_no_number_that_it_does_not_know():
    posts = POSTS.drop("author").with_columns(likes=pl.Series(["3", "1.2K", None, "4"]))
    events = [event(id=ids, post_ids=[*ids]) for ids in ("12", "3", "134")]
    table = result(events, source=posts).engagement()
    assert table.select(pl.exclude("event_id", "name")).rows() == [(None, None, n) for n in (None, None, 7)]
    assert result([]).engagement().columns == ["event_id", "name", "top_authors", "top_posts"]


def test_pandas_frames_keep_values_and_zones():
    columns = {
        "long": [2**60 + 1, None],
        "flag": [True, None],
        "count": [1, 2],
        "text": ["a", None],
        "list": [[1], [2, 3]],
        "wait": [timedelta(1), None],
        "day": [date(2024, 5, 1), None],
        "time": pl.Series([NOON, None]).dt.convert_time_zone("Asia/Kolkata"),
        "kind": pl.Series(["x", None], dtype=pl.Categorical),
    }
    table = pl.DataFrame(columns)
    frame = burstline.to_pandas(table)
    assert [frame[name][0] for name in columns] == list(table.row(0))
    assert [name for name in columns if frame[name].notna()[1]] == ["count", "list"]
    assert (str(frame["time"].dt.tz), frame["kind"].dtype, frame["count"].dtype) == (
        "Asia/Kolkata",
        "category",
        int,
    )


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None  # so importing it fails
import pandas, burstline
from tests.output.samples import POSTS, event, result
found = result([event()], source=pandas.DataFrame(POSTS.to_dict(as_series=False)).assign(party=[*"aabb"]))
tables = found.posts(), found.timeline(), found.compare("party"), found.engagement()
print(found.to_pandas()["headline"][0], *(len(burstline.to_pandas(table)) for table in tables))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "Ferry aground off Port Elwin 3 1 2 1\n", done.stderr
