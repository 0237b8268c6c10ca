import json
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from burstline.events import Confirmation
from burstline.output import views
from burstline.posts import DAY, HOUR, MINUTE, microseconds
from burstline.wording import unescaped
from tests.output.samples import NOON, POSTS, development, event

START = microseconds(NOON)
STEADY = views.Volume(START - 12 * HOUR, HOUR, np.full(48, 600))


@pytest.mark.parametrize("span", [0, MINUTE, DAY, 9000 * DAY])
def test_volume_counts_every_post_in_few_bins(span):
    times = START + np.linspace(0, span, 500).astype(np.int64)
    volume = views.volume_of([times[:100], times[100:]], START, START + span)
    assert volume.counts.sum() == 500
    assert len(volume.counts) <= views.STREAM_BINS + 1


def test_a_detail_is_json_with_times_in_the_events_zone():
    page = Confirmation("Port Elwin", NOON, 5.0, 0.5, [1, None], NOON)
    detail = json.loads(
        json.dumps(views.detail(event("Asia/Kolkata", wikipedia=page), POSTS[:3], STEADY, None))
    )
    assert detail["first"]["time"] == detail["event"]["start"] == "2024-05-01T17:30:00+05:30"
    assert detail["event"]["wikipedia"]["hour"] == NOON.isoformat()
    assert "post_ids" not in detail["event"]


def test_the_series_reaches_the_moment_of_detection():
    series = views.detail(event(), POSTS[:3], STEADY, None)["series"]
    assert len(series["observed"]) * series["step_seconds"] > 12 * 3600
    assert (sum(series["observed"]), series["expected"]) == (3, None)


def test_expected_posts_follow_the_streams_own_volume():
    doubling = views.Volume(START - HOUR, HOUR, np.array([100, 100, 200, 200]))
    ferry = event(end=NOON + timedelta(minutes=119), detected_at=NOON, expected=90.0)
    series = views.detail(ferry, POSTS[:3], doubling, None)["series"]
    per_hour = 3600 / series["step_seconds"]
    assert (series["expected"][0] * per_hour, series["expected"][-1] * per_hour) == pytest.approx((30, 60))


def test_an_event_keeps_its_curve_when_its_posts_are_gone():
    detail = views.detail(event(detected_at=NOON), POSTS.clear(), STEADY, None)
    assert [n for n in detail["series"]["observed"] if n] == [2, 1]
    assert (detail["first"], detail["representative"]) == (None, [])


def test_representative_posts_are_central_and_differently_worded():
    copies = [f"@reader{n} Ferry aground off Port Elwin https://news.example/{n}" for n in range(5)]
    others = [f"Ferry aground near Elwin, {word}" for word in ("lifeboats", "helicopter", "tugboat")]
    texts = ["Marmalade recipes", *copies, *others, "She floats again"]
    posts = pl.DataFrame({"id": list("abcdefghij"), "author": list("abcdefghij"), "text": texts})
    told = event(headline_post_id="c", developments=[development(headline_post_id="j")])
    chosen = views.representative(told, posts)["text"].to_list()
    assert chosen[:2] == [copies[1], "She floats again"]
    assert sorted(chosen[2:]) == sorted(others)


def test_the_series_stops_where_the_stream_does():
    now = NOON + timedelta(minutes=22)
    series = views.detail(event(detected_at=NOON), POSTS[:3], STEADY, now)["series"]
    assert (series["end"][:19], series["is_cut"]) == ("2024-05-01T12:22:00", True)
    assert series["observed"][-3:] == [1, 0, 0]
    assert not views.detail(event(detected_at=NOON), POSTS[:3], STEADY, now + timedelta(days=1))["series"][
        "is_cut"
    ]


def test_only_a_whole_entity_becomes_a_character():
    assert unescaped("a&notb; &not; &amp;lt; &#233;") == "a&notb; ¬ < é"
