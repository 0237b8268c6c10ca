from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from burstline.describe.copies import count_authors, count_copies
from burstline.posts import MINUTE


def counted_by_hand(posts):
    originals = {}
    for post in posts:
        if not post["repost"]:
            originals.setdefault(post["wording"], post)
    signed = {post["author_key"] for post in originals.values() if not post["unsigned"]}
    sittings = Counter(post["time"] // (10 * MINUTE) for post in originals.values() if post["unsigned"])
    copies = len(posts) - len(originals)
    sources = len(signed) + sum(-(-size // 100) for size in sittings.values())
    return copies, copies > 0.75 * len(posts), len(signed) + sittings.total(), sources


@pytest.mark.parametrize("wordings", [3, 2000])
def test_groups_are_counted_as_if_each_were_alone(wordings):
    random, offsets = np.random.default_rng(wordings), np.array([0, 1, 6, 60, 1500])
    size = offsets[-1]
    unsigned = random.random(size) < 0.6
    posts = pl.DataFrame(
        {
            "time": random.integers(0, 30 * MINUTE, size),
            "wording": random.integers(0, wordings, size),
            "repost": random.random(size) < 0.2,
            "unsigned": unsigned,
            "author_key": np.where(unsigned, 100 + np.arange(size), random.integers(0, 40, size)),
        }
    )
    groups = [posts[int(first) : int(stop)] for first, stop in pairwise(offsets)]
    assert count_copies(posts, offsets) == [counted_by_hand(group.to_dicts()) for group in groups]
    assert count_authors(posts, offsets) == [group["author_key"].n_unique() for group in groups]
