"""A planted development, and a burst against a stream's subject, as each command shows them."""

# ruff: noqa: F811
import json
from datetime import datetime

import polars as pl
import pytest

import burstline
from burstline.evaluation import simulate as sim
from burstline.evaluation.scripts import Script
from tests.alerts.test_alerts import hook  # noqa: F401
from tests.cli.test_watch import outputs, run

FERRY = (
    "{Old|Big|Blue|Late|Slow|Full} {morning|island|local|car|daily|tourist} ferry Marigold aground, "
    "{gale|fog|rocks|tide|swell|sand} {north|south|east|west|near|beyond} Port Elwin"
)
SCRIPTS = [Script("ferry", "", "", (text,)) for text in (FERRY, FERRY + ", captain arrested")]


def planted(folder, *background):
    """Four hours of steady posts on a ferry, with a burst about its captain at nine."""
    ferry = sim.event(sim.at(1, 6), 2400, reposts=0, script=SCRIPTS[0])
    steady = ferry.with_columns(time=sim.at(1, 6) + pl.duration(seconds=pl.int_range(pl.len()) * 6))
    arrest = sim.event(sim.at(1, 9), 300, hours=0.5, reposts=0, script=SCRIPTS[1], seed=1)
    posts = sim.combine(*background, steady, arrest).with_columns(region=pl.lit("north"))
    posts.write_parquet(folder / "posts.parquet")
    return folder / "posts.parquet"


@pytest.fixture(scope="module")
def general(tmp_path_factory):
    return planted(tmp_path_factory.mktemp("general"), sim.chatter(2, 30_000))


@pytest.fixture(scope="module")
def about_the_ferry(tmp_path_factory):
    return planted(tmp_path_factory.mktemp("subject"))


def arrests(event):
    return [part for part in event.developments if "captain" in part.headline]


def test_a_live_run_prints_stores_and_alerts_a_development_once(tmp_path, general, hook, capsys):
    part = arrests(burstline.detect(general)[0])[0]
    words = "--db", tmp_path / "live.db", "--alert", hook.options().urls[0]
    posts, path = pl.read_parquet(general), tmp_path / "growing.parquet"
    for hour in (8, 9.2, 24):
        posts.filter(pl.col("time") < sim.at(1, hour)).write_parquet(path)
        assert run("watch", path, *words) == 0
    updates = [line for line in capsys.readouterr().out.splitlines() if "Update to" in line]
    assert sum(line.startswith(f"{part.detected_at:%Y-%m-%d %H:%M:%S}") for line in updates) == 1
    alerted = [body["development"]["detected_at"] for body in hook.got if "development" in body]
    assert list(map(datetime.fromisoformat, alerted)).count(part.detected_at) == 1
    exported = outputs(tmp_path, "export", *words[:2])
    assert exported == outputs(tmp_path, "detect", path)
    assert json.dumps(part.post_ids, separators=(",", ":")) in exported[0]


def test_a_group_keeps_its_developments(general):
    whole, grouped = (burstline.detect(general, **options)[0] for options in ({}, {"by": "region"}))
    assert (grouped.group, grouped.peak, grouped.developments) == ("north", whole.peak, whole.developments)
    assert arrests(grouped)


def test_explain_shows_the_bursts_that_hold_a_phrase(general, about_the_ferry, capsys):
    for path, answer in ((general, "+ Development from"), (about_the_ferry, "Against it burst event")):
        assert run("explain", "captain arrested", path) == 0
        text = " ".join(capsys.readouterr().out.split())
        assert answer in text
        assert "captain" in text.split(answer)[1]
        assert "Not an event" not in text
