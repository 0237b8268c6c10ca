"""A few posts take short cuts, which must end where the long way does."""

import random
import warnings
from datetime import UTC, datetime, timedelta, timezone

import polars as pl
import pytest

from burstline import BurstlineError, Detector, detect
from burstline.evaluation import simulate as sim
from burstline.kernels.hashing import hash_texts
from burstline.posts import FEW, SCHEMA, TIME
from burstline.run.online.updates import Updates, _read_in_full
from burstline.settings import ReadOptions
from burstline.sources.cleaning.identity import post_keys
from burstline.text.authors import author_keys
from tests.run.test_incremental import keep

USUAL = {"id": "a1", "time": "2024-03-01T10:00:00Z", "author": "ann", "text": "Ferry aground", "lang": "en"}
ODD = {
    "id": [None, "", 17, 1.5, "12.0", "1.28E+18", "at://x.y/1", "NA", True, 2**70],
    "time": [
        *(
            "2024-03-01 10:00:00.25+05:30",
            "2024-03-31 02:30:00",
            "2024-10-27T02:30:00",
            "2024-02-30 10:00:00",
        ),
        *(1709287200, 1709287200.25, "1709287200123", 1709287200123456, "1 March 2024 10:00", "", None),
        datetime(2024, 10, 27, 2, 30, fold=1),
        datetime(2024, 3, 1, tzinfo=timezone(timedelta(hours=-7))),
        datetime(1800, 3, 1, tzinfo=UTC),
    ],
    "author": [None, "", "null", 7, "cafÃ©", " bo ", float("nan")],
    "text": [None, "", "NA", "<p>Ferry</p>", "half \ud83d", 12, "渡轮 搁浅", "b'ferry'"],
    "lang": [None, "", "pt-BR"],
    "links": [None, ["https://example.org/a"], "https://example.org/a"],
    "title": [None, "Port Elwin"],
    "username": [None, "bo"],
}


def outcome(read, *given):
    with warnings.catch_warnings(action="ignore"):
        try:
            return read(*given).select(SCHEMA.names()).rows()
        except BurstlineError as error:
            return str(error)


@pytest.mark.parametrize("name", ODD)
def test_a_few_posts_are_read_as_many_would_be(name):
    options = ReadOptions(timezone="Europe/Paris")
    for kind in (list, pl.DataFrame):
        updates = Updates(options)
        updates.read(kind([{name: None} | USUAL]))
        for value in ODD[name] if kind is list else ODD[name][:3]:
            posts = kind([USUAL | {name: value}])
            assert outcome(updates.read, posts) == outcome(_read_in_full, posts, options, updates.seen), value


def test_keys_do_not_depend_on_how_many_posts_there_are():
    chance, size = random.Random(1), 3 * FEW
    ids = ["7", "é" * 9, "1234567891", "1234567000", "1234567891~0123456789abcdef-2", "a~0123456789abcdef\n"]
    posts = pl.DataFrame(
        {
            "id": chance.choices(ids, k=size),
            "time": pl.Series(range(0, size * 400_000, 400_000)).cast(TIME),
            "author": chance.choices([None, "", "añn"], k=size),
            "text": chance.choices(["", "ferry", "渡轮\0"], k=size),
        }
    )
    for keys in (post_keys, author_keys, lambda some: hash_texts(some["text"])):
        assert [key for some in posts.iter_slices(7) for key in keys(some)] == list(keys(posts))


@pytest.fixture(scope="module")
def posts():
    return sim.simulate(days=2, posts_per_day=600, events=3).drop("label")


def test_one_post_a_call_gives_each_event_at_once_and_seldom_again(posts):
    detector, returned, held = Detector(), [], {}
    for post in posts.to_dicts():
        before, events = detector.clock, detector.update([post])
        assert all(event.id in held or event.detected_at >= before for event in events)
        returned += events
        keep(held, events)
    wanted = keep({}, detect(posts))
    assert keep(held, detector.changes()) == wanted != {}
    assert len(returned) < sum(event.posts for event in wanted.values()) / 4


def test_the_next_call_unquotes_a_forgotten_post(posts):
    event = min(detect(posts), key=lambda event: event.detected_at)
    detector, cut = Detector(), posts["time"].search_sorted(event.detected_at) + 5
    quoted = keep({}, detector.update(posts[:cut]))[event.id].headline_post_id
    detector.forget([quoted])
    assert keep({}, detector.update(posts[cut : cut + 1]))[event.id].headline_post_id != quoted
