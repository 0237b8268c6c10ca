import json
import runpy
from dataclasses import asdict

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from burstline.cli import main
from burstline.evaluation.clustering import score_assignments
from burstline.evaluation.simulate import at

POSTS = pl.DataFrame(
    {"id": list("123456"), "time": at(), "text": "words", "label": ["a", "a", "b", "a", "b", None]}
)
ASSIGNED = pl.DataFrame(
    {"id": list("123456"), "story": [1, 1, 2, 2, None, 1], "novelty": [0.9, 0.5, 0.5, 0.1, 0.2, 1.0]}
)


def test_a_worked_example():
    scores = score_assignments(POSTS, ASSIGNED)
    assert scores.bmf1 == pytest.approx((4 / 5 + 2 / 3) / 2)
    assert scores.c_min == 0.5  # one of two first stories missed, and no false alarm


@pytest.mark.parametrize(("labels", "stories"), [(5, 9), (30, 200), (1, 4), (4, 1), (1, 1)])
def test_it_agrees_with_scikit_learn(labels, stories):
    rng = np.random.default_rng(0)
    label = rng.integers(labels, size=400)
    story = np.where(rng.random(400) < 0.6, label % stories, rng.integers(stories, size=400))
    rows = pl.DataFrame({"id": np.arange(400).astype(str), "label": label, "story": story})
    scores = score_assignments(rows, rows.drop("label"))
    twins = (
        metrics.adjusted_mutual_info_score,
        metrics.normalized_mutual_info_score,
        metrics.adjusted_rand_score,
    )
    assert [scores.ami, scores.nmi, scores.ari] == pytest.approx(
        [twin(label, story) for twin in twins], abs=1e-9
    )
    assert scores.c_min is None


def test_it_agrees_with_the_reference_scorer(shared):
    posts = pl.read_parquet(shared / "data/streams/events2012.parquet").head(8000)
    lengths = pl.col("text").str.len_chars()
    novelty = lengths % 10 / 10 + pl.col("label").is_first_distinct() * 0.5
    assigned = posts.select("id", story=pl.col("text").str.head(4), novelty=novelty).gather_every(2)
    expected = runpy.run_path(str(shared / "score.py"))["score_assignments"](posts, assigned)
    assert asdict(score_assignments(posts, assigned)) == pytest.approx(expected)


@pytest.fixture
def evaluate(tmp_path, capsys):
    POSTS.write_parquet(tmp_path / "posts.parquet")

    def run(name):
        status = main(["evaluate", str(tmp_path / "posts.parquet"), str(tmp_path / name), "--json"])
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_the_command_knows_assignments_by_their_columns(evaluate, tmp_path):
    ASSIGNED.write_parquet(tmp_path / "a.parquet")
    ASSIGNED.write_ndjson(tmp_path / "a.jsonl")
    ASSIGNED.rename(str.upper).write_csv(tmp_path / "a.csv", separator=";", decimal_comma=True)
    ASSIGNED.drop("novelty").write_ndjson(tmp_path / "plain.jsonl")
    assert evaluate("a.parquet")["c_min"] == 0.5
    assert evaluate("a.parquet") == evaluate("a.jsonl") == evaluate("a.csv")
    assert evaluate("plain.jsonl") == evaluate("a.parquet") | {"c_min": None}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,story\n1,a\n1,b\n", "twice"),
        ("id,story\n77,a\n", "same file"),
        ("id,story,novelty\n1,a,high\n", "no number"),
        ("id,story\n1,a\n2,b,c\n", "cannot be read"),
    ],
)
def test_bad_assignments_get_one_line(evaluate, tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    assert message in evaluate("a.csv")
