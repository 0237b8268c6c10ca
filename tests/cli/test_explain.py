from datetime import timedelta

import polars as pl
import pytest

import burstline
from burstline.cli import main
from burstline.evaluation import simulate as sim
from burstline.wikipedia.phrases import write_phrases
from tests.run.test_batch import posts_of

ENDINGS = [
    "crew safe",
    "lifeboats",
    "storm",
    "harbour shut",
    "tugs sent",
    "rocks",
    "fog",
    "radar",
    "tide",
    "pier",
]
FERRY = [
    f"{name} ferry stranded, {ending}"
    for name in ("Port Elwin", "#PortElwin", "PORT ÉLWIN")
    for ending in ENDINGS
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("explain") / "posts.parquet"
    ferry = posts_of(FERRY, sim.at(1, 9), timedelta(minutes=1))
    quiet = posts_of(["Zorblat quartet rehearses"] * 3, sim.at(1, 15), timedelta(minutes=1))
    copies = posts_of(["Vexmoor coupon giveaway"] * 6, sim.at(1, 18), timedelta(minutes=1))
    sim.combine(sim.chatter(2), ferry, quiet, copies).write_parquet(path)
    return path


@pytest.fixture
def explain(path, capsys):
    def run(phrase, *options):
        assert main(["explain", phrase, str(path), *options]) == 0
        return " ".join(capsys.readouterr().out.split())

    return run


@pytest.mark.parametrize("phrase", ["port elwin", "#PortElwin", "the Élwins ferry"])
def test_a_phrase_is_counted_and_traced_to_its_event(explain, path, phrase):
    ((rank, event),) = [pair for pair in enumerate(burstline.detect(path), 1) if "ferry" in pair[1].headline]
    text = explain(phrase)
    assert "is in 30 posts by 30 authors, from 2024-03-05 09:00 to 09:29" in text
    assert "2024-03-05 09:00 and had 30 posts" in text
    assert f"Became event {event.id}, rank {rank} " in text
    assert "Not an event" not in text


@pytest.mark.parametrize(
    ("args", "answer"),
    [
        (["zorblat"], "too few authors. It has 3, and needs 5"),
        (["vexmoor"], "mostly copied"),
        (["elwin", "--sensitivity", "0.01"], "no clear burst"),
        (["elwin port"], "No post holds"),
        (["elwin", "--since", "2030-01-01"], "No post holds"),
        (["of the"], "only stop words"),
        ([""], "only stop words"),
    ],
)
def test_it_says_why_there_is_no_event(explain, args, answer):
    assert answer in explain(*args)


def test_ongoing_topics_are_shown_but_written_only_on_request_and_never_scored(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    posts_of(FERRY, sim.at(), timedelta(seconds=9)).with_columns(label=pl.lit("ferry")).write_csv("in.csv")
    command = ["detect", "in.csv", "-o", "e.parquet", "--posts", "p.parquet"]
    for extra, statuses, rows in (([], [], 0), (["--ongoing"], ["ongoing"], 30)):
        assert main([*command, *extra]) == 0
        shown = capsys.readouterr().out
        assert "Ongoing topics: the posts' own subject" in shown
        assert "no events and 1 ongoing topic" in shown
        assert pl.read_parquet("e.parquet")["status"].to_list() == statuses
        assert len(pl.read_parquet("p.parquet")) == rows
    assert main(["evaluate", "in.csv", "e.parquet", "--json"]) == 0
    assert '"detections": 0' in capsys.readouterr().out
    assert main(["explain", "ferry", "in.csv"]) == 0
    assert "Already under way" in capsys.readouterr().out
    assert "<h4>Ongoing topics" in burstline.detect("in.csv")._repr_html_()


def test_events_are_named_by_the_phrases_of_a_given_wiki(explain, tmp_path):
    table = pl.DataFrame({"phrase": ["elwin ferry stranded"], "link_probability": [1.0]})
    write_phrases(table, "en", tmp_path / "phrases.parquet")
    assert explain("elwin", "--wiki", str(tmp_path)) != explain("elwin")
