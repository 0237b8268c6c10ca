"""What 0.1.0 stored still opens, whole, and goes on. See tests/fixtures/README.md."""

import io
import json
import lzma
import os
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

from burstline import BurstlineError, Detector, detect
from burstline.alerts import AlertOptions
from burstline.events import EVENT
from burstline.run.watch.live import cursor_of
from burstline.sources.live import FeedOptions, open_feed
from burstline.store import Store, events
from burstline.store.migrations import backups, version_of
from burstline.store.schema import VERSION
from tests.alerts.test_alerts import hook  # noqa: F401 (a fixture)
from tests.cli.test_watch import run
from tests.web.serving import serving

FIXTURES = Path(__file__).parents[1] / "fixtures" / "0.1.0"
FACTS = json.loads((FIXTURES / "facts.json").read_text())
STORED = FACTS["store"]
POSTS = pl.read_parquet(FIXTURES / "posts.parquet")
CUT = datetime.fromisoformat(FACTS["cut"])
IS_LATER = pl.col("time") >= CUT
*_, STILL_OPEN, TO_COME = POSTS.drop_nulls("label").partition_by("label")

# Ends the process without any cleaning up, in the middle of the statement that starts with the given words.
KILLED = """
import os, sqlite3, sys
from burstline.store import Store

def connect(*args, connect=sqlite3.connect, **options):
    db, begun = connect(*args, **options), []
    db.set_trace_callback(lambda statement: statement.startswith(sys.argv[2]) and begun.append(statement))
    steps = iter(range(int(sys.argv[3]), -1, -1))
    db.set_progress_handler(lambda: begun and not next(steps) and os._exit(9), 1)
    return db

sqlite3.connect = connect
Store.open(sys.argv[1])
"""


def unpacked(name):
    return lzma.decompress((FIXTURES / f"{name}.xz").read_bytes())


@pytest.fixture
def path(tmp_path):
    (tmp_path / "live.db").write_bytes(unpacked("store.db"))
    return tmp_path / "live.db"


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return version_of(db), sorted(db.iterdump())


def found_in(store):
    return {event.id: event.post_ids for event in events.whole(store.db, EVENT)}


def assert_whole(store):
    assert found_in(store) == STORED["events"]
    texts = dict(store.db.execute("SELECT id, text FROM posts"))
    assert (len(texts), texts.pop(STORED["deleted"])) == (STORED["posts"], "")
    assert texts.items() <= dict(POSTS["id", "text"].rows()).items()
    assert {row[0] for row in store.db.execute("SELECT event_id FROM alerts")} == STORED["events"].keys()
    (webhook,) = AlertOptions([STORED["webhook"]]).webhooks
    unsent = store.db.execute("SELECT event_id FROM outbox WHERE webhook = ?", [webhook.key])
    assert sorted(row[0] for row in unsent) == sorted(STORED["unsent"])
    assert cursor_of(store, "fixture") == STORED["cursor"]


def test_export_and_serve_read_it_as_it_is(path, tmp_path):
    before = dump(path)
    assert run("export", "--db", path, "--posts", tmp_path / "posts.parquet") == 0
    pairs = pl.read_parquet(tmp_path / "posts.parquet").group_by("event_id").agg("post_id")
    assert dict(pairs.rows()) == STORED["events"]
    with Store.read(path) as store, serving(store) as client:
        assert_whole(store)
        assert {event["id"] for event in client.get("/api/events").json()["events"]} == STORED[
            "events"
        ].keys()
        for event_id in STORED["events"]:
            for part in ("", "/posts", "/posts.csv"):
                assert client.get(f"/api/events/{event_id}{part}").status_code == 200
    assert (dump(path), backups(path)) == (before, [])


def test_it_is_backed_up_and_takes_the_shape_of_a_new_store(path, tmp_path):
    def shape(store):
        return store.db.execute(
            "SELECT m.name, c.* FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c ORDER BY 1, 2"
        ).fetchall()

    before = dump(path)
    with Store.open(path) as store, Store.open(tmp_path / "new.db") as new:
        assert_whole(store)
        assert (version_of(store.db), shape(store)) == (VERSION, shape(new))
    with Store.open(path) as store:  # which leaves the backup alone
        assert_whole(store)
    (backup,) = backups(path)
    assert dump(backup) == before
    assert os.name == "nt" or stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_without_a_backup_it_is_left_alone(path):
    before = dump(path)
    Path(f"{path}-v1-backup").mkdir()
    with pytest.raises(BurstlineError, match=r"Cannot write .*backup"):
        Store.open(path)
    assert dump(path) == before


def test_a_migration_survives_kills(path):
    before = dump(path)
    for statement, steps in (("VACUUM", 3000), ("PRAGMA user_version =", 0)):
        command = [sys.executable, "-c", KILLED, str(path), statement, str(steps)]
        assert subprocess.run(command, check=False).returncode == 9
        assert dump(path) == before
        assert bool(backups(path)) != Path(f"{path}-v1-backup.part").exists()
    with Store.open(path) as store:
        assert_whole(store)
    assert list(map(dump, backups(path))) == [before]
    assert not list(path.parent.glob("*.part*"))


def test_watch_goes_on_and_sends_each_alert_once(path, hook, capsys):  # noqa: F811
    source = str(FIXTURES / "posts.parquet")
    with closing(sqlite3.connect(path)) as db, db:  # the file's place and the server's port vary
        feed = open_feed([source], FeedOptions(), None, threading.Event())
        db.execute("UPDATE state SET name = ? WHERE name = 'cursor fixture'", [f"cursor {feed.name}"])
        db.execute("UPDATE outbox SET webhook = ?, queued = 0", [hook.options().webhooks[0].key])
    for _ in range(2):
        assert run("watch", source, "--db", path, "--alert", hook.options().urls[0]) == 0
        assert "backup" in capsys.readouterr().err
    with Store.read(path) as store:
        found = found_in(store)
        assert store.get("posts") == len(POSTS)
        assert store.db.execute("SELECT text FROM posts WHERE id = ?", [STORED["deleted"]]).fetchone() == (
            "",
        )
    new = assert_goes_on(STORED["events"], found)
    sent = [event["id"] for alert in hook.got for event in alert.get("events") or [alert["event"]]]
    assert len(sent) == len(set(sent))
    assert {*STORED["unsent"], new[0]} <= set(sent) <= {*STORED["unsent"], *new}


def assert_goes_on(before, after):
    """The closed events stay, the open one grows, and the new ones are those of an unbroken run."""
    (grown,) = (name for name in before if after[name] != before[name])
    assert set(before[grown]) < set(after[grown]) == set(STILL_OPEN["id"])
    new = sorted(after.keys() - before.keys(), key=lambda name: -len(after[name]))
    assert set(after[new[0]]) == set(TO_COME["id"])
    assert set(new) <= {event.id for event in detect(POSTS).events if event.detected_at >= CUT}
    return new


def test_a_saved_fused_detector_goes_on():
    detector, before = Detector.load(io.BytesIO(unpacked("fused.detector"))), FACTS["detectors"]["fused"]
    assert set(STILL_OPEN.remove(IS_LATER)["id"]) <= set(detector.held_ids())
    later = [*detector.update(POSTS.filter(IS_LATER)), *detector.finish()]
    assert_goes_on(before, before | {event.id: event.post_ids for event in later})


@pytest.mark.parametrize("method", sorted(FACTS["detectors"].keys() - {"fused"}))
def test_a_saved_detector_of_another_method_goes_on_as_if_it_had_never_stopped(method):
    loaded, unbroken = Detector.load(io.BytesIO(unpacked(f"{method}.detector"))), Detector(method)
    unbroken.update(POSTS.remove(IS_LATER))
    assert sorted(loaded.held_ids()) == sorted(unbroken.held_ids()) != []
    later = [
        [event.post_ids for event in (*detector.update(POSTS.filter(IS_LATER)), *detector.finish())]
        for detector in (loaded, unbroken)
    ]
    assert later[0] == later[1]
