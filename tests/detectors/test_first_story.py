import math
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import burstline
from burstline.detectors.first_story.hyperplanes import BITS, TABLES, buckets_of
from burstline.detectors.first_story.neighbours import MEMORY, Index, search
from burstline.detectors.first_story.threads import Threads, link
from burstline.detectors.first_story.vectors import WIDTH, Frequencies, Vectors, weigh
from burstline.text.words import WordReader
from tests.naive import first_story as naive

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)
FERRY = "Ferry aground near Elwin harbour, lifeboats rescue forty passengers amid gale, coastguard confirms"
SPAM = "Cheap watches sale"


def detect(rows, **options):
    """Rows of (minutes after noon, author, text), after a history that gives their words weight."""
    rows = [(-1, "early", f"filler{n}x") for n in range(300)] + rows
    posts = [(f"{n:04}", NOON + timedelta(minutes=at), who, text) for n, (at, who, text) in enumerate(rows)]
    frame = pl.DataFrame(posts, ["id", "time", "author", "text"], orient="row")
    return burstline.detect(frame, method="first-story", lang="en", **options)


def copies(text, minutes):
    return [(at, f"user{n}", text) for n, at in enumerate(minutes)]


def as_dicts(vectors):
    rows = zip(vectors.sizes, vectors.terms.tolist(), vectors.weights.tolist(), strict=True)
    return [dict(zip(terms[:size], weights[:size], strict=True)) for size, terms, weights in rows]


def random_words(posts, longest):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}x" for n in rng.zipf(1.3, rng.integers(longest)) % 400) for _ in range(posts)]
    return WordReader("en").read(pl.Series(texts))


def test_vectors_match_the_slow_twin():
    words = random_words(200, 120)
    posts = [some.tolist() for some in np.split(words.keys, words.offsets[1:-1])]
    vectors = weigh(words, Frequencies.new())
    assert (vectors.sizes.min(), vectors.sizes.max()) == (0, WIDTH)
    for fast, slow in zip(as_dicts(vectors), naive.tf_idf(posts, WIDTH), strict=True):
        assert sorted(fast.values()) == pytest.approx(sorted(slow.values()), abs=1e-6)


@pytest.mark.parametrize("first", [0, 2**33 - 1000])  # the second wraps round every ring
def test_search_matches_the_slow_twin(first):
    vectors = weigh(random_words(2300, 9), Frequencies.new())
    buckets = buckets_of(vectors) % 128  # crowded, so that the 3L limit and eviction matter
    slots, cosines = search(vectors, buckets, first, Vectors.new(MEMORY), Index.new())
    plain = as_dicts(vectors)
    assert cosines == pytest.approx(naive.nearest_cosines(plain, buckets.tolist()), abs=1e-5)
    for post in np.flatnonzero(slots >= 0):
        assert naive.cosine(plain[post], plain[(slots[post] - first) % MEMORY]) == pytest.approx(
            cosines[post], abs=1e-5
        )


@pytest.mark.parametrize("shared_terms", [3, 5, 7, 8])
def test_the_share_of_neighbours_found_by_hashing_agrees_with_the_formula(shared_terms):
    pairs = 5000  # so far apart that the back-off cannot find them
    vectors = Vectors.new(2 * pairs)
    vectors.sizes[:], vectors.weights[:] = 10, 10**-0.5
    vectors.terms[:] = np.random.default_rng(0).integers(2**32, size=vectors.terms.shape)
    vectors.terms[pairs:, :shared_terms] = vectors.terms[:pairs, :shared_terms]
    slots, _ = search(vectors, buckets_of(vectors), 0, Vectors.new(MEMORY), Index.new())
    expected = 1 - (1 - (1 - math.acos(shared_terms / 10) / math.pi) ** BITS) ** TABLES
    error = math.sqrt(expected * (1 - expected) / pairs)
    assert np.mean(slots[pairs:] == np.arange(pairs)) == pytest.approx(expected, abs=4 * error)


def test_a_spell_ends_when_its_first_post_is_forgotten():
    posts = np.arange(MEMORY + 5)
    links = link((posts - 1) % MEMORY, np.float32(posts > 0), posts * 0, 0, 1, Threads.new())
    assert not links.threads.any()
    assert np.array_equal(links.spells, posts // MEMORY * MEMORY)
    assert np.array_equal(links.sizes, posts % MEMORY + 1)


def test_the_first_post_is_novel_and_its_follow_ups_join_it():
    rows = [(0, "a", FERRY), (1, "b", "Lunch was soup"), (2, "c", f"@a {FERRY} wow"), (3, "d", "")]
    placed = detect(rows).assignments().tail(4)
    assert placed["story"].to_list() == [300, 301, 300, 303]
    assert (placed["novelty"] > 0.5).to_list() == [True, True, False, True]


@pytest.mark.parametrize(("deferral", "minutes"), [("0s", 20), (None, 20), ("1h", 60)])
def test_a_thread_is_reported_when_both_large_and_old_enough(deferral, minutes):
    (event,) = detect(copies(FERRY, [0, 5, 20, 90]), min_size=3, deferral=deferral)
    assert (event.detected_at, event.posts) == (NOON + timedelta(minutes=minutes), 4)
    assert len(event.segments) == 5
    assert all(segment in FERRY.lower() for segment in event.segments)


def test_a_small_thread_is_not_reported_and_the_summary_says_why():
    assert len(detect(copies(FERRY, range(30)))) == 1
    result = detect(copies(FERRY, range(29)))
    assert not result.events
    assert "the largest had 29" in result.summary()[-1]


def test_an_old_thread_that_flares_up_is_counted_afresh():
    (event,) = detect(copies(FERRY, [0, 1, 3000, 3001, 3002]), min_size=3)
    assert (event.start, event.posts) == (NOON + timedelta(minutes=3000), 3)


def test_ranking_by_users_puts_repetitive_threads_and_lone_authors_behind():
    lone = FERRY.replace(" ", "q ") + "q"
    rows = copies(FERRY, range(4)) + copies(SPAM, range(8)) + [(at, "bot", lone) for at in range(6)]
    assert [event.headline for event in detect(rows, min_size=3)] == [FERRY, lone, SPAM]
    assert [event.score for event in detect(rows, min_size=3, rank="size")] == [8, 6, 4]


@pytest.mark.parametrize(
    "option", [{"min_size": 0}, {"deferral": "soon"}, {"deferral": "99w"}, {"rank": "x"}]
)
def test_bad_options_are_refused(option):
    with pytest.raises(burstline.BurstlineError):
        detect([], **option)
