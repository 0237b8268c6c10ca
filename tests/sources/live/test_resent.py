"""Jetstream sends old posts as if they were new, and times that are no place to resume from."""

import time

import pytest

from burstline import read_posts
from burstline.posts import DAY, HOUR, MINUTE, SECOND
from burstline.settings import ReadOptions
from burstline.sources.live.pump import FrameReader
from tests.servers.jetstream import JetstreamServer, commit, frame, imported, resync, tid
from tests.sources.live.gather import gather, numbers

NOW = time.time_ns() // 1000 - HOUR
YEAR = 365 * DAY


def new(text, seen=NOW, written=None, made=None):
    return commit(seen, text, tid(made or seen), text, written=written)


def saved(tmp_path, events):
    (path := tmp_path / "saved.jsonl").write_text("\n".join(frame(event, 2, 1) for event in events))
    return path


RESENT = resync(NOW, "a", [(NOW - YEAR, "old"), (NOW - 9 * HOUR, "old"), (NOW - 3 * HOUR, "old")])
OLD = {
    "resync": RESENT,
    "resync without its notice": RESENT[1:3],
    "resync with imported times": [
        RESENT[0],
        imported(RESENT[1], NOW - YEAR),
        imported(RESENT[3], NOW - 3 * HOUR),
    ],
    "archive of another platform": [new("old", written=NOW - 9 * YEAR)],
}


@pytest.mark.parametrize("case", OLD)
def test_old_posts_are_left_out_and_counted_live_and_in_a_file(case, tmp_path):
    events = [*OLD[case], new("last", NOW + SECOND)]
    with JetstreamServer(events) as server:
        got = gather("bluesky", "last", url=server.url())
    replayed = gather(saved(tmp_path, events))
    assert got.texts == replayed.texts == ["last"]
    count = sum(event["kind"] == "commit" for event in OLD[case])
    assert all(
        f"skipped {count} row" in notes and "an old post" in notes for notes in (got.notes, replayed.notes)
    )
    assert read_posts(saved(tmp_path, events), strict=True)["text"].to_list() == ["last"]


def test_a_resync_is_known_across_arrivals():
    reader = FrameReader("Bluesky", ReadOptions())
    assert [len(reader.read([frame(event, 2, 1).encode()])[0]) for event in RESENT] == [0] * 4


def test_new_posts_with_odd_times_are_kept(tmp_path):
    held_up = new("held up by the relay", NOW - 5 * HOUR) | {"time_us": NOW}
    events = [
        new("local time as UTC", written=NOW - 8 * HOUR),
        new("clock never set", written=SECOND, made=SECOND),
        new("from the future", written=NOW + YEAR),
        held_up,
        *resync(NOW, "a", [(NOW - MINUTE, "missed until the resync")]),
        commit(NOW + SECOND, "a", "key", "after the resync", written=NOW - 8 * HOUR),
    ]
    assert len(read_posts(saved(tmp_path, events))) == 6


def test_a_recent_post_that_is_sent_again_counts_once(tmp_path):
    first = NOW - 5 * MINUTE
    path = saved(tmp_path, [new("a", first), *resync(NOW, "a", [(first, "a")])])
    assert read_posts(path)["time"].dt.epoch("us").to_list() == [first]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("shift", [-3 * YEAR, -20 * MINUTE, 2 * HOUR, 3 * YEAR])
def test_an_imported_time_does_not_move_the_cursor(version, shift):
    events = [new(str(number), NOW + number * SECOND) for number in range(20)]
    events.insert(10, imported(commit(NOW + 9 * SECOND, "a", "key", operation="delete"), NOW + shift))
    with JetstreamServer(events, [("drop", 11)]) as server:
        got = gather("bluesky", "19", url=server.url(version))
    assert server.queries[1]["cursor"] == [str(NOW + 7 * SECOND)]
    assert got.texts == numbers(20)
    assert "Gap" not in got.notes


def test_an_imported_time_hides_no_gap():
    with JetstreamServer([imported(new("old"), NOW - YEAR), new("last")]) as server:
        assert "Gap in the data" in gather("bluesky", "last", str(NOW - 50 * HOUR), url=server.url()).notes
