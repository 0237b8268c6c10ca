import random

import pytest

from burstline.detectors.fused import merging, rituals
from burstline.detectors.fused.bursts import Burst
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.tuning import CANDIDATES, KEY_TERMS, Tuning
from tests.detectors.fused.twins.memories import VOCABULARY, compiled, place, random_stories, vector_of
from tests.naive import fused_merging as naive
from tests.naive.fused import Story, heaviest


@pytest.mark.parametrize("seed", range(5))
def test_a_story_merges_with_the_one_that_draws_it_most(seed):
    rng, memory, chosen = random.Random(seed), Memory.new(), set()
    stories = random_stories(rng, memory, CANDIDATES, VOCABULARY[:20])
    for slot in list(stories) * 10:
        now, bursting = rng.uniform(20, 35), rng.random() < 0.5
        found = compiled(merging.partner)(memory, slot, now, bursting, Tuning())
        assert found == naive.partner(stories, slot, now, bursting, Tuning())
        chosen.add(found)
    assert 0 in chosen
    assert len(chosen) > 3


@pytest.mark.parametrize("seed", range(3))
def test_a_burst_is_a_ritual_if_it_has_a_rhythm(seed):
    rng, memory, earlier, now = random.Random(seed), Memory.new(), [], 0.0
    for number in range(150):
        now += rng.uniform(0.1, 9)
        centroid, posts = vector_of(rng, VOCABULARY[:12], 7), rng.randint(5, 50)
        keys = heaviest(centroid)[: rng.randint(2, KEY_TERMS)]
        place(memory, 1, Story(centroid))
        memory.stories.facts[1]["number"], memory.room.keys[: len(keys)] = number, keys
        rituals.record_burst(memory, 1, Burst(20.0, 0, posts, 1.0, 0.01), len(keys), now)

        usual = naive.usual_posts(earlier, keys, now)
        assert memory.bursts["usual"][number] == usual
        earlier.append(
            {"story": number, "hour": now, "posts": posts, "usual": usual, "keys": keys, "terms": centroid}
        )
    assert 20 < sum(burst["usual"] > 0 for burst in earlier) < 130
