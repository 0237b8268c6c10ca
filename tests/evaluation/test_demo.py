import polars as pl
import pytest

import burstline
from burstline.briefing.developments import worth_telling
from burstline.evaluation.demo import demo_posts


@pytest.fixture(scope="module")
def result():
    return burstline.detect(demo_posts().drop("label"))


def test_the_seed_decides_the_stream():
    assert demo_posts(1).equals(demo_posts(1))
    assert not demo_posts(1).equals(demo_posts(2))


def test_no_template_shows_through():
    assert demo_posts().filter(pl.col("text").str.contains(r"[{}|$]")).is_empty()


def test_each_happening_is_listed_once_with_a_kind_and_a_place_and_nothing_else_is(result):
    posts = demo_posts()
    labels = dict(posts.select("id", "label").iter_rows())
    assert sorted(labels[event.headline_post_id] for event in result.events) == sorted(
        posts["label"].drop_nulls().unique()
    )
    assert all(event.kind and event.place for event in result.events)
    assert not result.ongoing


def test_the_lead_has_a_revised_toll_and_begins_a_storyline(result):
    lead = result.events[0]
    assert [figure.value for figure in lead.figures if figure.what == "dead"] == [4, 11, 17, 14]
    assert "14" in worth_telling(lead, lead.developments)[-1].headline
    assert sum(event.storyline == lead.storyline for event in result.events) == 3
