"""The warm-up, and the topics that are under way during it."""

import polars as pl
import pytest

from burstline.evaluation.simulate import at, chatter, combine, event
from tests.detectors.fused.streams import BLACKOUT, QUAKE, Outcome, background
from tests.detectors.running import Run, as_posts


def test_an_hour_of_posts_gives_its_topics():
    parts = (event(at(), 60, hours=0.9, script=script, seed=i) for i, script in enumerate((QUAKE, BLACKOUT)))
    outcome = Outcome(chatter(0.04, 50_000), *parts)
    assert outcome.events == []
    assert sorted(map(outcome.label, outcome.ongoing), key=str) == [BLACKOUT.label, QUAKE.label]
    assert {(topic.status, topic.expected) for topic in outcome.ongoing} == {("ongoing", None)}


def test_an_input_that_ends_within_the_warm_up_says_so():
    assert "ended within the warm-up" in " ".join(Outcome(chatter(0.5, 100)).result.notes)


def test_the_first_hour_is_not_blind():
    outcome = Outcome(chatter(1 / 12, 50_000), event(at(hour=5 / 6), 60, hours=0.5, script=QUAKE))
    assert outcome.labels() == [QUAKE.label]
    assert outcome.events[0].detected_at < at(hour=1)


@pytest.mark.parametrize(("posts", "hours"), [(60, 6), (2000, 6), (2000, 48)])
def test_an_export_about_one_disaster_gives_it_once(posts, hours):
    outcome = Outcome(event(at(), posts, hours=hours, script=QUAKE))
    assert [found.status for found in (*outcome.ongoing, *outcome.events)] == ["ongoing"]
    assert outcome.coverage(outcome.ongoing[0]) > 0.9


def test_chatter_has_no_topic():
    assert Outcome(chatter(0.04, 100_000)).ongoing == []


def test_the_end_of_the_warm_up_is_stated():
    outcome = Outcome(background(0.2, 10_000))
    assert f"The warm-up ended at {outcome.posts['time'][99]:%Y-%m-%d %H:%M}." in outcome.result.notes


def test_a_checkpoint_in_a_slow_warm_up_loses_no_topic():
    later = chatter(4, 10).filter(pl.col("time") > at(1))
    posts = as_posts(combine(event(at(), 40, script=QUAKE), later))
    plain, saved = Run().feed(posts), Run().feed(posts)
    saved.detector.save()
    assert saved.finish() == plain.finish()
    assert len(plain.events) == 1
