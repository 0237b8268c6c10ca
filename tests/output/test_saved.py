import json
import re
import zipfile
from dataclasses import asdict, fields
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

import burstline
from burstline import BurstlineError
from burstline.evaluation import simulate
from burstline.output import saved
from tests.output.samples import POSTS, development, disaster, event, result


@pytest.fixture(scope="module")
def posts():
    bursts = (simulate.event(simulate.at(day=1, hour=9 + n), 120, hours=2, seed=n) for n in range(2))
    posts = simulate.combine(simulate.chatter(days=2, posts_per_day=600), *bursts).drop("label")
    return posts.with_columns(party=pl.int_range(pl.len()) % 3, likes=pl.int_range(pl.len()))


@pytest.mark.parametrize(
    ("options", "large"),
    [
        ({"timezone": "Asia/Kolkata"}, False),
        ({"by": "party", "since": datetime(2000, 1, 1, tzinfo=UTC)}, True),
        ({"method": "first-story", "deferral": timedelta(minutes=20)}, False),
    ],
)
def test_a_loaded_result_does_all_that_the_original_did(posts, options, large, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "_PART", 500)
    monkeypatch.setattr(saved, "IN_MEMORY", 0 if large else saved.IN_MEMORY)
    posts.write_parquet(source := tmp_path / "posts.parquet")

    def everything(found):
        found.write(tmp_path / "figure.svg")
        tables = found.to_frame(), found.posts(), found.assignments(), found.timeline(), found.engagement()
        told = found.events, found.storylines, repr(found), found.settings.input_digest
        return [table.rows() for table in (*tables, found.compare("party"))], told

    original = burstline.detect(source, **options)
    wanted, figure = everything(original), (tmp_path / "figure.svg").read_bytes()
    original.save(tmp_path / "saved")
    source.unlink()
    burstline.load(tmp_path / "saved").save(tmp_path / "again")
    assert len(original)
    assert everything(burstline.load(tmp_path / "again")) == wanted
    assert (tmp_path / "figure.svg").read_bytes() == figure


def test_every_field_is_saved(tmp_path):
    twice = datetime(2024, 10, 27, 1, 30, tzinfo=UTC).astimezone(event("Europe/London").start.tzinfo)
    events = [disaster(developments=[development()]), event(end=twice)]
    original = result(events, "Europe/London", ["A note."]).choose(kind="disaster")
    original.save(tmp_path / "saved")
    loaded = burstline.load(tmp_path / "saved")
    assert loaded.unchosen[0].end.isoformat() == "2024-10-27T01:30:00+00:00"
    for name in {field.name for field in fields(original)} - {"stream", "placements"}:
        assert getattr(loaded, name) == getattr(original, name), name
    assert (tmp_path / "saved").stat().st_mode & 0o077 == 0


def test_a_loaded_result_writes_the_same_report(posts, tmp_path):
    original = burstline.detect(posts)
    original.save(tmp_path / "saved")
    original.write(tmp_path / "first.html")
    burstline.load(tmp_path / "saved").write(tmp_path / "second.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


def test_a_result_without_posts_loads(posts, tmp_path):
    burstline.detect(posts, until="1990-01-01").save(tmp_path / "saved")
    loaded = burstline.load(tmp_path / "saved")
    tables = loaded.posts(), loaded.timeline(), loaded.compare("party"), loaded.engagement()
    assert list(map(len, tables)) == [0] * 4
    assert loaded.plot().texts[0].get_text() == "No posts"


def test_saving_spares_its_input_and_outlives_it(tmp_path):
    POSTS.with_columns(party=1).write_csv(source := tmp_path / "posts.csv")
    found = result([event()], source=source)
    with pytest.raises(BurstlineError, match="also an input"):
        found.save(source)
    source.unlink()
    with pytest.warns(UserWarning, match="changed or gone"):
        found.save(tmp_path / "saved")
    assert len(burstline.load(tmp_path / "saved").posts()) == 3


def test_other_files_are_refused(tmp_path):
    result([event()]).save(path := tmp_path / "saved")
    whole = path.read_bytes()
    for content in (b"", whole[:-40], whole[:200] + b"damage" + whole[206:]):
        path.write_bytes(content)
        with pytest.raises(BurstlineError, match="is damaged, or is not a saved result"):
            burstline.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("burstline-result.json", json.dumps({"version": saved.VERSION + 1}))
    with pytest.raises(BurstlineError, match="newer Burstline"):
        burstline.load(path)
    with pytest.raises(BurstlineError, match="Cannot read"):
        burstline.load(tmp_path / "nothing")


def test_settings_show_what_was_in_force(posts):
    found = burstline.detect(posts, since="2000-01-01")
    assert re.fullmatch(
        r"Settings\(method='fused', timezone='UTC', sensitivity=1.0, since='2000-01-01', "
        rf"version='{burstline.__version__}', input_digest='[0-9a-f]{{64}}'\)",
        repr(found.settings),
    )
    assert burstline.detect(posts, **asdict(found.settings)).events == found.events


def test_the_digest_follows_the_posts_alone(tmp_path):
    POSTS.reverse().with_columns(party=1).write_csv(tmp_path / "posts.csv")
    sources = POSTS, tmp_path / "posts.csv", POSTS.with_columns(pl.col("text").replace("Lunch", "Tea"))
    same, also, other = (result([], source=source).settings.input_digest for source in sources)
    assert same == also != other
    assert same == "3122cfc5dbb0473f026bae41c195499e22f73ccc3575917315d39541a7b7a8a2"  # people publish it


def test_the_citation_is_of_this_version():
    citation = (Path(__file__).parents[2] / "CITATION.cff").read_text(encoding="utf-8")
    assert f"\nversion: {burstline.__version__}\n" in citation
