from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest

import burstline
from burstline.alerts import AlertOptions
from burstline.errors import BurstlineError
from burstline.evaluation.simulate import simulate
from burstline.events import EVENT
from burstline.posts import SCHEMA
from burstline.run.batch import ranked
from burstline.run.watch.live import Live, cursor_of
from burstline.settings import Settings
from burstline.sources.live import Arrival
from burstline.sources.platforms.found import Deletions, Edit
from burstline.store import Store, events, posts

FEED = SimpleNamespace(name="test", is_replay=True)


@pytest.fixture(scope="module")
def stream():
    simulated = simulate(seed=1, days=5, posts_per_day=1500).drop("label")
    return pl.concat([SCHEMA.to_frame(), simulated], how="diagonal")


@pytest.fixture(scope="module")
def expected(stream):
    found = burstline.detect(stream).events
    assert len(found) >= 3
    return found


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "live.db") as store:
        yield store


def start(store, keep=timedelta(1), **settings):
    return Live(store, FEED, Settings(**settings), AlertOptions(), keep)


def arrival(batch=None, cursor=None, **deleted):
    return Arrival(SCHEMA.to_frame() if batch is None else batch, Deletions(**deleted), cursor, [])


def stored(store):
    return ranked(list(events.whole(store.db, EVENT)))


def on_disk(store):
    return b"".join(path.read_bytes() for path in store.path.parent.glob("*.db*") if "lock" not in path.name)


def test_restarts_repeats_and_expiry_leave_the_events_that_detect_finds(store, stream, expected):
    for turn, first in enumerate(range(0, len(stream), 1500)):
        live = start(store, keep=timedelta(0))
        live.take(arrival(stream[max(first - 20, 0) : first + 1500]))
        if turn % 2:
            live.save()
    live.finish()
    assert stored(store) == expected
    assert store.db.execute("SELECT DISTINCT sum(posts) FROM volume GROUP BY step").fetchall() == [
        (len(stream),)
    ]
    assert store.db.execute("SELECT count(*) FROM posts").fetchone()[0] < 0.6 * len(stream)


def test_a_backlog_loses_no_event_wherever_it_is_cut_off(store, stream, expected, monkeypatch):
    monkeypatch.setattr("burstline.run.watch.live.MOST", 100)
    for turn, batch in enumerate(stream.iter_slices(1000)):
        if turn % 3 == 0:
            live = start(store)
        live.take(arrival(batch))
    live.finish()
    assert stored(store) == expected


def test_a_deletion_finds_the_events_that_a_backlog_left_unwritten(store, stream, expected, monkeypatch):
    monkeypatch.setattr("burstline.run.watch.live.MOST", 100)
    live, event = start(store), expected[0]
    assert live.take(arrival(stream)) == []
    assert live.take(arrival(ids=[event.headline_post_id]))
    assert events.get(store.db, event.id).headline_post_id != event.headline_post_id


def test_posts_stay_for_as_long_as_asked(store, stream):
    live = start(store, keep=timedelta(3))
    live.take(arrival(stream))
    live.save()
    kept = pl.concat(posts.since(store.db, 0))
    young = stream.filter(pl.col("time") >= stream["time"].max() - timedelta(3))
    assert set(young["id"]) < set(kept["id"]) < set(stream["id"])


def test_posts_come_back_as_they_were_stored(store, stream):
    links = pl.Series("links", [None, [], ['https://example.org/"}', "b"]], SCHEMA["links"])
    batch = stream[:3].with_columns(links, text=pl.Series(["a\0b", "", "🌋"]))
    start(store).take(arrival(batch))
    assert next(posts.since(store.db, 0)).equals(batch)


def test_more_input_can_follow_the_end(store, stream, expected):
    for part in (stream[:50], stream[50:4000], stream[4000:]):
        live = start(store)
        live.take(arrival(part))
        live.finish()
    assert stored(store) == expected


def test_other_settings_are_refused_once_there_are_posts(store, stream):
    start(store, method="first-story")
    start(store, sensitivity=2).take(arrival(stream[:10]))
    with pytest.raises(BurstlineError, match="was begun with --sensitivity 2"):
        start(store)


def test_a_full_disk_keeps_what_was_committed(tmp_path, stream, expected):
    def fill():
        with Store.open(tmp_path / "live.db") as store:
            live = start(store)
            live.take(arrival(stream[:1000], "first"))
            store.db.execute("PRAGMA max_page_count = 1")
            live.take(arrival(stream[1000:], "second"))

    with pytest.raises(BurstlineError, match="the disk is full"):
        fill()
    with Store.open(tmp_path / "live.db") as store:
        assert cursor_of(store, FEED.name) == "first"
        live = start(store)
        live.take(arrival(stream[1000:]))
        live.finish()
        assert stored(store) == expected


@pytest.mark.parametrize("notice", [{"ids": ["local"]}, {"local_ids": ["local"]}, {"authors": ["xyzzy"]}])
@pytest.mark.parametrize("which", [min, max])  # an event that has closed, and one that is still open
def test_a_deleted_post_leaves_the_file_and_its_event(store, stream, expected, notice, which):
    target = which(expected, key=lambda event: event.start)
    is_it = pl.col("id") == target.first_post_id
    marked = stream.with_columns(
        text=pl.when(is_it).then(pl.col("text") + " #plugh").otherwise("text"),
        author=pl.when(is_it).then(pl.lit("xyzzy")).otherwise("author"),
        local_id=pl.when(is_it).then(pl.lit("local")),
    ).filter(pl.col("time") <= expected_end(expected))
    live = start(store)
    live.take(arrival(marked))
    live.save()
    (before,) = (event for event in stored(store) if "plugh" in event.first_post)

    live.take(arrival(**notice))
    assert "plugh" not in repr(stored(store))
    live = start(store)
    live.take(arrival(marked.filter(is_it)))
    live.save()
    (after,) = (event for event in stored(store) if event.id == before.id)
    assert (after.post_ids, after.authors, after.first_post) == (before.post_ids, before.authors, "")
    assert b"plugh" not in on_disk(store)
    assert b"xyzzy" not in on_disk(store)
    assert "plugh" not in repr(live.detector.finish())


def expected_end(found):
    return max(event.detected_at for event in found) + timedelta(hours=1)


def test_an_event_whose_posts_are_all_deleted_quotes_nothing(store, stream, expected):
    live = start(store)
    live.take(arrival(stream))
    live.save()
    target = min(expected, key=lambda event: event.start)
    live.take(arrival(ids=target.post_ids))
    event = events.get(store.db, target.id)
    assert (event.headline, event.segments, event.links, event.hashtags) == ("", [], [], [])
    assert event.posts == target.posts


def test_a_crash_after_deletions_changes_no_event(store, stream, expected):
    target = expected[0]
    early = stream.filter(pl.col("time") <= target.detected_at + timedelta(minutes=5))
    start(store).take(arrival(early, ids=target.post_ids[:5]))
    live = start(store)
    live.take(arrival(stream[len(early) :]))
    live.finish()
    assert [(e.id, e.post_ids) for e in stored(store)] == [(e.id, e.post_ids) for e in expected]


@pytest.mark.parametrize("which", [min, max])  # an event that has closed, and one that is still open
@pytest.mark.parametrize("crash", [False, True])
def test_an_edit_replaces_the_text_and_changes_no_count(store, stream, expected, which, crash):
    post_id = which(expected, key=lambda event: event.start).first_post_id
    marked = stream.with_columns(
        text=pl.when(pl.col("id") == post_id).then(pl.col("text") + " #plugh").otherwise("text")
    ).filter(pl.col("time") <= expected_end(expected))
    live = start(store)
    live.take(arrival(marked))
    live.save()
    (before,) = (event for event in stored(store) if "plugh" in event.first_post)

    for version, text in ((2, "Corrected"), (1, "Overtaken")):
        live.take(arrival(edits=[Edit(post_id, version, text, None, None)]))
    assert events.get(store.db, before.id).first_post == "Corrected"
    if crash:
        live = start(store)
    live.save()
    assert b"plugh" not in on_disk(store)
    live = start(store)
    live.finish()
    after = events.get(store.db, before.id)
    assert (after.first_post, after.posts, after.authors) == ("Corrected", before.posts, before.authors)

    live = start(store)
    live.take(arrival(ids=[post_id]))
    live.take(arrival(edits=[Edit(post_id, 3, "Corrected again", None, None)]))
    live.finish()
    assert b"Corrected" not in on_disk(store)


def test_a_notice_that_overtakes_its_post_still_erases_it_and_its_reposts(store, stream):
    first = stream["id"][0]
    batch = stream[:3].with_columns(repost_of=pl.Series([None, first, None]))
    start(store).take(arrival(ids=[first]))
    start(store).take(arrival(batch))
    assert [text for (text,) in store.db.execute("SELECT text FROM posts")] == ["", "", stream["text"][2]]
