import random

import numpy as np
import pytest

from burstline.detectors.fused import joining
from burstline.detectors.fused.memory import centroids, search
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.tuning import CANDIDATES, CENTROID_TERMS, MOST_TERMS, Tuning
from tests.detectors.fused.twins.memories import (
    VOCABULARY,
    arrays,
    compiled,
    place,
    random_stories,
    vector_of,
)
from tests.naive import fused as naive


@pytest.mark.parametrize("words", [10, CENTROID_TERMS, 200])
def test_a_centroid_sums_its_posts_and_keeps_the_heavier_terms(words):
    rng, table, plain = random.Random(words), Memory.new().stories, {}
    usual, room = np.zeros(MOST_TERMS, np.float32), np.zeros(MOST_TERMS, np.int64)
    for _ in range(100):
        vector, scale = vector_of(rng, VOCABULARY[:words], rng.randint(1, 10)), rng.uniform(0.2, 3)
        product, shared = compiled(centroids.overlap)(table, 1, *arrays(vector))
        assert product == pytest.approx(naive.dot(vector, plain), rel=1e-4)
        assert shared == len(vector.keys() & plain.keys())

        compiled(centroids.add_terms)(table, 1, *arrays(vector), usual, scale, room)
        naive.add_to_centroid(plain, {term: scale * weight for term, weight in vector.items()})
        held = {key: weight for key, weight in zip(table.keys[1], table.weights[1], strict=True) if key}
        assert held == pytest.approx(plain, rel=1e-4)
        assert table.facts[1]["squares"] == pytest.approx(naive.dot(plain, plain), rel=1e-4)


def test_candidates_are_those_that_brute_force_finds():
    rng, memory = random.Random(0), Memory.new()
    stories, index = random_stories(rng, memory, 60, VOCABULARY[:60]), memory.search
    for size in [1, 2, 5, 10, 20] * 10:
        query, own = vector_of(rng, VOCABULARY[:60], size), rng.randrange(61)
        count = compiled(search.candidates)(index, memory.stories, *arrays(query), own)
        promise = {slot: naive.promise(story, query) for slot, story in stories.items() if slot != own}
        best = sorted(filter(None, promise.values()), reverse=True)[:CANDIDATES]
        # Stories of about the same promise may come in either order.
        assert [promise[slot] for slot in index.candidates[:count]] == pytest.approx(best, abs=0.003)
        assert len(set(index.candidates[:count])) == count
        assert not index.scores.any()


@pytest.mark.parametrize("start", [0.0, 1020.0, 500_000.0])
def test_a_full_list_drops_its_stalest_small_story(start):
    memory, term = Memory.new(), VOCABULARY[0]
    for slot in range(1, 18):
        place(memory, slot, naive.Story({term: 1}, size=1000 if slot == 1 else 1, last=start + slot / 2))
    assert set(memory.search.lists[search.list_of(term), :16].tolist()) == set(range(1, 18)) - {2}


@pytest.mark.parametrize("seed", range(3))
def test_a_post_joins_the_nearest_open_story(seed):
    rng, memory, joined = random.Random(seed), Memory.new(), set()
    stories = random_stories(rng, memory, CANDIDATES, VOCABULARY[:25])
    for _ in range(200):
        vector, now = vector_of(rng, VOCABULARY[:25], rng.randint(1, 8)), rng.uniform(20, 40)
        terms, memory.room.weights[: len(vector)] = arrays(vector)
        found = compiled(joining.nearest_story)(memory, terms, now, Tuning())
        assert found == pytest.approx(naive.nearest_story(stories, vector, now, Tuning()), rel=1e-4)
        joined.add(found[0])
    assert 0 in joined
    assert len(joined) > 5
