import gzip
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from burstline.evaluation.simulate import at
from burstline.settings import Settings
from burstline.wikipedia import live
from burstline.wikipedia.download import pageviews_path
from burstline.wikipedia.dump_server import reminders
from tests.wikipedia.pairs import story

ETNA = story("Mount Etna erupts", 98, score=10)


class Dumps(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.agents.append(self.headers["User-Agent"])
        body = self.server.files.get(self.path[1:])
        self.send_response(self.server.fault or (200 if body else 404))
        self.send_header("Retry-After", "7200")
        self.send_header("Content-Length", len(body or b""))
        self.end_headers()
        return body

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.wfile.write(self.do_HEAD() or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def dumps(tmp_path, monkeypatch):
    """It is hour 102, and the hours up to 99 are out. Mount Etna will spike in hour 100."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Dumps) as server:
        server.files, server.fetched, server.fault, server.now, started = {}, [], None, 102, []
        server.agents = []
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(live, "_POLL", 0.01)
        monkeypatch.setattr(live, "_SPARE", 0)
        monkeypatch.setattr(live, "_now", lambda: at(hour=server.now))

        def publish(*hours):
            for hour in hours:
                text = f"en Glasgow 90000 0\nen Mount_Etna {20_000 if hour == 100 else 500 + hour % 7} 0\n"
                server.files[pageviews_path(at(hour=hour))] = gzip.compress(text.encode())

        def follow():
            mirror = f"http://127.0.0.1:{server.server_port}"
            started.append(live.LivePageviews(Settings(), tmp_path, mirror, "me@example.org"))
            started[-1].start()
            return started[-1]

        server.publish, server.follow = publish, follow
        publish(*range(100))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        for views in started:
            views.stop()
        server.shutdown()


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def page(views):
    return views.confirm([ETNA])[0].wikipedia


def test_an_event_is_confirmed_once_its_hour_is_published_and_its_curve_grows(dumps):
    views = dumps.follow()
    until(views.new_hours)
    assert views.confirm([ETNA]) == [replace(ETNA, checked=False)]
    dumps.publish(100)
    first = until(lambda: page(views))
    assert (first.title, first.views_start, first.views[24:]) == ("Mount Etna", at(hour=76), [20_000])
    (confirmed,) = views.confirm([ETNA])
    assert confirmed.score == pytest.approx(10 * (1 + first.similarity))

    dumps.publish(101)
    dumps.now += 1
    until(lambda: len(page(views).views) == 26)
    assert views.confirm([confirmed]) == [replace(confirmed, wikipedia=page(views))]


def test_a_restart_reads_its_files_again_and_old_ones_go(dumps, tmp_path):
    dumps.publish(100)
    (tmp_path / "notes.txt").write_text("mine")
    views = dumps.follow()
    before = until(lambda: page(views))
    views.stop()
    assert (views.new_hours(), views.new_hours()) == (True, False)
    dumps.fetched.clear()
    views = dumps.follow()
    assert until(lambda: page(views)) == before
    assert dumps.fetched == []
    dumps.now += 100
    until(lambda: [path.name for path in tmp_path.iterdir()] == ["notes.txt"])


def test_a_refusal_a_missing_hour_and_a_damaged_one_are_reported_and_survived(dumps, caplog):
    dumps.publish(100)
    del dumps.files[pageviews_path(at(hour=90))]
    dumps.files[pageviews_path(at(hour=92))] = b"not gzip"
    dumps.fault = 403
    views = dumps.follow()
    until(lambda: "answered 403" in caplog.text)
    assert views.confirm([ETNA]) == [replace(ETNA, checked=False)]
    dumps.fault = None
    curve = until(lambda: page(views)).views
    assert [76 + step for step, count in enumerate(curve) if count is None] == [90, 92]
    assert "were not published" in caplog.text
    assert "cannot be read" in caplog.text


def test_the_last_of_the_disk_is_left_to_the_store(dumps, caplog, monkeypatch):
    monkeypatch.setattr(live, "_SPARE", 1 << 60)
    dumps.follow()
    until(lambda: "too little room" in caplog.text)
    assert dumps.fetched == []


def test_a_long_pause_that_the_server_asks_for_is_kept(dumps, caplog):
    dumps.fault = 429
    views = dumps.follow()
    until(lambda: "120 minutes" in caplog.text)
    time.sleep(0.3)  # many polls
    views.stop()
    (agent,) = dumps.agents
    assert "(me@example.org)" in agent


def test_hours_that_were_held_up_until_too_late_are_named(dumps, caplog):
    dumps.fault = 403
    dumps.follow()
    until(lambda: "answered 403" in caplog.text)
    dumps.now += 5
    until(lambda: "held up for too long" in caplog.text)


def test_only_wikimedia_without_a_contact_gets_a_reminder():
    assert "--contact" in reminders("dumps.wikimedia.org", None)[0]
    assert reminders("dumps.wikimedia.org", "me@example.org") == reminders("example.org", None) == []
