import io
import json
import lzma
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from burstline import Detector, detect
from burstline.run.online import snapshot
from burstline.sources.live import FeedOptions, open_feed
from burstline.store import Store, reading
from tests.cli.test_watch import run
from tests.run.test_incremental import fed
from tests.store.test_released import FIXTURES, POSTS, found_in, unpacked

SAVED = Path(__file__).parents[1] / "fixtures" / "0.1.0" / "twevent.detector.xz"
OWED = {
    **dict.fromkeys(["start", "end", "detected_at"], "2024-03-04T12:00:00Z"),
    **{"id": "20240304-00000000ab", "score": 2.0, "headline": "Ferry aground", "segments": ["ferry"]},
    **{"posts": 1, "authors": 1, "volume": [1], "first_post_id": "a", "post_ids": ["a"]},
}


def test_an_event_that_version_1_still_owed_is_returned_once(monkeypatch):
    with snapshot.reading(io.BytesIO(lzma.decompress(SAVED.read_bytes()))) as (facts, state):
        state["owed"] = np.frombuffer(json.dumps([OWED]).encode(), np.uint8)
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "VERSION", 1)
        snapshot.write(first := io.BytesIO(), facts, state)
    Detector.load(first).save(again := io.BytesIO())
    detector = Detector.load(again)
    assert [(event.id, event.headline) for event in detector.changes()] == [(OWED["id"], "Ferry aground")]
    assert detector.changes() == []

    again.seek(0)
    detector = Detector.load(again)
    detector.forget(OWED["post_ids"][:1])
    assert [event.headline for event in detector.changes()] == [""]


@pytest.fixture
def stuck(tmp_path):
    """It has the first 400 posts, and after 20 of them three from a year later."""
    (path := tmp_path / "live.db").write_bytes(unpacked("stuck.db"))
    return path


def test_a_stuck_detector_recovers(stuck):
    with Store.read(stuck) as store:
        detector = Detector.load(io.BytesIO(store.snapshot()))
    assert (detector.clock.year, detector.late) == (2025, 380)
    with pytest.warns(UserWarning, match="set back"):
        found = fed(detector, [POSTS[400:]])
    wanted = detect(POSTS[400:])
    assert found.keys() == {event.id for event in (*wanted.events, *wanted.ongoing)} != set()
    assert detector.late == 380


def test_a_detector_that_was_not_stuck_is_not_set_back_by_its_own_past():
    detector = Detector.load(io.BytesIO(unpacked("fused.detector")))
    clock = detector.clock
    with pytest.warns(UserWarning, match="late"):
        detector.update(POSTS.filter(pl.col("time") < clock - timedelta(hours=1)))
    assert (detector.clock, detector.corrections) == (clock, 0)


def test_a_stuck_store_takes_the_posts_that_it_left_out_and_the_rows_that_it_skipped(stuck):
    source = str(FIXTURES / "posts.parquet")
    with closing(sqlite3.connect(stuck)) as db, db:
        feed = open_feed([source], FeedOptions(), None, threading.Event())
        db.execute("UPDATE state SET name = ? WHERE name = 'cursor fixture'", [f"cursor {feed.name}"])
    for _ in range(2):
        assert run("watch", source, "--db", stuck) == 0
        with Store.read(stuck) as store:
            assert (store.get("posts"), store.get("heartbeat")["late"]) == (len(POSTS) + 3, 0)
            assert found_in(store) == {event.id: event.post_ids for event in detect(POSTS[20:]).events} != {}
            assert reading.span(store.db)[1] <= POSTS["time"].to_physical().max()
