import random
from itertools import accumulate

import numpy as np
import pytest

from burstline.detectors.fused import developments, extents
from burstline.detectors.fused.developments import Search, Surge, Thread
from burstline.detectors.fused.novelty import novel
from burstline.detectors.fused.tuning import Tuning
from tests.detectors.fused.twins.memories import VOCABULARY, marks_of
from tests.naive import fused_developments as naive

USUAL, NEWS = VOCABULARY[:20], (VOCABULARY[20:23], VOCABULARY[23:26])


def story(rng, bursts, size, gap=60, share=0.5, tagged=0.2, authors=500, merged=0.0, first=0):
    """Each burst is a range of posts. They come faster, and use three words that are otherwise rare."""
    posts, number, second = [], first, 0.0
    for row in range(size):
        news = [words for words, burst in zip(NEWS, bursts, strict=False) if row in burst]
        words = rng.sample(USUAL, 3) + [
            word for own in NEWS for word in own if rng.random() < (0.8 if own in news else 0.01)
        ]
        number, second = number + rng.randint(1, 5), second + rng.expovariate(1 + len(news)) * gap
        joined = number + 40 * (rng.random() < merged)
        terms = {word: rng.random() < tagged for word in words}
        posts.append(naive.Post(number, joined, terms, rng.randrange(authors), second, second / gap, share))
    return posts


def thread_of(posts):
    numbers, joined, terms, authors, seconds, exposure, shares = zip(*posts, strict=True)
    by_post = np.array(seconds), np.array(exposure), np.array(shares, np.float32)
    return Thread(
        np.array(numbers), np.array(joined), marks_of(terms), np.array(authors, np.uint32), *by_post
    )


def searched(posts, is_topic, stops):
    state = Search(-1, -1)
    return [
        surge
        for stop in stops
        for surge in developments.search(thread_of(posts[:stop]), state, is_topic, Tuning())
    ]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("options", "is_topic", "bursts"),
    [
        pytest.param({}, False, True, id="an event"),
        pytest.param({"first": 5000, "merged": 0.3}, False, True, id="with posts from merges"),
        pytest.param({"gap": 2}, False, True, id="a quick event"),
        pytest.param({}, True, True, id="the subject"),
        pytest.param({"share": 0.2}, True, True, id="a large topic"),
        pytest.param({"share": 0.05}, True, True, id="a small topic"),
        pytest.param({"share": 0.2, "gap": 1}, True, True, id="a busy topic"),
        pytest.param({"tagged": 1}, False, False, id="only hashtags"),
        pytest.param({"authors": 4}, False, False, id="few authors"),
    ],
)
def test_developments_are_those_of_the_twin_whenever_they_are_sought(seed, options, is_topic, bursts):
    rng = random.Random(seed)
    posts = story(rng, (range(130, 180), range(350, 400)), 420, **options)
    found, plain = searched(posts, is_topic, [len(posts)]), naive.developments(posts, is_topic, Tuning())
    assert bool(found) == bursts
    assert [
        (surge.onset, surge.detected, surge.evidence, set(surge.marks) - {0}, surge.least, surge.unit)
        for surge in found
    ] == [
        (onset, detected, pytest.approx(evidence), {term >> 16 for term in terms}, least, pytest.approx(unit))
        for onset, detected, evidence, terms, least, unit in plain
    ]
    assert searched(posts, is_topic, [*sorted(rng.sample(range(1, 420), 30)), 420]) == found


def test_the_onset_is_the_likeliest_change_of_pace():
    rng, moved = random.Random(0), 0
    for _ in range(200):
        paces = [rng.choice([0.05, 0.5])] * rng.randint(0, 6) + [1] * rng.randint(3, 40)
        exposure = list(accumulate(map(rng.expovariate, paces)))
        first, detected = sorted([rng.randrange(3), rng.randrange(len(paces))])
        found = extents.onset(np.array(exposure), first, detected, 16)
        assert found == naive.onset(exposure, first, detected, 16)
        moved += found > first
    assert 40 < moved < 160


@pytest.mark.parametrize("seed", range(10))
def test_a_surge_extends_from_its_first_report_until_it_has_faded(seed):
    burst = range(150, 200)
    posts = story(random.Random(seed), [burst], 320)
    thread, leading = thread_of(posts), set(NEWS[0][: 2 + seed % 2])
    surge = Surge(posts[140].number, posts[159].number, 20.0, [int(term) >> 16 for term in leading])
    found = extents.of_surge(surge, 10**6, thread, thread.numbers, thread.marks, thread.exposure)
    members, expected = naive.extent(posts, 140, 159, leading)
    assert (found.members.tolist(), found.expected) == (members, pytest.approx(expected))
    assert len(set(members) ^ set(burst)) < len(burst) / 4


def test_a_surge_is_news_if_its_words_or_its_pace_are():
    rng, verdicts = random.Random(0), []
    posts = story(rng, [range(20, 200)], 320)
    thread, leading = thread_of(posts), set(NEWS[0][:3])
    for _ in range(100):
        first, least = rng.randrange(1, 250), rng.randint(1, 2)
        last = first + rng.randint(4, 40)
        marks = [int(term) >> 16 for term in leading]
        surge = Surge(posts[first].number, posts[last].number, 20.0, marks, least)
        verdicts.append(bool(novel([surge], thread)))
        assert verdicts[-1] == naive.is_news(posts, first, last, leading, least)
    assert 10 < sum(verdicts) < 90
