import os
import random
from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest

from burstline import BurstlineError, detect
from burstline.evaluation import simulate as sim
from burstline.evaluation.detections import to_detections
from burstline.evaluation.scores import score_events
from burstline.run.explain.segment import segment_text


@pytest.fixture(scope="module")
def stream():
    return sim.simulate(days=5, events=4)


def labels(posts, event):
    return Counter(posts.filter(pl.col("id").is_in(event.post_ids))["label"])


def posts_of(texts, start, step):
    rows = [(start + i * step, f"writer{i}", text, None) for i, text in enumerate(texts)]
    schema = {"time": pl.Datetime("us", "UTC"), **dict.fromkeys(["author", "text", "label"], pl.String)}
    return pl.DataFrame(rows, schema, orient="row")


@pytest.mark.parametrize("method", ["twevent", "twevent-unigram"])
def test_planted_events_are_found(stream, method):
    found = {labels(stream, event).most_common(1)[0][0] for event in detect(stream, method=method)}
    assert found >= set(stream["label"].drop_nulls())


def test_two_events_with_the_same_timing_stay_apart():
    first, second = (sim.event(sim.at(2, 9), 150, seed=seed) for seed in (1, 2))
    posts = sim.combine(sim.chatter(3), first, second.with_columns(first["time"]))
    held = [labels(posts, event).keys() - {None} for event in detect(posts, method="twevent")]
    assert set().union(*held) == {first["label"][0], second["label"][0]}
    assert max(map(len, held)) == 1


def test_a_surge_of_spanish_does_not_report_its_stop_words():
    rng = random.Random(0)
    stop = ["de", "la", "que", "el", "en", "los", "por", "con", "para", "una", "pero", "muy", "como", "del"]
    nouns = ["casa", "perro", "comida", "playa", "escuela", "coche", "libro", "amigo"]
    texts = [" ".join(rng.sample(rng.sample(stop, 6) + rng.sample(nouns, 2), 8)) for _ in range(800)]
    surge = posts_of(texts, sim.at(2, 9), timedelta(seconds=20))
    result = detect(
        sim.combine(sim.chatter(3), surge, sim.event(sim.at(2, 9), 150)), method="twevent", tau=1000
    )
    segments = [segment for event in result for segment in event.segments]
    assert segments
    assert [segment for segment in segments if set(segment.split()) <= set(stop)] == []


@pytest.mark.parametrize(("method", "bonus"), [("twevent", 0), ("twevent-unigram", 1)])
def test_the_score_of_a_worked_example(method, bonus):
    # Two words with the same posts in one sub-window: one edge, of similarity 1, between two segments.
    texts = ["Nairobi, Helsinki"] * 20 + [""] * 80
    (event,) = detect(posts_of(texts, sim.at(), timedelta(seconds=1)), method=method)
    worth = {found.text: found.newsworthiness + bonus for found in segment_text(texts[0])}
    assert event.score == pytest.approx(sum(worth.values()) / 2 / 2, rel=1e-3)
    assert event.segments == sorted(worth, key=worth.get, reverse=True)
    assert (event.posts, event.authors, event.headline, event.detected_at) == (20, 20, texts[0], sim.at(1))


@pytest.mark.parametrize("method", ["fused", "twevent"])
def test_threads_and_row_order_do_not_change_a_byte(stream, tmp_path, monkeypatch, method):
    monkeypatch.setattr("burstline.detectors.windows.BATCH", 2000)
    written = set()
    for threads in (1, 2, 8):
        monkeypatch.setattr(os, "cpu_count", lambda threads=threads: threads)
        detect(stream.sample(fraction=1, shuffle=True, seed=threads), method=method).write(
            tmp_path / "events.jsonl"
        )
        written.add((tmp_path / "events.jsonl").read_bytes())
    assert len(written) == 1
    assert written != {b""}


@pytest.mark.parametrize("texts", [["fire"], ["🔥", "..."], ["the", "of the"], ["big fire"] * 3])
@pytest.mark.parametrize(("method", "why"), [("twevent", "too few posts"), ("fused", "needs 5 authors")])
def test_a_tiny_stream_has_no_events_and_says_why(texts, method, why):
    result = detect(posts_of(texts, sim.at(), timedelta(hours=1)), method=method)
    assert len(result) == 0
    assert why in repr(result)


def test_an_empty_stream_and_an_unknown_option_are_refused(stream):
    with pytest.raises(BurstlineError, match=r"(?i)no posts|empty"):
        detect(stream.clear())
    with pytest.raises(BurstlineError, match="no option 'tua'"):
        detect(stream, tua=3)


def test_precision_and_recall_on_the_haystack(shared):
    path = shared / "data/streams/haystack.parquet"
    scores = score_events(
        pl.read_parquet(path, columns=["id", "time", "label"]), to_detections(detect(path, method="twevent"))
    )
    assert scores.precision >= 0.78
    assert scores.recall >= 0.14


def test_the_news_of_april_2013_is_reported_on_its_day(shared):
    events = detect(shared / "data/streams/reddit-2013.parquet", method="twevent")
    for day, word in [(8, "thatcher"), (15, "boston")]:
        assert word in " ".join(s for e in events if e.start.date() == date(2013, 4, day) for s in e.segments)
