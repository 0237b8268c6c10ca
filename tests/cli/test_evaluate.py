import io
import json

import polars as pl
import pytest

from burstline.cli import main
from burstline.evaluation.simulate import simulate


@pytest.fixture(scope="module")
def posts():
    return simulate(days=3, posts_per_day=1000, events=4)


@pytest.fixture(autouse=True)
def _files(posts, tmp_path, monkeypatch):
    """Labelled posts, and detections of two of their four events and of some chatter."""
    monkeypatch.chdir(tmp_path)
    posts.write_parquet("posts.parquet")
    groups = posts.group_by("label").agg(post_ids="id").sort("label")
    groups.head(3).write_ndjson("events.jsonl")


def scores(capsys, *args):
    assert main(["evaluate", *args, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_table_explains_each_score(capsys):
    assert main(["evaluate", "posts.parquet", "events.jsonl"]) == 0
    heading, _, *rows = capsys.readouterr().out.splitlines()
    assert "to find: 4" in heading
    assert rows[1].split(maxsplit=2) == ["precision", "0.667", "share of detections that are real"]
    assert len(rows) == 9


def test_json_holds_the_scores(capsys):
    expected = {"detections": 3, "precision": 0.667, "recall": 0.5, "f1": 0.571, "duplicates": 0, "purity": 1}
    assert scores(capsys, "posts.parquet", "events.jsonl").items() >= expected.items()


def test_labels_may_be_in_any_column_of_a_csv_file(posts, capsys):
    posts.rename({"label": "story"}).write_csv("posts.csv")
    from_csv = scores(capsys, "posts.csv", "events.jsonl", "--label-column", "story")
    assert from_csv == scores(capsys, "posts.parquet", "events.jsonl")


def test_a_run_that_found_nothing_scores_zero(tmp_path, capsys):
    (tmp_path / "events.jsonl").write_text("")
    result = scores(capsys, "posts.parquet", "events.jsonl")
    assert (result["detections"], result["f1"], result["purity"]) == (0, 0, None)


def test_says_when_false_alarms_cannot_show(posts, capsys):
    posts.with_columns(pl.col("label").fill_null("none")).write_parquet("posts.parquet")
    assert main(["evaluate", "posts.parquet", "events.jsonl"]) == 0
    assert "Every post has a label" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["found.jsonl", "found.parquet"])
def test_without_events_it_scores_what_detect_would_write(capsys, output):
    assert main(["detect", "posts.parquet", "--method", "twevent", "-o", output]) == 0
    capsys.readouterr()
    direct = scores(capsys, "posts.parquet", "--method", "twevent")
    assert direct["recall"] > 0
    assert direct == scores(capsys, "posts.parquet", output)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["posts.parquet", "events.csv"], "post_ids"),
        (["posts.parquet", "missing.jsonl"], "missing.jsonl"),
        (["missing.parquet", "events.jsonl"], "missing.parquet"),
        (["unlabelled.parquet", "events.jsonl"], "label"),
        (["posts.parquet", "events.jsonl", "--until", "2024-03-06 18:00"], "post ids"),
        (["posts.parquet", "events.jsonl", "--method", "twevent"], "--method has no effect"),
    ],
)
def test_bad_input_gets_one_line(posts, capsys, args, message):
    posts.drop("label").write_parquet("unlabelled.parquet")
    assert main(["evaluate", *args]) != 0
    out, err = capsys.readouterr()
    assert not out
    assert message in err
    assert len(err.splitlines()) == 1


def test_precision_at_n_follows_the_order_of_the_file(capsys):
    result = scores(capsys, "posts.parquet", "events.jsonl", "--at", "1", "--at", "2", "--at", "4")
    assert [result[f"precision_at_{n}"] for n in (1, 2, 4)] == [0, 0.5, None]


def test_labelled_posts_may_come_from_a_pipe(posts, capsys, monkeypatch):
    piped = io.BufferedReader(io.BytesIO(posts.write_csv().encode()))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert scores(capsys, "-") == scores(capsys, "posts.parquet")


def test_the_events_file_may_be_in_the_home_folder(tmp_path, capsys, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert scores(capsys, "~/posts.parquet", "~/events.jsonl")["detections"] == 3
