import json
from datetime import timedelta

import polars as pl
import pytest

import burstline
from burstline.cli import main
from burstline.evaluation.simulate import at, chatter, combine, event
from burstline.methods import METHODS
from burstline.output import report
from burstline.since import is_reported
from burstline.sources.platforms import Deletions
from burstline.store import Store, deletions
from tests.alerts import test_alerts
from tests.output import samples

hook = test_alerts.hook
SINCE = at(day=2, hour=9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("briefing")
    bursts = [
        event(at(day=day, hour=hour), 120, hours=2, seed=day + hour)
        for day, hour in ((1, 9), (2, 9), (2, 16))
    ]
    posts = combine(chatter(days=4, posts_per_day=600), *bursts)
    posts.with_columns(url="https://posts.example/" + pl.col("id")).write_parquet(folder / "posts.parquet")
    return folder


@pytest.fixture
def posts(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BURSTLINE_ALERT", raising=False)
    return folder / "posts.parquet"


def run(*words):
    assert main(list(map(str, words))) == 0


def test_detect_export_and_python_give_one_briefing(posts, tmp_path, capsys):
    zone, brief = ("--timezone", "America/Lima"), ("--every", "day", "--top", "1")
    run("detect", posts, *zone, *brief, "-o", "a.md", "-o", "a.jsonl")
    shown, text = capsys.readouterr().out, (tmp_path / "a.md").read_text()
    assert text == burstline.detect(posts, timezone="America/Lima").briefing(top=1)
    assert shown.count("https://posts.example/") == text.count("[First report]") == 2
    assert "1 weaker event not shown" in shown
    assert len(pl.read_ndjson("a.jsonl")) == 2
    run("watch", posts, *zone, "--db", "a.db")
    run("export", "--db", "a.db", *brief, "-o", "b.md")
    assert (tmp_path / "b.md").read_text() == text


def test_export_writes_a_report_and_a_figure_without_deleted_posts(posts, tmp_path, monkeypatch):
    given, write = [], report.write

    def noting(result, path):
        minutes = pl.concat(result.stream.columns("time"))["time"].dt.truncate("1m").to_list()
        members = result.stream.select(pl.Series(result[0].post_ids))["id"].to_list()
        given.append(([one.id for one in result], minutes, result[0].post_ids, members))
        write(result, path)

    monkeypatch.setattr(report, "write", noting)
    run("watch", posts, "--db", "a.db")
    gone = burstline.detect(posts)[0].first_post_id
    with Store.open("a.db") as store, store.transaction():
        deletions.honour(store.db, Deletions(ids=[gone]), 0)
    run("export", "--db", "a.db", "-o", "b.html", "-o", "b.svg")
    run("detect", posts, "-o", "a.html")
    stored, (ids, minutes, members, _) = given
    members = [name for name in members if name != gone]
    assert stored == (ids, minutes, members, members)
    assert (tmp_path / "b.html").read_text().startswith("<!")


def test_watch_sends_the_briefings_once(posts, hook):
    for _ in range(2):
        run(
            "watch",
            posts,
            "--db",
            "a.db",
            "--alert",
            hook.url,
            "--digest",
            "day",
            "--alerts-per-day",
            0,
            "--top",
            1,
        )
    assert [(len(body["events"]), body["others"]) for body in hook.got] == [(0, 0), (1, 0), (1, 1)]


@pytest.mark.parametrize("method", METHODS)
def test_since_learns_from_the_earlier_posts(posts, method):
    since = at(day=2, hour=0)
    whole, late = (burstline.detect(posts, method=method, since=start) for start in (None, since))
    assert [one for one in late if one.start >= since] == [one for one in whole if one.start >= since]
    assert all(one.end >= since for one in late)
    assert "Learnt from" in " ".join(late.summary())
    assert late.events or method == "edcow"


def test_an_event_at_since_is_no_topic_in_detect_watch_explain_or_evaluate(posts, capsys):
    since, found = ("--since", SINCE.isoformat()), burstline.detect(posts, since=SINCE)
    assert (len(found), found.ongoing) == (2, [])
    run("watch", posts, *since, "--db", "a.db")
    run("export", "--db", "a.db", "-o", "a.jsonl")
    assert pl.read_ndjson("a.jsonl")["id"].to_list() == [one.id for one in found]
    run("explain", min(found, key=lambda one: one.start).segments[0], posts, *since)
    assert "Became event" in capsys.readouterr().out
    for events in (["a.jsonl"], []):  # from the middle of an event
        run("evaluate", posts, *events, "--since", (SINCE + timedelta(minutes=5)).isoformat(), "--json")
        assert json.loads(capsys.readouterr().out)["recall"] == 1
    assert burstline.read_posts(posts, since=SINCE)["time"].min() >= SINCE


def test_an_earlier_event_is_reported_only_if_something_happens_in_it():
    noon, since = samples.NOON, samples.NOON + timedelta(minutes=5)
    assert not is_reported(samples.event(detected_at=noon, posts=30), since)
    assert is_reported(samples.event(detected_at=noon, posts=3), since)
    assert is_reported(samples.event(detected_at=noon, posts=30, developments=[samples.development()]), since)
    assert is_reported(samples.event(detected_at=noon, posts=30, status="ongoing"), since)
    assert not is_reported(samples.event(end=noon), since)
