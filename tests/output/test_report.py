import json
import random
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from burstline.cli import main
from burstline.events import ONGOING
from burstline.output import report
from tests.output.reports import embedded, unpacked
from tests.output.samples import NOON, POSTS, event, result


@pytest.fixture(autouse=True)
def in_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def crowd(events, each, words):
    ids, chance = [f"{n:06}" for n in range(events * each)], random.Random(0)
    texts = [" ".join(chance.randbytes(4).hex() for _ in range(words)) for _ in ids]
    posts = pl.DataFrame({"id": ids, "text": texts}).with_columns(time=NOON)
    found = [event(id=f"e{n}", posts=each, post_ids=ids[n * each :][:each]) for n in range(events)]
    return result(found, source=posts)


def test_a_report_holds_events_ongoing_topics_and_their_posts(tmp_path):
    topic = event(id="lunch", status=ONGOING, posts=1, post_ids=["4"])
    replace(result([event()]), ongoing=[topic]).write("r.HTML")
    data = embedded(tmp_path / "r.HTML")
    assert [one["id"] for one in data["events"]] == ["ferry", "lunch"]
    assert data["posts"]["ferry"]["text"] == POSTS["text"][:3].to_list()
    assert (data["summary"]["events"], sum(data["summary"]["volume"]["counts"])) == (1, 4)
    assert data["summary"]["notes"] == []


def test_a_storyline_runs_both_ways_and_a_topic_lists_its_events():
    a, b, c = (
        event(id=name, storyline="a", start=NOON - timedelta(hours=3 - n)) for n, name in enumerate("abc")
    )
    topic = event(id="storm", status="ongoing", absorbed=["gale"])
    found = replace(result([c, a, replace(b, topic="gale"), event(id="d")]), ongoing=[topic])
    lines = {
        name: (one["earlier"], one["later"]) for name, one in unpacked(report.data(found))["details"].items()
    }
    assert lines == {
        "a": ([], ["b", "c"]),
        "b": (["a"], ["c"]),
        "c": (["a", "b"], []),
        "d": ([], []),
        "storm": ([], ["b"]),
    }


@pytest.mark.parametrize(("events", "each", "words"), [(3, 3000, 3), (30, 100, 10), (4, 20, 400)])
def test_a_large_result_keeps_every_event_and_gives_the_strongest_the_most_room(events, each, words):
    packed = report.data(crowd(events, each, words), room=100_000)
    assert 80_000 < len(packed["events"] + packed["posts"]) <= 100_000
    data = unpacked(packed)
    held = [len(data["posts"][f"e{n}"]["id"]) for n in range(events)]
    assert held == data["held"]
    assert held[0] > 2 * held[-1] > 0
    assert "earliest posts" in data["summary"]["notes"][-1]


def test_a_report_names_its_input_and_options_but_no_folder(tmp_path):
    POSTS.write_csv("few.csv")
    with (tmp_path / "few.csv").open("a") as file:
        file.write("5,soon,ed,Tea,\n")
    assert main(["detect", str(tmp_path / "few.csv"), "--since", "2030-01-01", "-o", "r.html"]) == 0
    summary = embedded(tmp_path / "r.html")["summary"]
    assert (summary["inputs"], summary["settings"]["since"], summary["posts"]) == (
        ["few.csv"],
        "2030-01-01",
        4,
    )
    assert any("few.csv" in note for note in summary["notes"])
    assert tmp_path.name not in json.dumps(summary)


def test_posts_cannot_be_written_as_a_report(capsys):
    assert main(["demo", "--posts", "p.html"]) == 1
    assert "cannot be a report" in capsys.readouterr().err


def test_the_demo_replaces_its_own_report_and_no_other_file(tmp_path, capsys):
    mine, demos = tmp_path / "burstline-demo.html", tmp_path / "burstline-demo-2.html"
    result([event(headline='"simulated":true')]).write(mine)
    before = mine.read_bytes()
    replace(result([]), simulated=True).write(demos)
    assert main(["demo"]) == 0
    assert f"Wrote {demos}" in capsys.readouterr().out
    assert embedded(demos)["events"]
    assert mine.read_bytes() == before


def test_a_report_names_its_phrases_and_page_views_without_their_folders(tmp_path):
    found = result([], notes=[f"{tmp_path / 'views' / 'a.csv'}: times without a zone were taken as UTC."])
    settings = replace(found.settings, wiki=tmp_path / "names", pageviews=f"{tmp_path.as_posix()}/./views/")
    summary = report.data(replace(found, settings=settings))["summary"]
    assert summary["settings"]["wiki"] == "names"
    assert tmp_path.name not in json.dumps(summary)
