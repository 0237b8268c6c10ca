"""Floors under the quality in docs/benchmarks.md, by the reference scorer."""

import json
import subprocess
import sys

import pytest

import burstline

HAYSTACK = {"f1": 0.89, "precision": 0.97, "recall": 0.85, "purity": 0.92, "coverage": 0.85}


@pytest.mark.parametrize(
    ("name", "kind", "least", "most"),
    [
        ("haystack", "events", HAYSTACK, {"duplicates": 0.06, "repeat_alerts": 0.08, "posts_to_detect": 7}),
        ("events2012", "assignments", {"bmf1": 0.84, "ami": 0.91}, {"c_min": 0.34}),
        ("event2018-fr", "assignments", {"bmf1": 0.86, "ami": 0.67}, {}),
    ],
)
def test_the_defaults_keep_their_quality(shared, tmp_path, name, kind, least, most):
    stream = shared / "data" / "streams" / f"{name}.parquet"
    result = burstline.detect(stream)
    if kind == "events":
        result.write(output := tmp_path / "events.jsonl")
    else:
        result.assignments().write_parquet(output := tmp_path / "posts.parquet")
    scores = json.loads(subprocess.check_output([sys.executable, shared / "score.py", kind, stream, output]))
    missed = [key for key in least if scores[key] < least[key]] + [k for k in most if scores[k] > most[k]]
    assert {key: scores[key] for key in missed} == {}
