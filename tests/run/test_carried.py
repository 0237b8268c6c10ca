"""Where the user's own columns arrive, and where they must not."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from burstline import Detector, detect, read_posts
from burstline.detectors.fused.method import Fused
from burstline.evaluation.simulate import at, chatter, combine, event
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources.live.pump import FrameReader
from burstline.store import Store
from burstline.store.carried import of_posts
from tests.alerts.test_alerts import hook  # noqa: F401 (a fixture)
from tests.cli.test_watch import run
from tests.output.reports import contents
from tests.run.test_live import arrival, on_disk, start
from tests.web.serving import serving

SECRET = "xyzzy"
POSTS = combine(chatter(3, 300), event(at(2, 9), 60)).with_columns(
    likes=pl.int_range(pl.len()), note=SECRET + pl.col("id"), group=pl.lit("all")
)
OWN = ["label", "likes", "note", "group"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    POSTS.sample(fraction=1, shuffle=True, seed=1).write_csv("posts.csv")


def assert_carried(posts):
    assert len(posts) > 30
    assert posts.columns[6:] == OWN
    assert posts[OWN].equals(POSTS.filter(pl.col("id").is_in(posts["post_id"].implode()))[OWN])


@pytest.mark.parametrize("options", [{}, {"columns": True}, {"by": "group"}])
def test_columns_reach_the_posts_and_no_detector(options, monkeypatch):
    seen, add = [], Fused.add
    monkeypatch.setattr(
        Fused, "add", lambda self, posts, *more: seen.append(posts) or add(self, posts, *more)
    )
    assert_carried(detect("posts.csv", **options).posts())
    assert seen
    assert all(posts.schema == SCHEMA for posts in seen)


def test_the_command_writes_them_only_with_the_posts():
    outputs = "-o", "report.html", "-o", "events.jsonl", "--assignments", "stories.csv"
    assert run("detect", "posts.csv", "--posts", "posts.parquet", *outputs) == 0
    assert_carried(pl.read_parquet("posts.parquet"))
    assert not any(SECRET in contents(Path(name)) for name in outputs[1::2])


def test_a_file_that_has_changed_costs_only_its_other_columns(tmp_path, monkeypatch):
    asked, unasked = detect("posts.csv"), detect("posts.csv")
    monkeypatch.chdir(tmp_path.parent)
    posts = asked.posts()
    POSTS.with_columns(likes=0).write_csv(tmp_path / "posts.csv")
    assert_carried(asked.posts())
    with pytest.warns(UserWarning, match="has changed or gone.*columns=True"):
        assert unasked.posts().equals(posts.drop(OWN))


@pytest.mark.parametrize("ids", [None, "whole", "shared"])
def test_a_frame_s_rows_can_be_matched_back(ids):
    rows = pl.concat([POSTS, POSTS.drop_nulls("label")[:5].with_columns(likes=pl.lit(-1, pl.Int64))])
    frame = pd.DataFrame(rows.drop("id").to_dict(as_series=False)).sample(frac=1, random_state=1)
    if ids:
        frame["id"] = range(len(frame)) if ids == "whole" else 7
    result, given = detect(frame), frame.copy()
    frame["likes"] = 0
    posts = result.posts()
    assert posts["input_row"].n_unique() == len(posts) > 30
    for name in ("text", "likes"):
        assert given.iloc[posts["input_row"].to_list()][name].tolist() == posts[name].to_list()


def test_a_saved_detector_holds_none():
    detector, saved = Detector(), io.BytesIO()
    detector.add(read_posts("posts.csv")[:500])
    assert detector.update(read_posts("posts.csv")[500:])
    detector.save(saved)
    with zipfile.ZipFile(saved) as archive:
        tables = [pl.read_parquet(archive.read(name)) for name in archive.namelist() if "/" in name]
    assert not any(SECRET in str(table.rows()) for table in tables)


def test_the_store_gives_them_to_export_alone(hook):  # noqa: F811
    assert run("watch", "posts.csv", "--db", "live.db", "--alert", hook.url) == 0
    assert run("export", "--db", "live.db", "--posts", "posts.parquet") == 0
    assert_carried(pl.read_parquet("posts.parquet"))
    (alert,) = hook.got
    assert SECRET not in json.dumps(alert)
    found = f"/api/events/{pl.read_parquet('posts.parquet')['event_id'][0]}"
    with Store.read("live.db") as store, serving(store) as client:
        for path in ("/api/summary", "/api/events", found, f"{found}/posts", f"{found}/posts.csv"):
            assert SECRET not in client.get(path).raise_for_status().text


def test_a_deletion_erases_them():
    def frame(id_, **own):
        return json.dumps({"id": id_, "time": 1709303400, "text": "Rain", **own}).encode()

    reader, ids = FrameReader("Standard input", ReadOptions()), pl.Series(["a", "b", "c"])
    with Store.open("live.db") as store:
        live = start(store)
        live.take(arrival(reader.read([frame("a", note=SECRET), frame("b", n=1)])[0]))
        live.take(arrival(reader.read([frame("c", n=0.5)])[0]))
        live.save()
        assert SECRET.encode() in on_disk(store)
        live.take(arrival(ids=["a"]))
        assert sorted(of_posts(store.db, ids).rows()) == [("b", None, 1.0), ("c", None, 0.5)]
        live.save()
        assert SECRET.encode() not in on_disk(store)
