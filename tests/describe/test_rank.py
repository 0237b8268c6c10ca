from dataclasses import replace

import pytest

from burstline import detect
from burstline.describe.rank import score
from burstline.evaluation.simulate import simulate
from burstline.events import Features
from burstline.methods import METHODS

BURST = Features(evidence=30, expected=2, sameness=0.3, sources=40, newsworthiness=0.5)


@pytest.mark.parametrize("method", METHODS)
def test_an_events_features_give_its_score(method):
    events = detect(simulate(seed=1, days=2), method=method).events
    assert events
    assert [score(event.features) for event in events] == pytest.approx([e.score for e in events], rel=1e-3)


@pytest.mark.parametrize(
    "worse", [{"evidence": 10}, {"expected": 20}, {"sameness": 0.9}, {"sources": 5}, {"newsworthiness": 0}]
)
def test_each_feature_of_a_burst_counts(worse):
    assert 0 < score(replace(BURST, **worse)) < score(BURST)


def test_a_thread_of_few_words_ranks_behind_a_lone_author():
    assert score(Features(users=500, entropy=2)) < score(Features(users=1, entropy=5)) == 1
