import random
from itertools import chain

import numba
import numpy as np
import polars as pl
import pytest

from burstline.detectors.fused import bursts, weighing
from burstline.detectors.fused.memory import history, search, stories, terms
from burstline.detectors.fused.tuning import CANDIDATES, HISTORY_HOURS, MOST_TERMS, Tuning
from burstline.text.words import WordReader
from tests.naive import fused as naive

NAMES = ["zorvath", "quillet", "marnock", "teldrin", "ombrisk", "faldune"]


@numba.njit
def uses(past, term, first, stop):
    return history.uses(past, term, first, stop)


@numba.njit
def row_from(past, hour):
    return history.row_from(past, hour)


@numba.njit
def strongest_burst(table, past, post, rituals, tuning):
    return bursts.strongest_burst(table, 1, past, post, 0.0, rituals, tuning)


@numba.njit
def enlist(index, table, slot, keys, now):
    search.enlist(index, table, slot, keys, now)


@numba.njit
def candidates(index, table, keys, weights):
    return search.candidates(index, table, keys, weights, 0)


def weigh(past, hour, texts):
    words = WordReader("en").read(pl.Series(texts))
    out = terms.Terms.room_for(words)
    past.begin(hour)
    weighing.weigh(words, 0, len(texts), past, Tuning(), out)
    return out


def sharing(stories, query, least):
    """The stories with at least this many of the query's terms, those with most of its weight first."""
    held = {slot: [query[term] ** 2 for term in terms if term in query] for slot, terms in stories.items()}
    return sorted((slot for slot in held if len(held[slot]) >= least), key=lambda slot: -sum(held[slot]))


def key(word):
    return WordReader("en").read(pl.Series([word])).stems[0]


@pytest.mark.parametrize("case", [(8, 0.1, 2), (30, 12, 400), (5.5, 5, 1), (3, 3, 9), (1, 4, 50)])
def test_log_ratio_compares_two_poisson_samples(case):
    assert bursts.log_ratio(*map(float, case)) == pytest.approx(naive.log_ratio(*case))


def test_history_counts_survive_gaps_and_wrapping_round():
    rng, past = random.Random(0), history.History.new()
    past.running[:] = past.totals[0] = 2**32 - 50
    clock = [0, *sorted(rng.sample(range(1, 900), HISTORY_HOURS + 30))]
    hours = [[rng.choices(NAMES, k=3) for _ in range(rng.randint(1, 4))] for _ in clock]
    for hour, posts in zip(clock, hours, strict=True):
        weigh(past, hour, [" ".join(post) for post in posts])
    kept = range(len(clock) - HISTORY_HOURS, len(clock))
    for name in NAMES * 10:
        first, stop = sorted(rng.sample(kept, 2))
        assert uses(past, key(name), first, stop) == sum(name in post for post in chain(*hours[first:stop]))
    for hour in range(clock[-1] + 1):
        assert row_from(past, hour) == next(row for row in kept if clock[row] >= hour)


def test_a_post_is_a_unit_vector_of_its_distinct_content_words():
    out = weigh(history.History.new(), 0, ["The new house, the zorvath house https://a.example/b", "the"])
    assert out.offsets.tolist() == [0, 2, 2]
    assert out.keys[:2].tolist() == [key("house"), key("zorvath")]
    assert out.weights[0] < out.weights[1]
    assert np.linalg.norm(out.weights[:2]) == pytest.approx(1)


def test_a_long_post_is_known_by_its_opening():
    out = weigh(history.History.new(), 0, [" ".join(a[:3] + b for a in NAMES for b in NAMES)])
    assert out.offsets[1] == MOST_TERMS


def test_a_term_weighs_less_for_being_usual_and_more_for_rising():
    past = history.History.new()
    for hour in range(10):
        weigh(past, hour, ["zorvath"] * 10 + ["teldrin"] * 90)
    weigh(past, 10, ["quillet"] * 10)
    usual, rising, unseen = weigh(past, 10, ["zorvath quillet marnock"]).weights[:3]
    assert usual < unseen < rising


def test_copies_share_a_wording():
    texts = [
        "Ferry aground near Tarvik",
        "@ann ferry AGROUND near Tarvik https://a.example/1",
        "Ferry afloat",
    ]
    original, copy, other = weigh(history.History.new(), 0, texts).wordings
    assert original == copy != other


@pytest.mark.parametrize("yesterday", [0, 20])
def test_the_strongest_burst_of_five_authors(yesterday):
    past, table, names = history.History.new(), stories.Stories.new(), NAMES[:3]
    for hour in range(31):
        used = 1 + yesterday * (hour == 6)
        weigh(past, hour, [" ".join(names)] * used + ["faldune"] * (100 - used))
    table.facts[1]["size"], table.facts[1]["authors"], table.facts[1]["terms"] = 5, 5, 3
    table.keys[1, :3], table.weights[1, :3] = [key(name) for name in names], [3, 2, 1]
    authors = table.authors[1, :5]
    authors["post"], authors["terms"], authors["row"], authors["weight"] = (
        range(3049, 3000, -10),
        0b111,
        30,
        1,
    )

    behind = 30 + yesterday + 1
    rate = (30 + yesterday) / 3000
    habit = Tuning().habit_cost * np.log(behind)
    burst = strongest_burst(table, past, 3049, 0.0, Tuning())
    assert (burst.observed, burst.expected, burst.rate) == pytest.approx((5, 41 * rate, rate))
    assert burst.evidence == pytest.approx(naive.log_ratio(5, 41 * rate, behind) - habit)
    as_ritual = strongest_burst(table, past, 3049, 1.0, Tuning())
    assert as_ritual.evidence == pytest.approx(-habit if yesterday else burst.evidence)


def test_candidates_are_those_that_brute_force_finds():
    rng, index, table = np.random.default_rng(0), search.Index.new(), stories.Stories.new()
    vocabulary = rng.integers(1, 2**32, 60, np.uint32)
    held = {slot: rng.choice(vocabulary, 6, replace=False) for slot in range(1, 61)}
    table.facts["size"][1:61] = 1
    for slot, keys in held.items():
        enlist(index, table, slot, keys, 0.0)
    for size in [2, 5, 10, 20] * 10:
        keys, weights = rng.choice(vocabulary, size, replace=False), rng.random(size, np.float32)
        weights /= np.linalg.norm(weights)
        query = dict(zip(keys, weights, strict=True))
        found = index.candidates[: candidates(index, table, keys, weights)].tolist()
        expected = sharing(held, query, 2)[:CANDIDATES]
        # Stories that share about the same weight may come in either order.
        shared = {slot: sum(query.get(key, 0) ** 2 for key in own) for slot, own in held.items()}
        assert [shared[slot] for slot in found] == pytest.approx(
            [shared[slot] for slot in expected], abs=0.003
        )
        assert len(set(found)) == len(found)
        assert not index.scores.any()


@pytest.mark.parametrize("start", [0.0, 1020.0, 500_000.0])
def test_a_full_list_drops_its_stalest_small_story(start):
    index, table, keys = search.Index.new(), stories.Stories.new(), np.array([1 << 8], np.uint32)
    table.facts["size"][1:18] = [1000] + [1] * 16
    for slot in range(1, 18):
        enlist(index, table, slot, keys, start + slot / 2)
    assert set(index.lists[1, :16].tolist()) == set(range(1, 18)) - {2}
