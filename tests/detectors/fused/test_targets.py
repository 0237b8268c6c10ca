"""The quality goals, by the reference scorer."""

import json
import subprocess
import sys

import pytest

import burstline

HAYSTACK = {"f1": 0.88, "precision": 0.95, "recall": 0.86, "purity": 0.92, "coverage": 0.85}


@pytest.mark.parametrize(
    ("name", "kind", "least", "most"),
    [
        ("haystack", "events", HAYSTACK, {"duplicates": 0.10, "repeat_alerts": 0.22, "posts_to_detect": 7}),
        ("events2012", "assignments", {"bmf1": 0.85, "ami": 0.91}, {"c_min": 0.33}),
        ("event2018-fr", "assignments", {"bmf1": 0.83, "ami": 0.70}, {}),
    ],
)
def test_the_defaults_reach_the_targets(shared, tmp_path, name, kind, least, most):
    stream = shared / "data" / "streams" / f"{name}.parquet"
    result = burstline.detect(stream)
    if kind == "events":
        result.write(output := tmp_path / "events.jsonl")
    else:
        result.assignments().write_parquet(output := tmp_path / "posts.parquet")
    scores = json.loads(subprocess.check_output([sys.executable, shared / "score.py", kind, stream, output]))
    missed = [key for key in least if scores[key] < least[key]] + [k for k in most if scores[k] > most[k]]
    assert {key: scores[key] for key in missed} == {}
