"""What holds for every streaming method."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from burstline.evaluation.simulate import simulate
from burstline.run.batch import streaming_detector
from burstline.settings import STREAMING_METHODS, Settings
from burstline.sources import open_stream
from burstline.text.words import WordReader


class Run:
    """A detector, with the latest version of each event that it has reported."""

    def __init__(self, method):
        self.detector = streaming_detector(Settings(method=method))
        self.events, self.placements = {}, []

    def feed(self, posts, size=5000, closed_only=False):
        for batch in posts.iter_slices(size):
            self.placements.append(self.detector.add(batch, WordReader("en").read(batch["text"])))
            self.events |= {event.id: event for event in self.detector.changes(closed_only=closed_only)}
        return self

    def finish(self):
        self.events |= {event.id: event for event in self.detector.finish()}
        placed = [np.concatenate(column).tolist() for column in zip(*self.placements, strict=True)]
        return self.events, placed


@pytest.fixture(scope="module", params=STREAMING_METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def posts():
    return pl.concat(open_stream(simulate(seed=1, days=4).drop("label")).batches(10**6))


@pytest.fixture(scope="module")
def whole(method, posts):
    events, placed = Run(method).feed(posts, len(posts), closed_only=True).finish()
    assert len(events) >= 3
    return events, placed


@pytest.mark.parametrize(("size", "closed_only"), [(37, True), (701, False)])
def test_batch_size_changes_nothing(method, posts, whole, size, closed_only):
    run = Run(method).feed(posts[:100], 1, closed_only).feed(posts[100:], size, closed_only)
    assert run.finish() == whole


@pytest.mark.parametrize("share", [0, 0.4, 0.8])
def test_a_restored_state_gives_the_same_events(method, posts, whole, share):
    cut = int(share * len(posts))
    before, after = Run(method).feed(posts[:cut]), Run(method)
    state = before.detector.save()
    after.events, after.placements = dict(before.events), list(before.placements)
    assert before.feed(posts[cut:]).finish() == whole  # which must leave the saved state alone
    after.detector.restore(state)
    assert after.feed(posts[cut:]).finish() == whole


def test_an_event_is_reported_at_its_detected_at_under_its_final_id(method, posts, whole):
    run, done = Run(method), 0
    moments = sorted({event.detected_at for event in whole[0].values()})
    for cut in (moment + timedelta(seconds=shift) for moment in moments for shift in (-1, 1)):
        stop = posts["time"].search_sorted(cut)
        run.feed(posts[done:stop])
        done = max(done, stop)
        clock = posts["time"][done - 1]
        due = {key: event.detected_at for key, event in whole[0].items() if event.detected_at <= clock}
        assert {key: event.detected_at for key, event in run.events.items()} == due


def test_an_unchanged_event_is_not_returned_again(method, posts):
    run = Run(method).feed(posts)
    assert run.events
    assert run.detector.changes() == []


def test_state_stays_bounded(method, posts):
    def weight(state):
        return sum(v.estimated_size() if isinstance(v, pl.DataFrame) else v.nbytes for v in state.values())

    run, weights = Run(method), []
    for lap in range(8):
        later = posts.with_columns(pl.col("id") + f"-{lap}", pl.col("time") + timedelta(days=5 * lap))
        weights.append(weight(run.feed(later, closed_only=True).detector.save()))
    assert weights[-1] - weights[3] < posts.estimated_size() / 4


@pytest.mark.parametrize("texts", [[], [""], ["Ferry aground"], ["", "@a", "https://posts.example/1"]])
def test_empty_and_tiny_input(method, posts, texts):
    few = posts[: len(texts)].with_columns(text=pl.Series(texts, dtype=pl.String))
    detector = streaming_detector(Settings(method=method))
    placed = detector.add(few, WordReader("en").read(few["text"]))
    assert len(placed.stories) == len(placed.novelty) == len(texts)
    assert np.isfinite(placed.novelty).all()
    assert detector.changes() == detector.finish() == []
