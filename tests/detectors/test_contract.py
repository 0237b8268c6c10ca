"""What holds for every streaming method."""

from copy import deepcopy
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from burstline.detectors.driver import driver_for
from burstline.evaluation import scripts
from burstline.evaluation.simulate import at, combine, event, simulate
from burstline.methods import METHODS
from burstline.settings import Settings
from burstline.text.words import WordReader
from tests.detectors.fused.streams import converging
from tests.detectors.running import Run, as_posts


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def posts():
    """Four days, with a topic under way at the start, and an event that begins as two stories."""
    under_way = event(at(), 120, script=scripts.invent(40))
    return as_posts(combine(simulate(seed=1, days=4), under_way, *converging(at(day=2, hour=3))))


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
    state = deepcopy(before.detector.save())
    after.background.restore(before.background.save())
    after.events, after.placements = dict(before.events), list(before.placements)
    assert before.feed(posts[cut:]).finish() == whole
    after.detector.restore(state)
    assert after.feed(posts[cut:]).finish() == whole


def test_an_event_is_reported_at_its_detected_at_under_its_final_id(method, posts, whole):
    final = {key: found.detected_at for key, found in whole[0].items()}
    absorbed = {key for found in whole[0].values() for key in found.absorbed}
    run, done = Run(method), 0
    for cut in sorted(moment + timedelta(seconds=shift) for moment in final.values() for shift in (-1, 1)):
        stop = posts["time"].search_sorted(cut)
        run.feed(posts[done:stop])
        done = max(done, stop)
        due = {key: moment for key, moment in final.items() if moment <= posts["time"][done - 1]}
        assert {key: found.detected_at for key, found in run.events.items() if key not in absorbed} == due


def test_no_reported_id_vanishes(method, posts, whole):
    run = Run(method).feed(posts, 100)
    run.finish()
    assert run.reported.keys() <= {key for found in whole[0].values() for key in (found.id, *found.absorbed)}


def test_the_stream_gives_fused_a_merge_and_an_ongoing_topic(posts):
    events = Run("fused").feed(posts).finish()[0].values()
    assert any(found.absorbed for found in events if found.status == "event")
    assert any(found.status == "ongoing" for found in events)


def test_an_unchanged_event_is_not_returned_again(method, posts):
    run = Run(method).feed(posts)
    assert run.events
    assert not run.detector.changes().findings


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
    detector = driver_for(Settings(method=method)).detector()
    placed = detector.add(few, WordReader("en").read(few["text"]))
    assert len(placed.stories) == len(placed.novelty) == len(texts)
    assert np.isfinite(placed.novelty).all()
    assert not detector.changes().findings
    assert not detector.finish().findings


def test_a_forgotten_post_leaves_no_text_and_changes_no_count(method, posts, whole):
    event = max(whole[0].values(), key=lambda event: event.posts)
    cut = posts["id"].index_of(event.post_ids[len(event.post_ids) // 2])
    marked = pl.col("id").is_in(event.post_ids[:3])
    secret = posts.with_columns(
        pl.when(marked).then(pl.col("text") + " https://x.example/secret").otherwise("text")
    )
    author = posts.filter(marked)["author"][0]
    run = Run(method).feed(secret[:cut])
    assert set(event.post_ids[:3]) <= set(run.detector.held_ids())
    run.detector.forget(event.post_ids[1:3], [author])
    kept = run.detector.save()["archive_posts"].filter(marked)
    assert kept.select("text", "author").rows() == [("", None)] * 3
    after = run.feed(secret[cut:]).finish()[0]
    assert "secret" not in repr(after)
    if method in ("fused", "first-story"):  # the others detect when the window ends, without the post
        assert (after[event.id].post_ids, after[event.id].authors) == (event.post_ids, event.authors)


def test_asking_for_new_events_only_loses_no_change(method, posts, whole):
    assert Run(method).feed(posts, 500, new_only=True).finish() == whole
