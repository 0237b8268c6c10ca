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


@pytest.mark.parametrize("source", ["2", None])  # 0.1.0 stored none
@pytest.mark.parametrize(
    ("notice", "headline", "post"),
    [
        (Deletions(ids=["2"]), "1+1 ferry", "3"),
        (Deletions(authors=["bo", "cy"]), "", None),
        (
            Deletions(edits=[Edit(id="2", edited=1, text="Off at 5", links=None, local_id=None)]),
            "Off at 5",
            "2",
        ),
    ],
)
def test_a_headline_follows_deletions_and_edits(db, source, notice, headline, post):
    events.write(
        db, replace(FERRY, headline_post_id="1", developments=[development(headline_post_id=source)])
    )
    deletions.honour(db, notice, 4)
    [stored] = events.whole(db, EVENT)
    assert stored.headline == FERRY.headline
    assert stored.developments == [development(headline=headline, headline_post_id=post)]


def test_a_headline_goes_with_its_own_post_however_it_was_cleaned(db):
    events.write(db, replace(FERRY, headline="Reworded past recognition", headline_post_id="1"))
    deletions.honour(db, Deletions(ids=["3"]), 4)
    assert events.get(db, "ferry").headline == "Reworded past recognition"
    deletions.honour(db, Deletions(ids=["1"]), 4)
    stored = events.get(db, "ferry")
    assert (stored.headline, stored.headline_post_id) == ("The ferry is aground", "2")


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
