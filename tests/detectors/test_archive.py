import numpy as np
import polars as pl

from burstline.detectors import archive
from burstline.detectors.archive import Archive, after_merges


def posts(ids):
    return pl.DataFrame({"id": ids}).with_columns(time=0, author=pl.lit("ana"), text=pl.lit(""), links=None)


def ids(kept, *stories):
    members = kept.members(np.array(stories))
    return [members.posts["id"].gather(members.of(i)).to_list() for i in range(len(stories))]


def test_merges_are_followed_to_the_end():
    assert after_merges(np.arange(5), np.array([[3, 2], [2, 0]])).tolist() == [0, 1, 0, 0, 4]


def test_merged_stories_hold_their_posts_in_order():
    kept = Archive()
    kept.add(posts(["a", "b", "c"]), np.array([0, 1, 2]))
    kept.add(posts(["d"]), np.array([0]))
    kept.merge(np.array([[2, 0, 3]]))
    assert ids(kept, 1, 0, 2) == [["b"], ["a", "c", "d"], []]


def test_unwanted_stories_are_forgotten_as_the_archive_grows(monkeypatch):
    monkeypatch.setattr(archive, "_SMALLEST_SWEEP", 10)
    kept = Archive()
    for story in range(200):
        kept.add(posts([str(story)]), np.array([story]))
        kept.sweep(lambda: np.array([7]))
    assert ids(kept, 7, 8) == [["7"], []]
    assert len(kept.save()["archive_posts"]) <= 10
