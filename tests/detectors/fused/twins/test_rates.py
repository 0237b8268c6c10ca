import random
from itertools import accumulate

import numpy as np
import pytest

from burstline.detectors.fused.memory import rates
from tests.detectors.fused.twins.memories import VOCABULARY, compiled, count
from tests.naive import fused as naive


def uneven_hours(rng, posts):
    """With shared timestamps and long silences."""
    gaps = rng.choices([0, 0.002, 0.1, 30], [30, 50, 20, 1], k=posts - 1)
    return list(accumulate((gap * rng.random() for gap in gaps), initial=0.0))


@pytest.mark.parametrize("size", [1, 50, 3000])  # in the longest, the counts are scaled back
def test_counts_fade_with_each_later_post(size):
    rng, counts = random.Random(size), rates.Rates.new()
    hours, posts = uneven_hours(rng, size), [rng.sample(VOCABULARY[:30], 2) for _ in range(size)]
    count(counts, hours, posts)
    plain = naive.Rates(hours, posts)
    for term in VOCABULARY[:31]:
        assert rates.uses(counts, term) == pytest.approx(plain.uses(term), rel=1e-4)
    assert counts.clock[0]["long_posts"] == pytest.approx(sum(plain.long))
    assert counts.clock[0]["recent_posts"] == pytest.approx(sum(plain.recent))
    assert rates.recent_hours(counts) == pytest.approx(plain.recent_hours)
    assert rates.posts_a_day(counts) == pytest.approx(naive.posts_a_day(hours))


def test_terms_that_share_cells_are_counted_too_often_and_never_too_seldom():
    rng, counts = random.Random(0), rates.Rates.new()
    crowded = [np.uint32(rng.randrange(1, 256) << 24 | rng.randrange(64)) for _ in range(40)]
    hours, posts = uneven_hours(rng, 300), [rng.sample(crowded, 2) for _ in range(300)]
    count(counts, hours, posts)
    plain = naive.Rates(hours, posts)
    excess = np.array([np.subtract(rates.uses(counts, term), plain.uses(term)) for term in crowded])
    assert excess.min() == pytest.approx(0, abs=1e-3)
    assert excess.max() > 1


@pytest.mark.parametrize("seed", range(3))
def test_exposure_is_the_posts_spread_over_the_time_after_them(seed):
    hours, counts, found = uneven_hours(random.Random(seed), 300), rates.Rates.new(), []
    for number, hour in enumerate(hours):
        compiled(rates.count_post)(counts, number, hour)
        found.append(counts.clock[0]["exposure"])
    assert found == pytest.approx(naive.exposure(hours))
