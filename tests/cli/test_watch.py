import json
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from burstline.cli import main
from burstline.evaluation.simulate import simulate
from tests.servers.jetstream import JetstreamServer, account_deleted, commit
from tests.servers.mastodon import TOKEN, MastodonServer, status


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    path = tmp_path_factory.mktemp("stream") / "posts.parquet"
    simulate(seed=2, days=8).drop("label").write_parquet(path)
    return path


@pytest.fixture
def webhook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.ids.append(self.headers["Idempotency-Key"])
            with suppress(OSError):
                self.send_response(204)
                self.end_headers()

        def do_HEAD(self):
            server.agents.append(self.headers["User-Agent"])
            self.send_error(403)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.agents = []
        server.ids, server.url = [], f"http://127.0.0.1:{server.server_port}/secret-path"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def run(*words):
    return main(list(map(str, words)))


@contextmanager
def watching(*words):
    command = [sys.executable, "-m", "burstline", "watch", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert ".db" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def wait_for(db, question):
    deadline = time.monotonic() + 120
    with closing(sqlite3.connect(db)) as reader:
        while not reader.execute(question).fetchone()[0]:
            assert time.monotonic() < deadline, question
            time.sleep(0.01)


def outputs(folder, *command):
    events, posts = folder / f"{command[0]}.jsonl", folder / f"{command[0]}.csv"
    assert run(*command, "-o", events, "--posts", posts, "--ongoing") == 0
    return events.read_text(), posts.read_text()


@pytest.mark.parametrize(
    "options", [(), ("--timezone", "Asia/Kolkata", "--sensitivity", 2), ("--method", "first-story")]
)
def test_a_replay_exports_what_detect_writes(tmp_path, stream, capsys, options):
    db = tmp_path / "live.db"
    assert run("watch", stream, "--db", db, *options) == 0
    printed = capsys.readouterr().out
    assert run("watch", stream, "--db", db, *options) == 0
    assert capsys.readouterr().out == ""
    exported = outputs(tmp_path, "export", "--db", db)
    assert exported == outputs(tmp_path, "detect", stream, *options)
    events = [event for event in map(json.loads, exported[0].splitlines()) if event["status"] == "event"]
    assert events
    assert all(event["id"] in printed for event in events)


@pytest.mark.parametrize("method", ["twevent", "edcow"])
def test_the_windowed_methods_run_live(tmp_path, stream, capsys, method):
    assert run("watch", stream, "--db", tmp_path / "live.db", "--method", method) == 0
    assert "Finished with" in capsys.readouterr().err
    assert outputs(tmp_path, "export", "--db", tmp_path / "live.db")[0]


def test_a_failing_page_view_server_does_not_stop_detection(tmp_path, stream, webhook):
    db = tmp_path / "live.db"
    views = "--pageviews", "live", "--mirror", webhook.url, "--contact", "me@example.org"
    assert run("watch", stream, "--db", db, *views) == 0
    assert "(me@example.org)" in webhook.agents[0]
    events, *rest = outputs(tmp_path, "export", "--db", db)
    assert (events.replace('"checked":false', '"checked":null'), *rest) == outputs(tmp_path, "detect", stream)


def test_twenty_kills_lose_no_event_and_no_alert(tmp_path, stream, webhook):
    db, rng = tmp_path / "live.db", random.Random(6)
    words = stream, "--db", db, "--alert", webhook.url, "--speed", "120000x", "--keep", "1h"
    for mark in sorted(rng.sample(range(20_000), 20)):
        with watching(*words) as process:
            wait_for(db, f"SELECT max(number) >= {mark} FROM posts")
            time.sleep(rng.uniform(0, 0.15))
            assert process.poll() is None
    assert run("watch", *words) == 0

    exported = outputs(tmp_path, "export", "--db", db)
    assert exported == outputs(tmp_path, "detect", stream)
    events = [event for event in map(json.loads, exported[0].splitlines()) if event["status"] == "event"]
    names = [{event["id"], *event["absorbed"]} for event in events]
    assert len(names) >= 5
    assert all(name & set(webhook.ids) for name in names)
    assert {name.partition("/")[0] for name in webhook.ids} <= set().union(*names)
    assert max(Counter(webhook.ids).values()) <= 2
    assert b"secret-path" not in db.read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_bluesky_is_followed_through_a_stop_and_deletions(tmp_path, number):
    db, now = tmp_path / "live.db", time.time_ns() // 1000
    posts = [commit(now + i, f"user{i}", f"key{i}", f"Lantern number{i}x is lit") for i in range(30)]
    with JetstreamServer(posts[:20]) as server:
        words = "bluesky", "--url", server.url(), "--db", db
        with watching(*words) as process:
            wait_for(db, "SELECT count(*) = 20 FROM posts")
            assert run("watch", *words) == 1
            process.send_signal(number)
            assert process.wait(30) == 0
            assert "Stopped with 20 posts" in process.stderr.read()
        assert b"number3x" in db.read_bytes()

        notices = [commit(now + 30, "user3", "key3", operation="delete"), account_deleted(now + 31, "user25")]
        edit = commit(now + 29, "user7", "key7", "A candle", "update")
        server.publish([*posts[20:], edit, *notices])
        with watching(*words) as process:
            wait_for(db, "SELECT count(*) = 30 AND sum(deleted) = 2 FROM posts")
            process.send_signal(number)
            assert process.wait(30) == 0
    assert [i for i in range(30) if f"number{i}x".encode() not in db.read_bytes()] == [3, 7, 25]
    assert b"A candle" in db.read_bytes()


def test_mastodon_is_followed_by_hashtag_through_edits_a_deletion_and_an_outage(tmp_path, monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)
    db, edited = tmp_path / "live.db", {"edited_at": "2024-05-01T12:05:00Z"}
    with MastodonServer(disabled=[("live_feeds", "local"), ("live_feeds", "remote")]) as server:
        for number in (1, 2):
            server.send("update", status(number, f"regretted{number}", tags=["ferry"]), "ferry")
        with watching("mastodon", "--url", server.url, "--hashtag", "ferry", "--db", db) as process:
            wait_for(db, "SELECT count(*) = 2 FROM posts")
            for number in (9, 1):  # the first was never seen
                server.send("status.update", status(number, "mended", tags=["ferry"]) | edited, "ferry")
            server.send("delete", "2", "ferry")
            server.timeline.append(status(3, "mended", tags=["ferry"]) | edited)
            server.drop("ferry")
            wait_for(db, "SELECT group_concat(local_id, '') IN ('13', '31') FROM posts WHERE text = 'mended'")
            process.terminate()
            assert process.wait(30) == 0
    assert b"regretted" not in db.read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--speed", "fast"], "not a pace"),
        (["--speed", "0x"], "not a pace"),
        (["--keep", "soon"], "not a length of time"),
        (["--contact", "me@example.org"], "Add --pageviews live"),
        (["--hashtag", "news"], "watch mastodon"),
        (["--mute", "football"], "Give --alert URL"),
    ],
)
def test_a_bad_option_is_one_line_and_makes_no_store(tmp_path, stream, capsys, options, message):
    assert run("watch", stream, "--db", tmp_path / "live.db", *options) != 0
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
