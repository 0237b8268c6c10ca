import random

import pytest
from scipy import stats

from burstline.detectors.fused import bursts
from burstline.detectors.fused.memory.state import Memory
from tests.detectors.fused.twins.memories import VOCABULARY, compiled, count, place, remember, vector_of
from tests.naive import fused as naive

SUBJECT, WORDS = VOCABULARY[0], VOCABULARY[1:8]


@pytest.mark.parametrize("log_ratio", [bursts.log_ratio, naive.log_ratio], ids=["kernel", "twin"])
def test_the_log_ratio_is_half_the_g_statistic_of_a_rise(log_ratio):
    rng = random.Random(0)
    for _ in range(50):
        observed, expected, behind = (10 ** rng.uniform(-1, 3) for _ in range(3))
        pooled = [(observed + behind) * length / (expected + behind) for length in (expected, behind)]
        g = stats.power_divergence([observed, behind], pooled, lambda_="log-likelihood").statistic
        assert log_ratio(observed, expected, behind) == pytest.approx(g / 2 * (observed > expected), abs=1e-9)


def test_with_a_long_past_the_log_ratio_is_poissons():
    expected = stats.poisson.logpmf(12, 12) - stats.poisson.logpmf(12, 2.5)
    assert bursts.log_ratio(12, 2.5, 1e9) == pytest.approx(expected, rel=1e-5)


def stream(rng, usual=0.01, lately=0.5, tagged=0.3, authors=60, own=0.8, length=70):
    """Posts that hold a story's words, with the chance `usual` and then `lately`. Its number is 1."""
    posts = [naive.Post({}, 0, 0), naive.Post({}, 0, 1)]
    for chance in [usual] * 1500 + [lately] * length:
        is_like = rng.random() < chance
        words = rng.sample(WORDS, rng.randint(1, 5) if is_like else 0) + [SUBJECT] * (rng.random() < 0.2)
        terms = {word: rng.random() < tagged for word in words}
        posts.append(naive.Post(terms, rng.randrange(authors), int(is_like and rng.random() < own)))
    return posts


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("options", "gap", "is_strong"),
    [
        pytest.param({}, 0.01, True, id="a burst"),
        pytest.param({"usual": 0}, 0.01, True, id="new words"),
        pytest.param({"usual": 0.11, "lately": 1}, 0.01, True, id="more uses than are remembered"),
        pytest.param({"usual": 0.05, "lately": 1, "length": 110}, 0.01, True, id="a long burst"),
        pytest.param({"lately": 1}, 0.000001, True, id="a very large stream"),
        pytest.param({"usual": 0.1, "lately": 0.1}, 0.01, False, id="no rise"),
        pytest.param({"lately": 0.15, "usual": 0}, 0.000001, False, id="too few for a very large stream"),
        pytest.param({"tagged": 1}, 0.01, False, id="only hashtags"),
        pytest.param({"authors": 4}, 0.01, False, id="few authors"),
        pytest.param({"own": 0.05}, 0.01, False, id="another story's"),
    ],
)
def test_the_strongest_burst_is_that_of_the_twin(seed, options, gap, is_strong):
    rng, memory = random.Random(seed), Memory.new()
    posts, centroid = stream(rng, **options), {SUBJECT: 2, **vector_of(rng, WORDS, len(WORDS))}
    hours = [number * gap for number in range(len(posts))]
    count(memory.rates, hours, [post.terms for post in posts])
    remember(memory.past, posts)
    place(memory, 2, naive.Story(centroid))
    memory.stories.facts[2]["number"] = 1

    burst, keys = compiled(bursts.strongest_burst)(memory, 2, len(posts) - 1)
    plain_keys = naive.key_terms(centroid, hours, posts)
    assert memory.room.keys[:keys].tolist() == plain_keys
    assert SUBJECT not in plain_keys
    assert burst == pytest.approx(naive.strongest_burst(1, plain_keys, hours, posts))
    assert (burst.evidence > 8) == is_strong
