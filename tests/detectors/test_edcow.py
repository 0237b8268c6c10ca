import numpy as np
import polars as pl
import pytest

from burstline import detect
from burstline.detectors.edcow.method import entropy_rises, significance
from burstline.evaluation.simulate import at, campaign, chatter, combine


def burst(text, hour, size=60, hours=1):
    return campaign(at(1, hour), size, hours=hours).with_columns(text=pl.lit(text), label=pl.lit(text))


@pytest.mark.parametrize(("hour", "hours"), [(0, 0.5), (3.1, 1), (12, 0.1), (17.5, 3), (23, 0.9)])
@pytest.mark.parametrize("volume", [300, 5000])
def test_it_finds_a_planted_burst_of_two_words(hour, hours, volume):
    posts = combine(chatter(2, volume), burst("Etna erupts", hour, 100, hours))
    [found] = detect(posts, method="edcow")
    assert sorted(found.segments) == ["erupts", "etna"]
    assert found.post_ids == posts.drop_nulls("label")["id"].to_list()
    assert found.detected_at == at(2)


def test_bursts_at_different_times_are_different_events_in_every_run():
    posts = combine(chatter(2), burst("Etna erupts", 5), burst("Tahoe wildfire", 15))
    found = detect(posts, method="edcow").events
    assert {item.headline for item in found} == {"Etna erupts", "Tahoe wildfire"}
    assert found == detect(posts.reverse(), method="edcow").events


@pytest.mark.parametrize("posts", [chatter(2.5), chatter(1, 3), chatter(1, 50).with_columns(text=pl.lit(""))])
def test_chatter_holds_no_event(posts):
    result = detect(combine(posts), method="edcow")
    assert not result.events
    assert "EDCoW" in result.notes[0]


def test_the_entropy_rises_most_where_a_burst_starts():
    signals = np.ones((2, 32))
    signals[1, 18:21] = 20
    rises = entropy_rises(signals)
    assert rises[0] == pytest.approx(0)
    assert rises[1].argmax() == 1


def test_significance_falls_fast_with_the_number_of_words():
    assert [significance(2, words) for words in (2, 3)] == pytest.approx([1.674, 0.25], abs=1e-3)
