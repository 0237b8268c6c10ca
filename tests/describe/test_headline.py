import random

import numpy as np
import polars as pl
import pytest

from burstline.describe.background import Background
from burstline.describe.headline import Ballot, elect, headlines, near_onset, of_posts, with_languages
from burstline.describe.sample import Past
from burstline.findings import Finding
from burstline.kernels.arrays import offsets_of
from burstline.posts import MINUTE, SECOND
from tests.naive.kernels import elected

REPORT = "Ferry runs aground off Port Elwin"


def frame(texts, authors=None):
    ids = [str(n) for n in range(len(texts))]
    times = np.arange(len(texts)) * MINUTE
    return pl.DataFrame({"id": ids, "time": times, "author": authors or ids, "text": texts})


@pytest.mark.parametrize(
    "post",
    [
        "RT @coast: BREAKING: Ferry runs aground off #PortElwin https://news.example/1 #ferry #news",
        f"@ana @bo {REPORT} via @coast",
        f"UPDATE 2-{REPORT} - Coast Herald",
        "🚨 **Ferry** [runs](https://news.example/1) aground off <b>Port Elwin</b>\n\n🔴 [Join](https://c.example)",
        f"#ferry #news {REPORT} - htt…",
        f"&quot;{REPORT} | Herald",
    ],
)
def test_clutter_is_removed(post):
    assert of_posts(frame([post])) == (REPORT, "0")


@pytest.mark.parametrize(
    ("post", "headline"),
    [
        (
            "Gov. Ames says the U.S. ferry lost 7.5 tons. More soon.",
            "Gov. Ames says the U.S. ferry lost 7.5 tons.",
        ),
        ("Captain tests positive for #measles #health #news", "Captain tests positive for measles"),
        ("COVID-19 shuts Q&amp;A at pier #4", "COVID-19 shuts Q&A at pier #4"),
        ("Паром сел на мель у порта. Подробности позже @kanal", "Паром сел на мель у порта."),
        ("回复@小明:渡轮在港口搁浅了。[泪]//@小红:真的吗", "渡轮在港口搁浅了。"),
        ("नौका बंदरगाह के पास फंस गई। बाकी बाद में", "नौका बंदरगाह के पास फंस गई।"),
        ("#ferry #PortElwin", "ferry"),
        ("@ana https://news.example/1 🔥", ""),
    ],
)
def test_a_sentence_is_whole_in_any_script(post, headline):
    assert of_posts(frame([post])).text == headline


def test_an_endless_sentence_is_cut():
    headline = of_posts(frame(["Ferry aground " * 5000])).text
    assert (len(headline) <= 281, headline[-1]) == (True, "…")


def test_a_report_beats_reactions_questions_and_one_author_who_repeats_himself():
    texts = [
        "I saw a ferry aground off Port Elwin!",
        "Did a ferry run aground off Port Elwin?",
        "#ferry #Elwin",
    ]
    texts += [f"Cheap watches, lot {n}" for n in range(6)] + [f"Oh no. {REPORT}.", "Elwin ferry aground"]
    assert of_posts(frame(texts, list("abcxxxxxxde"))) == (REPORT + ".", "9")


def test_what_went_on_just_before_does_not_headline_a_development():
    old, new = (
        [f"{name} scores for the {team}" for team in ("hosts", "town", "side")] for name in ("Okafor", "Lind")
    )
    posts = with_languages(frame([*old * 4, *old, *new[:2]]))
    rows = np.arange(12, 17)
    past = Past([Finding("a", 0, rows, before=range(12))], posts, Background())
    assert "Okafor" in headlines([rows], posts)[0].text
    assert "Lind" in headlines([rows], posts, past)[0].text


@pytest.mark.parametrize("gap", [0, SECOND // 20, MINUTE])
def test_more_posts_change_no_earlier_pick(gap):
    times = np.arange(5000) * gap
    whole = near_onset(times)
    assert (np.diff(whole) > 0).all()
    for size in (1, 9, 50, 700):
        assert near_onset(times[:size]).tolist() == whole[whole < size].tolist()


@pytest.mark.parametrize("seed", range(10))
def test_the_election_matches_its_twin(seed):
    rng = random.Random(seed)
    usual = {term: rng.random() ** 4 for term in range(12)}

    def sentence():
        return rng.random(), rng.sample(range(12), rng.randint(0, 5))

    posts = [(1 / rng.randint(1, 3), [sentence() for _ in range(rng.randint(0, 3))]) for _ in range(15)]
    fitness, terms = zip(*(one for _, own in posts for one in own), strict=True)
    scores, winners = elect(
        Ballot(
            np.array([0, 0, 15]),
            offsets_of(np.array([len(own) for _, own in posts])),
            offsets_of(np.array([len(some) for some in terms])),
            np.array([term for some in terms for term in some], np.int32),
            np.array([vote for vote, _ in posts]),
            np.array(fitness),
            np.array(list(usual.values())),
        )
    )
    wanted, holder = elected(posts, usual)
    assert (scores.tolist(), winners.tolist()) == (pytest.approx(wanted), [-1, holder])
