from dataclasses import replace
from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

from burstline.evaluation.simulate import at
from burstline.evaluation.words import babble
from burstline.wikipedia.matching import match
from burstline.wikipedia.phrases import SHIPPED
from tests.wikipedia.pairs import spiking, story

COMMON = ["Fire", "Love", "Love (film)", "Fire (2012 film)", "Dead", "Police", "2012", "One Love", "The Who"]


def titles(headlines, spikes):
    return [page and page.title for page in match([story(text) for text in headlines], spikes)]


@pytest.fixture(scope="module")
def decoys():
    """Four thousand titles in each hour, as the paper saw."""
    phrases = pl.read_parquet(SHIPPED)["phrase"].sample(32_000, seed=0)
    drawn = [(title + " (film)" * (i % 9 == 0), i % 8 - 1) for i, title in enumerate(phrases)]
    return spiking(*drawn, *((title, 1) for title in COMMON))


@pytest.mark.parametrize(
    ("headline", "title"),
    [
        ("Singer Amy Winehouse found dead at her flat in London, police say", "Amy Winehouse"),
        ("Just saw Skyfall and I love it", "Skyfall (film)"),
        ("Lava pours from MOUNT ETNA's crater", "Mount Etna"),
        ("Michael Buble sings the anthem", "Michael Bublé"),
    ],
)
def test_the_right_title_is_found_among_thousands(decoys, headline, title):
    assert titles([headline], pl.concat([decoys, spiking((title, 2))])) == [title]


def test_chatter_is_seldom_confirmed_by_thousands_of_titles(decoys):
    found = titles(babble(np.random.default_rng(0), 500), decoys)
    assert found.count(None) >= 485


@pytest.mark.parametrize("headline", ["fire", "I love this film", "Love in 2012", "the one I love", "", "🔥"])
def test_a_common_word_confirms_nothing(decoys, headline):
    assert titles([headline], spiking(*((title, 1) for title in COMMON))) == [None]
    assert titles([headline], decoys) == [None]


def test_a_rare_surname_is_enough_among_few_titles_only(decoys):
    page = spiking(("Andrew Breitbart", 1))
    assert titles(["Breitbart is dead at 43"], page) == ["Andrew Breitbart"]
    assert titles(["Breitbart is dead at 43"], pl.concat([decoys, page])) == [None]


def test_a_small_part_of_a_title_is_not_enough():
    assert titles(["Etna erupts"], spiking(("Etna Township, Licking County, Ohio", 0))) == [None]


def test_hashtags_mentions_and_links_are_left_out():
    texts = ["wow #Skyfall", "wow @skyfall", "wow https://example.org/skyfall", "wow Skyfall"]
    assert titles(texts, spiking(("Skyfall", 0))) == [None, None, None, "Skyfall"]


@pytest.mark.parametrize(("hour", "confirmed"), [(-2, False), (-1, True), (6, True), (7, False)])
def test_the_spike_lies_from_an_hour_before_to_six_after(hour, confirmed):
    assert titles(["Mount Etna erupts"], spiking(("Mount Etna", hour))) == [
        "Mount Etna" if confirmed else None
    ]


def test_a_stray_early_post_does_not_move_the_hours():
    late = replace(story("Mount Etna erupts"), end=at(hour=24), volume=[1] + [0] * 19 + [50, 30, 9, 2])
    assert match([late], spiking(("Mount Etna", 1), ("Mount Etna", 22)))[0].hour == at(hour=22)


def test_the_nearest_title_wins_with_its_first_hour_in_the_events_zone():
    event = story("Mount Etna")
    event = replace(event, start=event.start.astimezone(ZoneInfo("Asia/Kolkata")))
    [page] = match([event], spiking(("Etna", 0), ("Mount Etna", 3), ("Mount Etna", 2)))
    assert (page.title, page.hour, page.z, page.similarity) == ("Mount Etna", at(hour=2), 6, 1)
    assert page.hour.utcoffset() == timedelta(hours=5.5)


def test_words_are_common_or_rare_in_the_posts_language():
    events = [story("le feu dans la maison"), story("le feu ravage Rocamadour")]
    found = match(events, spiking(("Feu", 0), ("Maison", 0), ("Rocamadour", 0)), "fr")
    assert [page and page.title for page in found] == [None, "Rocamadour"]


def test_either_side_may_be_empty():
    assert titles(["Mount Etna"], spiking()) == [None]
    assert titles([], spiking(("Mount Etna", 0))) == []
