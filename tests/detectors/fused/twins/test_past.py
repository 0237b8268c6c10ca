import random
from collections import Counter, defaultdict

import numpy as np
import pytest

from burstline.detectors.fused.memory import past
from burstline.detectors.fused.tuning import KEPT_POSTS, KEPT_USES
from tests.detectors.fused.twins.memories import VOCABULARY, compiled, remember, slot_of
from tests.naive import fused as naive


def listed(earlier, term, number):
    """The posts that used a term, and the one after which they are complete."""
    count, reach = compiled(past.list_uses)(earlier, term, number)
    return (number - earlier.ages[:count])[::-1].tolist(), number - reach


@pytest.mark.parametrize("leap", [0, KEPT_POSTS - 300, 2**32 - 1300])
def test_a_term_remembers_its_latest_uses_as_rings_and_numbers_wrap_round(leap):
    rng, earlier, used = random.Random(0), past.Past.new(), defaultdict(list)
    shares = dict(zip(VOCABULARY, (0.9, 0.3, 0.1, 0), strict=False))
    for number in [*range(1000), *range(1000 + leap, 1600 + leap)]:
        for term, share in shares.items():
            if rng.random() < share:
                compiled(past.add_use)(earlier, term, number)
                used[term].append(number)
            uses, horizon = naive.remembered(used[term])
            horizon = max(horizon, number - KEPT_POSTS)
            if number < 2**32 or horizon > number - KEPT_POSTS:  # a use 2**32 posts ago looks like a new one
                assert listed(earlier, term, number) == ([use for use in uses if use > horizon], horizon)


def test_a_term_that_lost_its_place_does_not_claim_to_have_been_unused():
    rng, earlier, used = random.Random(0), past.Past.new(), defaultdict(list)
    rivals, lost = [np.uint32(i << 20) for i in range(1, 13)], 0
    for number in range(0, 30_000, 20):
        [term] = rng.choices(rivals, [1 / rank for rank in range(1, 13)])
        compiled(past.add_use)(earlier, term, number)
        used[term].append(number)
        uses, horizon = listed(earlier, term, number)
        assert uses == used[term][len(used[term]) - len(uses) :]
        # The time at which a term was dropped is rounded down.
        assert {use for use in used[term] if use >= horizon + 2 * KEPT_USES} <= set(uses)
        lost += len(uses) < len(naive.remembered(used[term])[0])
    assert lost > 100


@pytest.mark.parametrize("first", [0, KEPT_POSTS - 100])
def test_a_post_follows_its_story_through_every_merge(first):
    rng, earlier, stories = random.Random(0), past.Past.new(), {}
    for number in range(first, first + 300):
        stories[number] = rng.choice(list(stories.values())) if stories and rng.random() < 0.6 else number
        remember(earlier, [naive.Post({}, 0, stories[number])], number)
        if len(living := sorted(set(stories.values()))) > 1 and rng.random() < 0.3:
            gone, into = rng.sample(living, 2)
            past.redirect(earlier, gone, into, slot_of(into), number)
            stories = {post: into if story == gone else story for post, story in stories.items()}
    for post, story in stories.items():
        assert past.story_of(earlier, post, number) == (story, slot_of(story))


def test_a_story_older_than_the_memory_is_not_taken_for_the_post_in_its_row():
    earlier, now = past.Past.new(), KEPT_POSTS + 1
    remember(earlier, [naive.Post({}, 0, KEPT_POSTS), naive.Post({}, 0, 0)], KEPT_POSTS)
    assert past.story_of(earlier, now, now)[0] == 0
    past.redirect(earlier, 0, 7, slot_of(7), now)
    assert past.story_of(earlier, KEPT_POSTS, now)[0] == KEPT_POSTS


def test_copies_of_a_wording_are_counted():
    earlier, seen = past.Past.new(), Counter()
    for wording in random.Random(0).choices(VOCABULARY[:20], k=200):
        seen[wording] += 1
        assert past.count_wording(earlier, wording) == seen[wording]
