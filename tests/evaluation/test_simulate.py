from datetime import timedelta

import polars as pl
import pytest

from burstline.evaluation.scripts import SCRIPTS
from burstline.evaluation.simulate import (
    at,
    campaign,
    chatter,
    combine,
    event,
    ritual,
    simulate,
    spam,
    topics,
)
from burstline.evaluation.words import invented_name
from burstline.posts import TIME


@pytest.fixture(scope="module")
def stream():
    return simulate()


def test_stream_has_typed_columns_in_order_of_time_and_id(stream):
    text = pl.String
    assert stream.schema == pl.Schema({"id": text, "time": TIME, "author": text, "text": text, "label": text})
    assert stream.drop("label").null_count().sum_horizontal().item() == 0
    assert stream["time"].is_sorted()
    assert stream["id"].is_sorted()
    assert stream["id"].is_unique().all()
    assert at(0) <= stream["time"].min() < stream["time"].max() < at(9)


def test_seed_fixes_the_stream(stream):
    assert simulate(0).equals(stream)
    assert not simulate(1)["text"].head(100).equals(stream["text"].head(100))


def test_events_leave_the_first_day_quiet_and_come_every_other_day(stream):
    starts = stream.drop_nulls("label").group_by("label").agg(pl.min("time"))["time"]
    assert len(starts) == 12
    assert set(starts.dt.date()) == {at(day).date() for day in range(1, 9)}


@pytest.mark.parametrize("events", [0, 1, 40])
def test_number_of_events_can_be_chosen(events):
    assert simulate(days=2, posts_per_day=500, events=events)["label"].drop_nulls().n_unique() == events


def test_no_template_shows_through(stream):
    assert not stream["text"].str.contains(r"[{}|$]").any()


def test_chatter_has_a_daily_rhythm():
    posts = chatter(4, 5000)
    by_hour = dict(posts["time"].dt.hour().value_counts().iter_rows())
    assert posts.height == 20_000
    assert by_hour[18] > 3 * by_hour[6]


def test_chatter_has_zipfian_words_and_authors():
    posts = chatter(4, 5000)
    words = posts["text"].str.split(" ").explode().value_counts(sort=True)
    assert words["text"][0] == "the"
    assert words["count"][99] / words["count"][999] == pytest.approx(10, rel=0.4)
    assert not words["text"].is_in(["shit", "fucking", "damn", "hell", "sex", "kill"]).any()
    authors = posts["author"].value_counts()["count"]
    assert authors.median() == 1
    assert 20 < authors.max() < posts.height / 100


def test_topics_last_all_through():
    coffee = topics(5).filter(pl.col("text").str.contains("coffee"))
    by_day = coffee["time"].dt.date().value_counts()["count"]
    assert len(by_day) == 5
    assert by_day.max() < 2 * by_day.min()


def test_event_rises_fast_and_decays_slowly():
    posts = event(at(1, 9), 2000, hours=10)
    by_hour = posts.group_by(pl.col("time").dt.hour()).len().sort("time")["len"]
    assert posts["time"].min() == at(1, 9)
    assert posts["time"].max() < at(1, 19)
    assert by_hour[0] > by_hour[2] > by_hour[6] > 0


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.kind)
def test_event_is_told_independently(script):
    posts = event(at(1), 100, script=script, reposts=0)
    assert set(posts["label"]) == {script.label}
    assert posts["text"].n_unique() > 75
    assert posts["author"].n_unique() > 90
    assert posts["text"].str.contains(script.place).sum() > 50


def test_reposts_quote_an_earlier_post():
    earlier, reposts = set(), 0
    for author, text in event(at(1), 400, reposts=0.25).select("author", "text").iter_rows():
        if text.startswith("RT @"):
            reposts += 1
            assert text in earlier
        else:
            earlier.add(f"RT @{author}: {text}")
    assert 70 < reposts < 130


def test_invented_names_never_repeat():
    assert len({invented_name(number) for number in range(50_000)}) == 50_000


@pytest.mark.parametrize(("weekly", "days"), [(False, [0, 1, 2]), (True, [0, 7, 14])])
def test_ritual_returns_at_the_same_hour(weekly, days):
    times = ritual(at(hour=7), 50, times=3, weekly=weekly)["time"]
    assert [times.is_between(at(day, 7), at(day, 9)).sum() for day in days] == [50, 50, 50]


def test_spam_and_campaigns_differ_in_their_accounts():
    few, many = spam(at(1), 200, accounts=3), campaign(at(1), 200)
    assert (few["text"].n_unique(), few["author"].n_unique()) == (1, 3)
    assert (many["text"].n_unique(), many["author"].n_unique()) == (1, 200)
    assert many["time"].max() - many["time"].min() < timedelta(hours=1)


def test_a_stream_can_be_combined_again():
    first = combine(chatter(1, 100), event(at(hour=5), 20, seed=1))
    second = combine(first, event(at(hour=5), 30, seed=2), spam(at(hour=2), 10))
    assert second["id"].n_unique() == 160
    assert second["time"].is_sorted()
    assert sorted(second["label"].value_counts()["count"]) == [20, 30, 110]
