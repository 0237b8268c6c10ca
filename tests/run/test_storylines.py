import io
import json

import polars as pl
import pytest

import burstline
from burstline.cli import main
from burstline.evaluation.simulate import at, chatter, combine, event
from burstline.run.batch import ranked
from tests.detectors.fused.streams import BLACKOUT, QUAKE
from tests.detectors.running import as_posts


@pytest.fixture(scope="module")
def posts():
    scripts = (QUAKE, BLACKOUT, QUAKE, BLACKOUT)
    parts = [event(at(1 + 1.5 * n, 9), 150, script=script, seed=n) for n, script in enumerate(scripts)]
    return as_posts(combine(chatter(7, 1500), *parts))


@pytest.mark.parametrize("method", ["fused", "first-story", "edcow"])
def test_a_live_run_gives_the_storylines_of_a_file(posts, method):
    detector, told = burstline.Detector(method), []
    for turn, batch in enumerate(posts.iter_slices(700)):
        detector.add(batch)
        told += detector.changes(new_only=turn % 5 > 0)
        if turn == 7:
            detector.save(saved := io.BytesIO())
            detector = burstline.Detector.load(saved)
    told += detector.finish()
    absorbed = {name for one in told for name in one.absorbed}
    latest = {one.id: one for one in told if one.id not in absorbed}
    assert ranked(list(latest.values())) == burstline.detect(posts, method=method).events != []


@pytest.mark.parametrize("method", ["fused", "first-story", "twevent"])
def test_an_affair_that_breaks_again_is_one_storyline(posts, method):
    result = burstline.detect(posts, method=method)
    days = {one.id: one.peak.date() for one in result}
    spans = {(days[line.event_ids[-1]] - days[line.event_ids[0]]).days for line in result.storylines}
    assert 3 in spans
    assert sorted(name for line in result.storylines for name in line.event_ids) == sorted(days)


def test_each_group_has_storylines_of_its_own(posts, tmp_path):
    twice = [
        posts.select("time", "text", "author", id=pl.col("id") + side, side=pl.lit(side)) for side in "ab"
    ]
    pl.concat(twice).write_parquet(source := tmp_path / "posts.parquet")
    events, lines = tmp_path / "events.jsonl", tmp_path / "lines.jsonl"
    main(["detect", str(source), "--by", "side", "-o", str(events), "--storylines", str(lines)])
    events, lines = ([json.loads(row) for row in path.read_text().splitlines()] for path in (events, lines))
    assert sorted((line["group"], line["events"]) for line in lines) == [("a", 2)] * 2 + [("b", 2)] * 2
    named = {one["id"]: one for one in events}
    for line in lines:
        first, second = (named[name] for name in line["event_ids"])
        assert first["id"] == first["storyline"] == second["storyline"] == second["follows"] == line["id"]
