"""`watch` loses no post and no alert to wrong times, grown files or reused ids."""

import sys
from datetime import timedelta

import polars as pl
import pytest

from burstline import detect
from burstline.evaluation.simulate import simulate
from burstline.events import EVENT
from burstline.store import Store, events
from burstline.web import health
from tests.alerts.test_alerts import hook  # noqa: F401 (a fixture)
from tests.cli.test_watch import run

POSTS = simulate(seed=1, days=4, posts_per_day=1000).drop("label")


def ahead(posts, first, stop):
    wrong = pl.int_range(pl.len()).is_between(first, stop, "left")
    return posts.with_columns(time=pl.when(wrong).then(pl.col("time") + timedelta(365)).otherwise("time"))


@pytest.fixture
def watch(tmp_path, monkeypatch, capsys):
    """Runs it on these posts, piped or as a file, and returns its log, heartbeat and events."""

    def watch(posts, *options, piped=True):
        posts.write_ndjson(path := tmp_path / "posts.jsonl")
        with path.open() as file:
            monkeypatch.setattr(sys, "stdin", file)
            assert run("watch", "-" if piped else path, "--db", tmp_path / "live.db", *options) == 0
        with Store.read(tmp_path / "live.db") as store:
            return capsys.readouterr().err, health.heartbeat(store), list(events.whole(store.db, EVENT))

    return watch


@pytest.mark.parametrize("wrong", [3, 250])
def test_posts_from_next_year_cost_no_event(watch, wrong):
    strays = POSTS[:wrong].with_columns(
        pl.col("id") + "x", pl.col("time") + timedelta(365), author=pl.lit("a")
    )
    watch(pl.concat([POSTS[:600], strays, POSTS[600:610]]))
    log, beat, found = watch(POSTS[610:])
    assert (beat.posts, beat.late, health.is_healthy(beat)) == (len(POSTS) + wrong, 0, True)
    assert len(found) == len(detect(POSTS).events) > 0
    assert ("set back" in log) == (wrong > 3)


def test_a_run_that_drops_many_posts_names_some_and_is_not_healthy(watch):
    log, beat, _ = watch(POSTS.reverse())
    assert (beat.late > len(POSTS) / 2, health.is_healthy(beat)) == (True, False)
    assert f"{POSTS['id'][0]} (2024-03-04" in log


def test_a_replay_takes_or_names_every_row_that_a_file_has_gained(watch):
    posts = ahead(POSTS, 100, 101)
    watch(posts[:2000], "--keep", "1h", piped=False)
    old = POSTS[:1].with_columns(id=pl.lit("overlooked"))
    log, beat, found = watch(pl.concat([posts, old]), "--keep", "1h", piped=False)
    assert (beat.posts, beat.late, beat.repeats) == (len(POSTS) + 1, 1, 0)
    assert "overlooked (2024-03-04" in log
    assert len(found) == len(detect(posts).events) > 0
    log, beat, _ = watch(pl.concat([posts, old]), "--keep", "1h", piped=False)
    assert (beat.posts, beat.repeats, "overlooked" in log) == (len(POSTS) + 1, 0, False)


@pytest.mark.parametrize("piped", [True, False])
def test_different_posts_that_share_an_id_are_kept_and_repeats_are_not(watch, piped):
    posts = POSTS.with_columns(id=(pl.int_range(pl.len()) % 1500).cast(pl.String))
    watch(posts[:1500], piped=piped)
    for _ in range(2):
        _, beat, found = watch(posts[1400:] if piped else posts, piped=piped)
        assert (beat.posts, beat.late) == (len(POSTS), 0)
    assert sorted(event.posts for event in found) == sorted(event.posts for event in detect(posts).events)


def test_a_piped_backlog_is_sent_as_one_digest(watch, hook):  # noqa: F811
    _, _, found = watch(POSTS, "--alert", hook.options().urls[0])
    (digest,) = hook.got
    assert {event["id"] for event in digest["events"]} >= {event.id for event in found} != set()
