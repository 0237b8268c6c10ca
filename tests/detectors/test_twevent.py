import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from burstline.detectors.twevent.bursts import Usage, bursty_probability, event_segments, expected_rate
from burstline.detectors.twevent.clusters import Cluster, event_newsworthiness, mutual_neighbours, realistic
from burstline.detectors.twevent.similarity import similarities
from burstline.kernels.arrays import offsets_of
from burstline.kernels.tally import Rows, count_holders, tally
from burstline.text.authors import author_keys
from tests.naive import kernels, twevent


def rows(lists):
    return Rows(
        offsets_of(np.array([len(row) for row in lists])),
        np.array([i for row in lists for i in row], np.int32),
    )


def random_lists(rng, size, count=150):
    return [rng.choices(range(size), k=rng.randrange(6)) for _ in range(count)]


@pytest.mark.parametrize("rate", [0.0005, 0.0205, 0.5])
def test_bursty_probability_matches_the_paper(rate):
    expected = [twevent.bursty_probability(f, 1000, rate) for f in range(600)]
    assert bursty_probability(np.arange(600), 1000, np.full(600, rate)) == pytest.approx(expected)


def test_the_expected_rate_moves_from_the_language_to_the_stream():
    rates = [expected_rate(np.array([n / 10]), n, np.array([0.02]), 100)[0] for n in (0, 100, 10_000)]
    assert rates == pytest.approx([0.02, 0.06, 0.1])


def test_event_segments_are_the_top_root_n_by_burst_and_users():
    # Segment 0 is everywhere, as usual. Segment 1 is one user's. Segments 2 to 7 have that many users.
    posts = [[0, *([1] if i >= 8 else []), *(s for s in [7, *range(2, 8)] if i < s)] for i in range(16)][::-1]
    frame = pl.DataFrame({"id": list("abcdefghijklmnop"), "author": ["loud"] * 8 + [None] * 8})
    usage = Usage(np.array([10_000] + [20] * 7), 10_000, np.full(8, 1e-6), 10)
    found = event_segments(tally([rows(posts)]), author_keys(frame), usage)
    assert found.ids.tolist() == [7, 6, 5, 4]
    assert found.examples.tolist() == [9, 10, 11, 12]
    held = rows([list(dict.fromkeys(7 - s for s in post if s >= 4)) for post in posts])
    assert [column.tolist() for column in found.held] == [column.tolist() for column in held]


# With 150 segments there are several tiles of columns, and both rare and common words.
@pytest.mark.parametrize(("count", "vocabulary"), [(4, 120), (30, 20), (150, 120)])
def test_similarity_matches_the_paper(count, vocabulary):
    rng = random.Random(count)
    segments = [sorted({i % count, *others}) for i, others in enumerate(random_lists(rng, count))] + [[]] * 5
    words = [
        some * 2 + more
        for some, more in zip(*(random_lists(rng, vocabulary, 155) for _ in "ab"), strict=True)
    ]
    at = sorted(rng.choices([0, 1, 3], k=155))
    found = similarities(rows(segments), count, tally([rows(words)]), np.searchsorted(at, range(5)))
    posts = list(zip(at, segments, words, strict=True))
    pairs = list(combinations(range(count), 2))
    for a, b in rng.sample(pairs, min(len(pairs), 400)):
        assert found[a, b] == found[b, a] == pytest.approx(twevent.similarity(a, b, posts), abs=1e-6)


@pytest.mark.parametrize("k", [1, 2, 3, 50])
@pytest.mark.parametrize("density", [0.05, 1])
def test_clusters_match_the_paper(k, density):
    rng = np.random.default_rng(k)
    half = np.triu(rng.random((30, 30)) * (rng.random((30, 30)) < density), 1)
    found = {tuple(c.segments.tolist()): c.cohesion for c in mutual_neighbours(half + half.T, k)}
    assert found == pytest.approx(twevent.clusters((half + half.T).tolist(), k))


def test_event_newsworthiness_is_mean_newsworthiness_times_density():
    assert event_newsworthiness(Cluster(np.array([0, 2, 3]), 0.6), np.array([1, 9, 0.5, 0])) == pytest.approx(
        0.1
    )


def test_tau_is_a_strict_bound_on_the_ratio_to_the_best():
    assert realistic(np.array([2, 8, 2.1, 0]), 4).tolist() == [1, 2]
    assert realistic(np.zeros(2), 4).tolist() == []


def test_tallies_match_their_twins():
    rng = random.Random(0)
    lists, groups = random_lists(rng, 20), rng.choices(range(30), k=150)
    assert count_holders(rows(lists), 20, np.array(groups)).tolist() == kernels.holders(lists, groups, 20)
    ids = rows(lists).ids
    numbered, distinct, firsts, holders = tally([rows(lists[:40]), rows([]), rows(lists[40:])])
    assert numbered.offsets.tolist() == rows(lists).offsets.tolist()
    assert distinct.tolist() == ids[firsts].tolist()
    assert (numbered.ids.tolist(), firsts.tolist()) == kernels.number(ids.tolist())
    assert holders.tolist() == [kernels.holders(lists, range(150), 20)[i] for i in ids[firsts]]


def test_rows_are_cut_and_filtered_like_lists():
    lists = random_lists(random.Random(1), 20)
    whole = rows(lists)
    cases = [
        (whole.part(30, 70), lists[30:70]),
        (whole.part(0, 150), lists),
        (whole.where(whole.ids > 11), [[i for i in row if i > 11] for row in lists]),
    ]
    for found, expected in cases:
        assert [column.tolist() for column in found] == [column.tolist() for column in rows(expected)]
