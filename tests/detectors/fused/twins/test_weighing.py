import random

import numpy as np
import polars as pl
import pytest

from burstline.detectors.fused import weighing
from burstline.detectors.fused.memory import rates
from burstline.detectors.fused.memory.state import Memory
from burstline.detectors.fused.memory.terms import terms_of
from burstline.detectors.fused.tuning import MOST_TERMS, Tuning
from burstline.text.words import WordReader
from tests.detectors.fused.twins.memories import VOCABULARY, arrays, compiled, count
from tests.naive import fused as naive

NAMES = ["zorvath", "quillet", "marnock", "teldrin", "ombrisk", "faldune"]


def read(*texts):
    return terms_of(WordReader("en").read(pl.Series(texts)))


def test_a_posts_terms_are_its_distinct_content_words():
    terms = read("The new house, the zorvath house https://a.example/b", "the")
    assert terms.offsets.tolist() == [0, 2, 2]
    assert terms.keys[:2].tolist() == [read("house").keys[0], read("zorvath").keys[0]]


def test_a_long_post_is_known_by_its_opening():
    words = [a[:3] + b for a in NAMES for b in NAMES]
    whole, opening = read(" ".join(words)), read(" ".join(words[:MOST_TERMS]))
    assert whole.offsets[1] == MOST_TERMS
    assert whole.marks.tolist() == opening.marks.tolist()


def test_a_mark_says_whether_its_term_stood_in_a_hashtag():
    plain, tagged = read("zorvath", "#zorvath").marks[:, 0]
    assert (plain % 2, tagged) == (0, plain + 1)


def test_copies_share_a_wording():
    original, copy, other = read(
        "Ferry aground near Tarvik", "@ann ferry AGROUND near Tarvik https://a.example/1", "Ferry afloat"
    ).wordings
    assert original == copy != other


@pytest.mark.parametrize(("gap", "ever_busy"), [(0.05, False), (0.00005, True)])
def test_weights_are_those_of_the_twin(gap, ever_busy):
    rng, memory, posts, busy = random.Random(0), Memory.new(), [], set()
    tuning = Tuning(busy=600.0)
    language = {term: 10 ** rng.uniform(-7, -2.5) for term in VOCABULARY[:40]}
    for number in range(250):
        terms = rng.sample(VOCABULARY[1:40], rng.randint(1, 6)) + VOCABULARY[: number > 180]
        post = {term: language[term] for term in terms}
        compiled(rates.count_post)(memory.rates, number, number * gap)
        rise, is_busy = compiled(weighing.weigh)(memory, *arrays(post), tuning)
        found = [*memory.room.weights[: len(post)], *memory.room.usual[: len(post)], rise]

        earlier = naive.Rates([n * gap for n in range(number + 1)], posts)
        weights, usual, *expected = naive.weigh(earlier, post, tuning)
        assert found == pytest.approx([*weights, *usual, expected[0]], rel=1e-4, abs=1e-6)
        assert is_busy == expected[1]
        posts.append(post)
        busy.add(is_busy)
    assert busy == {False, ever_busy}


def test_a_term_weighs_less_for_being_usual_and_more_for_rising():
    memory, (usual, rising, unseen) = Memory.new(), VOCABULARY[:3]
    posts = [[usual] * (number % 10 == 0) for number in range(2000)] + [[rising]] * 10
    count(memory.rates, np.arange(len(posts)) / 100, posts)
    compiled(weighing.weigh)(memory, *arrays(dict.fromkeys((usual, unseen, rising), 1e-6)), Tuning())
    assert memory.room.weights[0] < memory.room.weights[1] < memory.room.weights[2]
