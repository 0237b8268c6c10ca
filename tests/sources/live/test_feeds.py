import json
import os
import sys
import threading
import time

import pytest

from burstline import BurstlineError, read_posts
from burstline.posts import HOUR, SECOND
from burstline.sources.live import FeedOptions, open_feed, reconnect
from burstline.sources.live.pump import FrameReader, pump
from tests.servers.jetstream import JetstreamServer, account_deleted, commit
from tests.sources.live.gather import gather, numbers

NOW = time.time_ns() // 1000


def commits(count):
    return [commit(NOW - HOUR + number * SECOND, "a", f"k{number}", str(number)) for number in range(count)]


@pytest.mark.parametrize("version", [1, 2])
def test_jetstream_loses_nothing_through_faults(version, monkeypatch):
    monkeypatch.setattr(reconnect, "SILENCE", 0.5)
    with JetstreamServer(commits(50), [503, ("drop", 10), 429, ("silent", 10)]) as server:
        got = gather("bluesky", "49", url=server.url(version))
    assert got.texts == numbers(50)
    assert all(words in got.notes for words in ("503", "closed", "429). Trying again in 1.0 s", "silent"))
    assert "Gap" not in got.notes


@pytest.mark.parametrize("version", [1, 2])
def test_jetstream_gives_deletions_and_edits_and_passes_over_rubbish(version):
    events = [
        commit(NOW - 9 * HOUR, "a", "old", "before the warm-up"),
        *("{", "[1]", '{"time_us": "soon"}', '{"$type": "error", "error": "ConsumerTooSlow"}'),
        commit(NOW, "a", "old", "edited", "update"),
        commit(NOW, "a", "old", operation="delete"),
        account_deleted(NOW, "b"),
        commit(NOW, "a", "new", "last"),
    ]
    with JetstreamServer(events) as server:
        got = gather("bluesky", "last", url=server.url(version))
    assert got.texts == ["last"]
    assert got.gone == ["at://did:plc:a/app.bsky.feed.post/old", "did:plc:b"]
    assert got.edits == ["edited"]
    assert "skipped" in got.notes


def test_jetstream_resumes_just_before_its_cursor_on_either_version():
    with JetstreamServer(commits(20)) as server:
        cursor = gather("bluesky", "19", url=server.url(2)).cursor
        server.publish(commits(30)[20:])
        assert gather("bluesky", "29", cursor, url=server.url(1)).texts == numbers(17, 30)


def test_a_cursor_that_was_moved_up_is_reported_as_a_gap():
    with JetstreamServer(commits(3)) as server:
        assert "Gap in the data" in gather("bluesky", "2", str(NOW - 50 * HOUR), url=server.url(1)).notes


def test_a_refused_cursor_is_given_up_and_reported_as_a_gap():
    with JetstreamServer(faults=["expired"]) as server:
        stop, notes = threading.Event(), ""
        feed = open_feed(["bluesky"], FeedOptions(server.url()), str(NOW - 50 * HOUR), stop)
        for _, arrival in zip(range(100), feed, strict=False):
            server.publish([commit(NOW, "a", "k", "text")])
            notes += " ".join(arrival.notes)
            if len(arrival.posts):
                stop.set()
    assert "Gap in the data" in notes
    assert ["cursor" in query for query in server.queries] == [True, False]


def test_a_wrong_jetstream_address_is_an_error():
    with JetstreamServer() as server, pytest.raises(BurstlineError, match="HTTP 404"):
        gather("bluesky", url=server.url() + "x")


def piped(monkeypatch, content):
    reading, writing = os.pipe()
    os.write(writing, content.encode())
    os.close(writing)
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        return gather("-")


def test_standard_input_keeps_its_order_and_makes_the_same_ids_again(monkeypatch):
    rows = [json.dumps({"Time": f"2024-05-01 12:00:0{second}", "text": str(second)}) for second in (2, 1, 3)]
    content = "\ufeff" + "\r\n\r\n".join([*rows[:2], "rubbish", rows[2]])
    got = piped(monkeypatch, content)
    assert got.texts == ["2", "1", "3"]
    assert "frame 3" in got.notes
    assert got.posts.equals(piped(monkeypatch, content).posts)


def test_standard_input_that_is_not_json_lines_is_an_error(monkeypatch):
    with pytest.raises(BurstlineError, match="one JSON object a line"):
        piped(monkeypatch, "time,text\n2024-05-01,a\n")


def test_a_source_waits_for_a_slow_reader():
    made, stop = [], threading.Event()

    def endless(_):
        while True:
            made.append(None)
            yield "a note"

    arrivals = pump(endless, FrameReader("A source", FeedOptions().reading), None, stop)
    next(arrivals)
    time.sleep(0.7)
    assert len(made) <= 60_001
    arrivals.close()


@pytest.fixture
def file(tmp_path):
    rows = [f"{number},2024-05-01 12:00:0{number // 2},{number}" for number in range(10)]
    (path := tmp_path / "posts.csv").write_text("\n".join(["id,time,text", *reversed(rows)]))
    return path


def test_a_paced_replay_stops_and_resumes_without_loss_or_repeat(file):
    assert gather(file).posts.equals(read_posts(file))
    first = gather(file, "1", speed=0.1)
    assert first.texts == ["0", "1"]
    rest = gather(
        file, unread=lambda rows: rows.join(first.posts, "id", "anti", maintain_order="left"), speed=20
    )
    assert rest.texts == numbers(2, 10)


@pytest.mark.parametrize(
    ("sources", "options", "cause"),
    [
        (["-", "posts.csv"], {}, "cannot be mixed"),
        (["-"], {"speed": 2}, "--speed is for"),
        (["posts.csv"], {"url": "ws://127.0.0.1"}, "--url is for"),
        (["Mastodon"], {}, "Name yours"),
        (["bluesky"], {"url": "ftp://127.0.0.1"}, "not a server's address"),
        (["bluesky"], {"url": "ws://127.0.0.1:port"}, "not a server's address"),
        (["bluesky"], {"url": ""}, "not a server's address"),
    ],
)
def test_options_that_do_not_fit_are_refused(sources, options, cause):
    with pytest.raises(BurstlineError, match=cause):
        open_feed(sources, FeedOptions(**options), None, threading.Event())
