import polars as pl
import pytest

from burstline.evaluation.simulate import at, chatter, event
from tests.detectors.fused.streams import QUAKE, Outcome


@pytest.fixture(scope="module")
def outcome():
    endings = pl.Series([" #nzquake https://news.example/quake", " #nzquake", " #tsunami", "", ""] * 20)
    quake = event(at(1, 12), 100, script=QUAKE).with_columns(pl.col("text") + endings)
    return Outcome(chatter(2), quake)


def test_the_words_come_from_its_posts(outcome):
    [found] = outcome.events
    rows = outcome.rows(found)
    assert found.headline in rows.filter(id=found.headline_post_id)["text"].item()
    assert (found.first_post_id, found.first_post) == rows.select("id", "text").row(0)
    assert len(set(found.segments)) == 5
    assert "new zealand" in " ".join(found.segments).lower()
    assert (found.hashtags, found.links) == (["#nzquake", "#tsunami"], ["https://news.example/quake"])


def test_the_counts_come_from_its_posts(outcome):
    [found] = outcome.events
    rows = outcome.rows(found)
    assert found.post_ids == rows["id"].to_list()
    assert (found.start, found.end) == (rows["time"].min(), rows["time"].max())
    assert rows["time"][4] <= found.detected_at <= rows["time"][20]
    assert found.posts == sum(found.volume) == len(rows)
    assert found.authors == rows["author"].n_unique()
    assert 0 < found.expected < found.posts / 10
    assert rows["text"].str.starts_with("RT @").sum() <= found.copies < found.posts / 2
    assert found.posts / 2 < found.independent_authors <= found.posts - found.copies
