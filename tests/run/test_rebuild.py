"""The default detector of 0.1.0 is rebuilt. tests/store/test_released.py has the plain cases."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest

from burstline import Detector, read_posts
from burstline.alerts import AlertOptions
from burstline.detectors.fused.released import Released
from burstline.evaluation.scripts import SCRIPTS
from burstline.evaluation.simulate import event
from burstline.run.online import snapshot
from burstline.run.watch.live import Live
from burstline.settings import Settings
from burstline.sources.live import Arrival
from burstline.sources.platforms import Deletions
from burstline.store import Store
from tests.run.test_incremental import fed
from tests.store.test_released import (
    CUT,
    IS_LATER,
    KILLED,
    POSTS,
    STORED,
    assert_goes_on,
    assert_whole,
    found_in,
    path,  # noqa: F401 (a fixture)
    unpacked,
)

LATER = read_posts(POSTS.drop("label")).filter(IS_LATER)
*_, QUIET, OPEN = sorted(STORED["events"])  # the first is over, but was still open in the store's snapshot

UNCOUNTED = POSTS.filter(pl.col("id") > STORED["events"][OPEN][-1])["time"][0]  # the first that it lacks


def start(store):
    feed = SimpleNamespace(name="fixture", is_replay=True)
    return Live(store, feed, Settings(), AlertOptions(), timedelta(days=1))


def go_on(place, *changes):
    with closing(sqlite3.connect(place)) as db, db:
        for change in changes:
            db.execute(change)
    with Store.open(place) as store:
        live = start(store)
        news = [*live.take(Arrival(LATER, Deletions(), None, [])), *live.finish()]
        assert all(item.subject.detected_at >= UNCOUNTED for item in news)
        return found_in(store)


def loaded():
    return Detector.load(io.BytesIO(unpacked("fused.detector")))


def test_the_replay_tells_nothing():
    detector = loaded()
    assert not detector.warming_up
    assert [found.id for found in detector.finish()] == [OPEN]  # which gains the posts that were waiting


def test_a_rebuilt_detector_can_be_saved_and_its_open_event_keeps_its_time():
    loaded().save(saved := io.BytesIO())
    after = fed(Detector.load(saved), LATER.iter_slices(50))
    assert after == fed(loaded(), [LATER])
    assert after[OPEN].detected_at < CUT
    assert all(part.detected_at >= CUT for found in after.values() for part in found.developments)


def test_an_event_right_after_the_upgrade_is_found_at_once():
    posts = event(CUT + timedelta(minutes=1), 70, hours=4, script=SCRIPTS[5]).drop("label")
    posts = posts.with_columns(id=pl.format("new-{}", pl.int_range(pl.len())))
    stream = pl.concat([LATER, read_posts(posts)]).sort("time")
    (found,) = (found for found in fed(loaded(), [stream]).values() if found.first_post_id == "new-0")
    assert found.detected_at <= posts["time"][9]


def test_the_posts_that_were_let_go_have_stand_ins():
    with snapshot.reading(io.BytesIO(unpacked("fused.detector"))) as (_, state):
        posts = Released(state).posts()
    early = POSTS.remove(IS_LATER)
    assert posts["id"].null_count() > len(early) / 2
    for word in ("coffee", "earthquake"):
        ours, real = (
            some.filter(pl.col("text").str.contains(f"(?i){word}"))["time"] for some in (posts, early)
        )
        assert len(ours) == pytest.approx(len(real), rel=0.3)
        assert abs(ours.median() - real.median()) < timedelta(hours=6)


def test_what_0_1_0_missed_is_not_news_now(path):  # noqa: F811
    found = go_on(path, f"DELETE FROM events WHERE id = '{QUIET}'")
    assert_goes_on({name: ids for name, ids in STORED["events"].items() if name != QUIET}, found)


def test_what_it_might_still_have_reported_is(path):  # noqa: F811
    found = go_on(path, f"DELETE FROM events WHERE id = '{OPEN}'")
    assert sum(set(STORED["events"][OPEN]) < set(ids) for ids in found.values()) == 1


@pytest.mark.parametrize(
    "changes",
    [
        ["DELETE FROM snapshot", "DELETE FROM state WHERE name = 'saved'"],
        [f"""INSERT OR REPLACE INTO state VALUES ('provisional', CAST('["{QUIET}"]' AS BLOB))"""],
    ],
    ids=["without a snapshot", "after the end of its input"],
)
def test_a_store_keeps_its_events(path, changes):  # noqa: F811
    found = go_on(path, *changes)
    assert all(set(ids) <= set(found[name]) for name, ids in STORED["events"].items())
    assert len(found[OPEN]) > len(STORED["events"][OPEN])
    later = set(LATER["id"])
    assert all(
        len(later.intersection(found[name])) > len(found[name]) / 2
        for name in found.keys() - STORED["events"].keys()
    )


def test_the_rebuilding_survives_a_kill(path):  # noqa: F811
    script = KILLED.replace(
        "Store.open(sys.argv[1])", f"from {__name__} import start; start(Store.open(sys.argv[1]))"
    )
    command = [
        sys.executable,
        "-c",
        script,
        str(path),
        "DELETE FROM forgotten",
        "0",
    ]  # the snapshot is written
    assert subprocess.run(command, check=False).returncode == 9
    for is_upgrading in (True, False):
        with Store.open(path) as store:
            assert store.get("may be stuck") == is_upgrading
            start(store).refresh()
            assert_whole(store)
    assert_goes_on(STORED["events"], go_on(path))
