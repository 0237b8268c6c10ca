import io
import json
import zipfile
from datetime import timedelta

import polars as pl
import pytest

from burstline import BurstlineError, Detector, detect, read_posts
from burstline.evaluation import simulate as sim
from burstline.run.online import snapshot

OPTIONS = {"fused": {"sensitivity": 1.5}, "first-story": {"min_size": 10, "deferral": timedelta(minutes=3)}}


@pytest.fixture(scope="module")
def posts():
    """Without ids, with many posts to an instant, and with identical rows."""
    posts = sim.simulate(days=2, posts_per_day=800, events=3).drop("id", "label")
    posts = pl.concat([posts, posts[::7]]).sort("time")
    return posts.with_columns(pl.col("time").dt.truncate("5m"))


def keep(held, events):
    for event in events:
        held[event.id] = event
        for gone in event.absorbed:
            held.pop(gone, None)
    return held


def fed(detector, batches, held=None):
    held = held or {}
    for batch in batches:
        keep(held, detector.update(batch))
    return keep(held, detector.finish())


@pytest.mark.parametrize("method", OPTIONS)
@pytest.mark.parametrize("size", [13, 10_000])
def test_any_batch_size_gives_the_events_of_detect(posts, method, size):
    wanted = keep({}, detect(posts, method=method, **OPTIONS[method]))
    batches = [batch.to_dicts() if i % 2 else batch for i, batch in enumerate(posts.iter_slices(size))]
    assert fed(Detector(method, **OPTIONS[method]), [[], *batches, pl.DataFrame()]) == wanted != {}


def test_a_pandas_frame_is_read(posts):
    pandas = pytest.importorskip("pandas")
    assert fed(Detector(), [pandas.DataFrame(), pandas.DataFrame(posts.to_dicts())]) == keep(
        {}, detect(posts)
    )


@pytest.mark.parametrize("method", OPTIONS)
def test_a_loaded_detector_goes_on_as_the_saved_one(posts, method, tmp_path):
    options = {"method": method, "timezone": "Asia/Tokyo", **OPTIONS[method]}
    detector, half = Detector(**options), len(posts) * 2 // 3
    held = keep({}, detector.update(posts[:half]))
    detector.save(tmp_path / "state")
    assert (tmp_path / "state").stat().st_size < 10e6
    assert fed(Detector.load(tmp_path / "state"), [posts[half:]], held) == keep({}, detect(posts, **options))


def test_a_file_that_cannot_be_loaded_says_why(tmp_path):
    path = tmp_path / "state"
    with pytest.raises(BurstlineError, match="Cannot read"):
        Detector.load(path)
    Detector().save(path)
    good = path.read_bytes()
    for damaged in (b"", good[:-100], good[:100] + bytes([good[100] ^ 1]) + good[101:]):
        path.write_bytes(damaged)
        with pytest.raises(BurstlineError, match="is damaged"):
            Detector.load(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("burstline-detector.json", json.dumps({"version": snapshot.VERSION + 1}))
    with pytest.raises(BurstlineError, match="newer"):
        Detector.load(path)


def test_identical_late_posts_arrive_now_and_get_their_own_ids():
    post = {"time": "2024-05-01 12:00", "text": "Ferry aground off Port Elwin"}
    later = [{**post, "time": f"2024-05-01 12:0{minute}"} for minute in (5, 6, 6)]
    (event,) = fed(Detector("first-story", min_size=3), [[post], [post], later, [post], [post]]).values()
    assert len(set(event.post_ids)) == 7
    assert (event.volume[0], event.end.minute) == (2, 6)


def test_ongoing_topics_are_returned_only_on_request():
    posts = sim.event(sim.at(), 200).head(40).with_columns(time=sim.at())
    assert fed(Detector(), [posts]) == {}
    assert fed(Detector(ongoing=True), [posts]) == keep({}, detect(posts).ongoing) != {}


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Detector("tweet"), "no method 'tweet'"),
        (lambda: Detector(pageviews="views"), "no option 'pageviews'"),
        (lambda: Detector().update({"time": "2024-05-01", "text": "a"}), "list of dicts"),
        (lambda: Detector().update([{"text": "a"}]), "no time column"),
        (lambda: Detector().update([{"time": "soon", "text": "a"}]), "soon"),
    ],
)
def test_bad_input_names_its_cause(act, cause):
    with pytest.raises(BurstlineError, match=cause):
        act()


def test_a_skipped_row_is_reported_and_a_finished_detector_takes_no_more():
    detector = Detector()
    with pytest.warns(UserWarning, match="1 row with no text"):
        detector.update([{"time": "2024-05-01", "text": text} for text in ("a", "b", None)])
    assert detector.finish() == detector.finish() == []
    with pytest.raises(BurstlineError, match="finished"):
        detector.update([])


def test_a_post_beyond_the_bound_is_counted_and_reported():
    detector = Detector()
    detector.update([{"time": f"2024-05-01 12:00:0{second}", "text": "a"} for second in range(3)])
    with pytest.warns(UserWarning, match="1 post over 15 minutes late"):
        detector.update([{"time": "2024-05-01 11:00", "text": "b"}])
    assert (detector.late, detector.clock.isoformat()) == (1, "2024-05-01T12:00:02+00:00")


def test_a_waiting_post_is_held_and_can_be_forgotten():
    detector, saved = Detector("first-story", min_size=1), io.BytesIO()
    rows = [{"id": name, "time": "2024-05-01", "author": name, "text": f"{name} ferry"} for name in "abc"]
    detector.add(read_posts(pl.DataFrame(rows)))
    detector.forget(["a"], ["b"])
    detector.save(saved)
    with snapshot.reading(saved) as (_, state):
        assert state["waiting"].select("author", "text").rows() == [(None, ""), (None, ""), ("c", "c ferry")]
    assert Detector.load(saved).held_ids().to_list() == ["a", "b", "c"]


@pytest.mark.parametrize("method", ["twevent", "edcow"])
def test_a_windowed_method_gives_the_same_in_any_batch_size(posts, method):
    small, whole = (fed(Detector(method, window="6h"), posts.iter_slices(size)) for size in (97, 10_000))
    assert small == whole != {}


@pytest.fixture(scope="module")
def named():
    return sim.simulate(days=3, posts_per_day=1000, events=3).drop("label")


def test_overlapping_polls_give_the_events_of_detect(named):
    detector, saved = Detector(), io.BytesIO()
    polls = [named[max(first - 300, 0) : first + 200].reverse() for first in range(0, len(named), 200)]
    held = keep({}, [event for poll in polls[:8] for event in detector.update(poll)])
    detector.save(saved)
    detector = Detector.load(saved)
    assert fed(detector, polls[8:], held) == keep({}, detect(named)) != {}
    assert (detector.late, detector.repeats) == (0, sum(map(len, polls)) - len(named))


def test_different_posts_with_one_id_both_count():
    post = {"id": "1", "time": "2024-05-01 12:00", "text": "Ferry aground off Port Elwin"}
    others = [
        {**post, "author": "b"},
        {**post, "time": "2024-05-01 12:01"},
        {**post, "text": post["text"] + "!"},
    ]
    (event,) = fed(Detector("first-story", min_size=3), [[one] for one in (post, *others, post)]).values()
    assert event.posts == 4


@pytest.mark.parametrize("ahead", [timedelta(hours=2), timedelta(365)])
def test_scattered_wrong_times_lose_no_post_in_any_batch_size(named, ahead):
    wrong = pl.int_range(len(named)) % 20 == 7
    posts = named.with_columns(time=pl.when(wrong).then(pl.col("time") + ahead).otherwise("time"))
    detectors = [Detector() for _ in range(2)]
    for detector, size in zip(detectors, (100, 10_000), strict=True):
        assert len(fed(detector, posts.iter_slices(size))) == len(detect(named).events)
        assert (detector.late, detector.corrections) == (0, 0)


@pytest.mark.parametrize("method", ["fused", "first-story", "twevent", "edcow"])
def test_after_a_long_run_of_wrong_times_it_goes_on_as_if_they_had_not_come(named, method):
    options = {"method": method, **({"window": "6h"} if method in ("twevent", "edcow") else {})}
    stray = named[:300].with_columns(
        pl.col("id") + "x", pl.col("time") + timedelta(365), author=pl.lit("stray")
    )
    detector, saved = Detector(**options), io.BytesIO()
    held = keep({}, detector.update(pl.concat([named[:1500], stray])))
    detector.save(saved)
    with pytest.warns(UserWarning, match="set back"):
        held = fed(Detector.load(saved), [named[1500:]], held)
    wanted = fed(Detector(**options), [named])
    assert {name: event for name, event in held.items() if event.start.year == 2024} == wanted != {}


def test_a_post_is_forgotten_wherever_a_wrong_clock_has_left_it(named):
    secret = named.with_columns(text=pl.col("text") + " plugh", author=pl.lit("xyzzy"))
    detector, saved = Detector("first-story"), io.BytesIO()
    ahead = named[:300].with_columns(pl.col("id") + "x", pl.col("time") + timedelta(365))
    detector.add(read_posts(secret[:500]).vstack(read_posts(ahead)).vstack(read_posts(secret[500:510])))
    assert set(secret[490:510]["id"]) <= set(detector.held_ids())
    detector.forget(authors=["xyzzy"])
    detector.save(saved)
    with snapshot.reading(saved) as (_, state):
        frames = [part.write_json() for part in state.values() if isinstance(part, pl.DataFrame)]
    assert "plugh" not in "".join(frames)
