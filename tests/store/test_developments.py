from dataclasses import replace

import msgspec
import pytest

from burstline.events import EVENT
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream
from burstline.sources.platforms.found import Deletions, Edit
from burstline.store import Store, deletions, events, posts
from tests.output.samples import NOON, POSTS, development, event

FERRY = event(detected_at=NOON, peak=NOON, developments=[development()])


@pytest.fixture
def db(tmp_path):
    with Store.open(tmp_path / "live.db") as store:
        batch = next(open_stream(POSTS, ReadOptions()).batches(10)).select(SCHEMA.names())
        posts.add(store.db, batch, 0, (None, None))
        events.write(store.db, FERRY)
        yield store.db


def test_revised_developments_come_back_whole_even_if_detected_at_one_time(db):
    for ids in ([["2", "3"], ["1"]], [["3"], ["1", "2"], ["2"]], [["1"]], []):
        revised = replace(FERRY, developments=[development(post_ids=some) for some in ids])
        events.write(db, revised)
        assert list(events.whole(db, EVENT)) == [revised]
        assert not any(part.post_ids for part in events.get(db, "ferry").developments)


def test_only_the_difference_is_written(db):
    before = db.total_changes
    events.write(db, FERRY)
    assert db.total_changes == before
    events.write(db, replace(FERRY, developments=[development(post_ids=["1", "2", "3"])]))
    assert db.total_changes == before + 1
    events.remove(db, "ferry")
    assert not db.execute("SELECT 1 FROM development_posts").fetchall()


@pytest.mark.parametrize(
    ("notice", "headline"),
    [
        (Deletions(ids=["2"]), "=1+1 ferry"),
        (Deletions(authors=["bo", "cy"]), ""),
        (Deletions(ids=["3"]), "The ferry is aground"),
        (Deletions(edits=[Edit(id="2", edited=1, text="Afloat", links=None, local_id=None)]), "Afloat"),
    ],
)
def test_a_headline_follows_deletions_and_edits(db, notice, headline):
    deletions.honour(db, notice, 4)
    [stored] = events.whole(db, EVENT)
    assert (stored.headline, stored.developments) == (FERRY.headline, [development(headline=headline)])


def test_a_development_is_news_once_even_through_a_merge(db):
    later = development(15)
    assert [news.development for news in events.news_of(db, replace(FERRY, id="ship"))] == [
        None,
        development(),
    ]
    merged = replace(FERRY, id="ship", absorbed=["ferry"], developments=[development(), later])
    assert [news.development for news in events.news_of(db, merged)] == [None, later]
    events.write(db, merged)
    assert events.news_of(db, merged) == []


def test_an_event_stored_without_the_fields_has_none(db):
    body = msgspec.to_builtins(events.get(db, "ferry"))
    del body["developments"], body["peak"]
    db.execute("UPDATE events SET body = ?", [msgspec.json.encode(body)])
    assert list(events.whole(db, EVENT)) == [replace(FERRY, developments=[], peak=None)]
