from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from burstline import detect
from burstline.describe.rank import rushes, score
from burstline.evaluation.simulate import simulate
from burstline.events import Features
from burstline.methods import METHODS

BURST = Features(evidence=30, rush=2, sameness=0.3, newsworthiness=0.5, focus=0.8, returning=0.2, length=8)


@pytest.mark.parametrize("method", METHODS)
def test_an_events_features_give_its_score(method):
    events = detect(simulate(seed=1, days=2), method=method).events
    assert events
    assert [score(event.features) for event in events] == pytest.approx([e.score for e in events], rel=1e-3)


@pytest.mark.parametrize(
    "worse",
    [
        {"evidence": 10},
        {"rush": 1},
        {"sameness": 1},
        {"newsworthiness": 0},
        {"focus": 0.2},
        {"jargon": 2},
        {"exclaimed": 1},
        {"occasion": 1},
        {"returning": 0},
        {"length": 20},
    ],
)
def test_each_feature_of_a_burst_counts(worse):
    assert 0 < score(replace(BURST, **worse)) < score(BURST)


def test_a_thread_of_few_words_ranks_behind_a_lone_author():
    assert score(Features(users=500, entropy=2)) < score(Features(users=1, entropy=5)) == 1


def test_a_rush_is_the_best_pace_since_the_start_in_sources():
    quick, slow = np.arange(0, 301, 30), np.arange(1000, 31_000, 3000)
    posts = pl.DataFrame({"number": np.concatenate([quick, [9000], slow])})
    assert rushes(posts, np.array([0, 12, 22]), [6, 10]) == pytest.approx([11 / 20 * 6 / 12, 1 / 10])
