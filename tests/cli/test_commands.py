"""The commands from end to end, on a simulated stream."""

import json
import os
import subprocess
import sys

import polars as pl
import pytest

import burstline
from burstline.cli import main
from burstline.evaluation.simulate import simulate
from burstline.methods import METHODS
from tests.output.samples import POSTS


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "posts.parquet"
    simulate().drop("label").write_parquet(path)
    return path


@pytest.fixture(autouse=True)
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("method", METHODS)
def test_detect_writes_the_events_that_python_finds(stream, tmp_path, capsys, method):
    assert main(["detect", str(stream), "--method", method, "-o", "e.jsonl", "--posts", "p.parquet"]) == 0
    written = [json.loads(line) for line in (tmp_path / "e.jsonl").read_bytes().splitlines()]
    found = burstline.detect(stream, method=method)
    assert [(row["id"], row["post_ids"]) for row in written] == [(one.id, one.post_ids) for one in found]
    assert f"1. {found[0].headline[:40]}" in capsys.readouterr().out
    assert pl.read_parquet("p.parquet")["text"].count() == sum(one.posts for one in found)


def test_the_same_input_gives_the_same_bytes_whatever_the_thread_count(stream, tmp_path):
    for threads in ("1", "3"):
        (tmp_path / threads).mkdir()
        outputs = ["-o", "e.jsonl", "-o", "e.csv", "-o", "e.parquet", "--posts", "p.parquet"]
        environment = {**os.environ, "POLARS_MAX_THREADS": threads, "NUMBA_NUM_THREADS": threads}
        command = [sys.executable, "-m", "burstline", "detect", stream, *outputs]
        subprocess.run(command, cwd=threads, env=environment, check=True)
    for name in outputs[1::2]:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "3" / name).read_bytes() != b""


def test_a_handful_of_posts_gives_no_event_and_a_reason(capsys):
    POSTS.with_columns(text=pl.Series(["Ferry", "Tea", "Rain", "Lunch"])).write_csv("few.csv")
    assert main(["detect", "few.csv"]) == 0
    totals, *notes = capsys.readouterr().out.splitlines()
    assert "Read 4 posts" in totals
    assert "no events" in totals
    assert notes


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["empty.csv"], "empty.csv"),
        (["textless.csv"], "text"),
        (["few.csv", "--method", "magic"], "twevent"),
        (["few.csv", "--method", "twevent", "--window", "soon"], "soon"),
        (["few.csv", "--since", "soon"], "soon"),
        (["few.csv", "--timezone", "Mars/Base"], "Mars/Base"),
        (["few.csv", "-o", "few.csv"], "also an input"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, capsys, args, cause):
    POSTS.write_csv("few.csv")
    POSTS.drop("text").write_csv("textless.csv")
    (tmp_path / "empty.csv").touch()
    assert main(["detect", *args]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_demo_finds_events_and_says_that_they_are_simulated(capsys):
    assert main(["demo", "--top", "2", "-o", "e.csv"]) == 0
    assert "simulated" in capsys.readouterr().out
    assert len(pl.read_csv("e.csv")) == 2


def test_segment_keeps_a_name_together(capsys):
    assert main(["segment", "Steve Jobs visits South Korea", "--lang", "en"]) == 0
    heading, *rows = capsys.readouterr().out.splitlines()
    assert "stickiness" in heading
    assert {"steve jobs", "south korea"} <= {row.rsplit(maxsplit=3)[0] for row in rows}


def test_a_tilde_that_names_no_user_is_part_of_a_name(tmp_path, capsys):
    POSTS.write_csv(tmp_path / "~few.csv")
    assert main(["convert", "~few.csv", "-o", "~posts.csv"]) == 0
    assert len(pl.read_csv(tmp_path / "~posts.csv")) == 4
    for command in (["spikes", "~absent"], ["build", "~absent", "-o", "~wiki"]):
        assert main(["wiki", *command]) == 1
        assert "~absent" in capsys.readouterr().err


def test_the_lag_checks_its_page_views_before_it_reads_posts(capsys):
    assert main(["wiki", "lag", "absent.csv", "--pageviews", "no-views"]) == 1
    assert "no-views" in capsys.readouterr().err


def test_a_live_source_refuses_an_encoding_that_it_would_ignore(capsys):
    assert main(["watch", "-", "--db", "live.db", "--encoding", "cp1252"]) == 1
    assert "must send UTF-8" in capsys.readouterr().err
