import json
import subprocess
import sys
from dataclasses import asdict
from datetime import timedelta, timezone

import numpy as np
import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.evaluation.detections import read_detections, to_detections
from burstline.evaluation.scores import EventScores, score_events
from burstline.evaluation.simulate import at, chatter, combine, event


def labelled(**hours):
    """Posts such as fire0, fire1 ... at the given hours. Those named `noise` have no label."""
    rows = [
        (f"{name}{number}", at(hour=hour), None if name == "noise" else name)
        for name, times in hours.items()
        for number, hour in enumerate(times)
    ]
    return pl.DataFrame(rows, schema=["id", "time", "label"], orient="row")


def ids(name, *numbers):
    return [f"{name}{number}" for number in range(*numbers)]


def score(posts, *events):
    return score_events(posts, to_detections(e if isinstance(e, dict) else {"post_ids": e} for e in events))


POSTS = labelled(fire=range(10), flood=range(10), quake=range(20), tiny=range(3), noise=range(10))


def test_worked_example():
    scores = score(
        POSTS,
        {"post_ids": ids("fire", 6) + ids("noise", 2), "detected_at": at(hour=3), "absorbed": ["x"]},
        ids("fire", 6, 8),  # a duplicate
        ids("quake", 10),
        ids("noise", 10),
    )
    assert asdict(scores) == pytest.approx(
        {
            "detections": 4,
            "precision": 3 / 4,
            "recall": 2 / 3,
            "f1": 4 / 7,  # of 2/4 and 2/3
            "duplicates": 1 / 3,
            "repeat_alerts": 2 / 4,
            "purity": (6 / 8 + 1 + 1) / 3,
            "coverage": (8 / 10 + 10 / 20) / 2,
            "posts_to_detect": (4 + 10) / 2,
        }
    )


@pytest.mark.parametrize(
    "events", [[], [[]], [ids("fire", 2) + ids("noise", 2)], [["fire0", "fire0", "noise0"]]]
)
def test_a_real_detection_needs_more_than_half_of_its_posts_labelled(events):
    assert score(POSTS, *events) == EventScores(detections=len(events))


def test_a_small_label_counts_for_precision_alone():
    scores = score(POSTS, ids("tiny", 3))
    assert (scores.precision, scores.recall, scores.f1, scores.coverage) == (1, 0, 0, None)


def test_a_tie_goes_to_the_earlier_label():
    assert score(POSTS, ids("fire", 5, 7) + ids("quake", 2)).coverage == 2 / 20


@pytest.mark.parametrize(("first", "second", "duplicates"), [(1, 23, 0.5), (22, 28, 0.5), (22, 28.1, 0)])
def test_a_second_detection_is_distinct_on_another_day_after_six_hours(first, second, duplicates):
    posts = labelled(fire=[first] * 5 + [second] * 5)
    assert score(posts, ids("fire", 5, 10), ids("fire", 5)).duplicates == duplicates


def test_no_report_counts_before_its_third_post():
    assert score(POSTS, {"post_ids": ids("fire", 10), "detected_at": at(-1)}).posts_to_detect == 3


@pytest.mark.parametrize(
    ("posts", "message"),
    [
        (labelled(noise=range(20)), "No post has a label"),
        (labelled(fire=range(9)), "No label has 10 posts"),
        (labelled(flood=range(10)), "lack 2 of the events' post ids, such as 'fire0'"),
    ],
)
def test_what_cannot_be_scored_is_named(posts, message):
    with pytest.raises(BurstlineError, match=message):
        score(posts, ids("fire", 2))


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_the_reference_scorer(shared, tmp_path, seed):
    rng = np.random.default_rng(seed)
    planted = [event(at(rng.uniform(0, 4)), int(rng.integers(4, 60)), hours=90, seed=n) for n in range(30)]
    # Whole hours make ties in time, which the two must break alike.
    posts = combine(chatter(6, 100, seed=seed), *planted).with_columns(pl.col("time").dt.truncate("1h"))
    groups = [group["id"].to_list() for group in posts.partition_by("label")]
    events = []
    for _ in range(60):
        post_ids = []
        for group in [0, *rng.integers(len(groups), size=rng.integers(1, 3))]:
            first = rng.integers(len(groups[group]))
            post_ids += groups[group][first : first + rng.integers(1, 9)]
        detected_at = at(rng.uniform(0, 6)).astimezone(timezone(timedelta(hours=9))).isoformat()
        extra = (
            {"detected_at": detected_at, "absorbed": ["x"] * rng.integers(3)} if rng.random() < 0.6 else {}
        )
        events.append({"post_ids": rng.permutation(post_ids).tolist(), **extra})
    posts_file, events_file = tmp_path / "posts.parquet", tmp_path / "events.jsonl"
    posts.write_parquet(posts_file)
    events_file.write_text("".join(json.dumps(event) + "\n" for event in events))

    command = [sys.executable, shared / "score.py", "events", posts_file, events_file]
    expected = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert 0 < expected["precision"] < 1
    assert 0 < expected["duplicates"] < 1
    assert asdict(score_events(posts, read_detections(events_file))) == pytest.approx(expected, abs=0.00051)
