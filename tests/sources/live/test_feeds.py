import json
import os
import sys
import threading
import time
from types import SimpleNamespace

import polars as pl
import pytest

from burstline import BurstlineError, read_posts
from burstline.posts import HOUR, SCHEMA, SECOND
from burstline.sources.live import FeedOptions, open_feed, reconnect
from burstline.sources.live.pump import FrameReader, pump
from tests.servers.jetstream import JetstreamServer, account_deleted, commit
from tests.servers.mastodon import TOKEN, MastodonServer, status

NOW = time.time_ns() // 1000


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(reconnect, "FIRST_WAIT", 0.01)
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)


def gather(source, until=None, cursor=None, **options):
    """All that comes, up to the post with the text `until`."""
    stop = threading.Event()
    timer = threading.Timer(30, stop.set)
    timer.start()
    arrivals = []
    try:
        for arrival in open_feed([str(source)], FeedOptions(**options), cursor, stop):
            assert arrival.posts.schema == SCHEMA
            arrivals.append(arrival)
            if until in arrival.posts["text"].to_list():
                stop.set()
    finally:
        timer.cancel()
    posts = pl.concat(arrival.posts for arrival in arrivals).unique("id", maintain_order=True)
    notices = [arrival.deletions for arrival in arrivals]
    return SimpleNamespace(
        posts=posts,
        texts=posts["text"].to_list(),
        notes=" ".join(note for arrival in arrivals for note in arrival.notes),
        gone=[name for gone in notices for name in (*gone.ids, *gone.local_ids, *gone.authors)],
        edits=[edit.text for gone in notices for edit in gone.edits],
        cursor=arrivals[-1].cursor,
    )


def commits(count):
    return [commit(NOW - HOUR + number * SECOND, "a", f"k{number}", str(number)) for number in range(count)]


def numbers(*bounds):
    return list(map(str, range(*bounds)))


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


def test_mastodon_fills_a_gap_and_keeps_its_token_to_itself():
    with MastodonServer([status(number, number) for number in range(1, 100)], [429, 502]) as server:
        server.send("update", status(1, "1"))
        server.drop()
        server.send("update", "{")
        server.send("status.update", status(200, "an edit"))
        server.send("delete", "7")
        server.send("update", status(100, "one\u2028two", "2099-01-01T00:00:00Z"))
        got = gather("mastodon", "one\u2028two", url=server.url)
    assert got.texts == [*numbers(1, 100), "one\u2028two"]
    assert (got.gone, got.cursor) == (["7"], "100")
    assert got.posts["time"].max().year < 2099
    assert "429" in got.notes
    assert TOKEN not in got.notes


def test_mastodon_streams_from_the_host_that_the_instance_names():
    with MastodonServer() as instance, MastodonServer() as streaming:
        instance.streaming = streaming.url
        streaming.send("update", status(1, "here"))
        assert gather("mastodon", "here", url=instance.url).texts == ["here"]


@pytest.mark.parametrize(("token", "cause"), [("", "needs a token"), ("wrong", "refused the token")])
def test_mastodon_names_a_bad_token(token, cause, monkeypatch):
    monkeypatch.setenv("MASTODON_TOKEN", token)
    with MastodonServer() as server, pytest.raises(BurstlineError, match=cause):
        gather("mastodon", url=server.url)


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
    rest = gather(file, cursor=first.cursor, speed=20)
    assert rest.texts == numbers(2, 10)
    assert gather(file, cursor=rest.cursor).texts == []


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
