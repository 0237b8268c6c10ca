from datetime import UTC, timedelta

import numpy as np
import polars as pl
import pytest

import burstline
from burstline.describe.claims import claims_of
from burstline.describe.figures import _rows_with_figures, figures_of
from burstline.evaluation.simulate import at, chatter, combine
from burstline.evaluation.simulate import event as burst
from burstline.events import Figure
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream
from burstline.sources.platforms.found import Deletions, Edit
from burstline.store import Store, deletions, events, posts
from tests.output.samples import NOON, event

PLACES = ["harbour", "port", "bay", "strait", "docks", "channel", "sound", "estuary"]


def frame(texts, authors=None):
    return pl.DataFrame(
        {
            "id": [str(n) for n in range(len(texts))],
            "time": [NOON + timedelta(minutes=n) for n in range(len(texts))],
            "author": pl.Series(authors or [None] * len(texts), dtype=pl.String),
            "text": texts,
        }
    )


def figures(texts, authors=None):
    return figures_of(frame(texts, authors), np.array([0, len(texts)]), UTC)[0]


def reports(claim, count):
    return [f"{claim} in the {place}" for place in PLACES[:count]]


def values(texts):
    return [figure.value for figure in figures(texts)]


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("At least 12 dead, 40 injured and 3 still missing", {"dead": 12, "injured": 40, "missing": 3}),
        ("Ferry fire kills five, injures twenty-two", {"dead": 5, "injured": 22}),
        ("3 killed 20 wounded at the port", {"dead": 3, "injured": 20}),
        ("2 soldiers killed 12 people", {"dead": 12}),
        ("Death toll in 8-storey mill collapse rises to 1,127", {"dead": 1127}),
        ("Police lower death toll from 245 to 232.", {"dead": 232}),
        ("Death toll: 14", {"dead": 14}),
        ("Toll passes 2000", {"dead": 2000}),
        ("UPDATE 2-Five dock workers have been killed", {"dead": 5}),
        ("Crash kills 77, the worst since 1972", {"dead": 77}),
        ("8-year-old among 3 dead", {"dead": 3}),
        ("5.9-magnitude quake", {"magnitude": 5.9}),
        ("M6.1 earthquake off Port Elwin, depth 9.5 km", {"magnitude": 6.1}),
        ("Ya son 1.127 muertos y treinta y dos heridos", {"dead": 1127, "injured": 32}),
        ("Ascienden a 80 los muertos y a 178 los heridos", {"dead": 80, "injured": 178}),
        ("Sismo de 7,4 deja 10 mil desaparecidos", {"magnitude": 7.4, "missing": 10000}),
        ("Le bilan monte à 1\u202f127 morts et deux blessés", {"dead": 1127, "injured": 2}),
        ("Un SÉISME de magnitude 6,3 tue trois personnes", {"magnitude": 6.3, "dead": 3}),
        ("Sobe para 235 o número de mortos", {"dead": 235}),
        ("Incêndio mata pelo menos 90 pessoas; 1.200 ficaram feridas", {"dead": 90, "injured": 1200}),
    ],
)
def test_claims_are_read_and_pass_the_bulk_filter(text, claimed):
    assert {claim.what: claim.value for claim in claims_of(text)} == claimed
    assert _rows_with_figures(pl.Series([text, "Lunch at 1"])).tolist() == [0]


@pytest.mark.parametrize(
    "text",
    [
        "An 8-year-old killed at the port",
        "An 8 year old boy killed",
        "Man, 45, killed by a crane",
        "Singer dead at 87",
        "Singer dies 87 years after his debut",
        "The storm of 2012 killed the harvest",
        "$5 million for the injured, and $300 missing",
        "Bridge toll rises to $5",
        "Death toll rises 20% in a week",
        "Death toll rises by 20",
        "Flight 370 missing",
        "COVID-19 deaths are counted anew",
        "No one was hurt",
        "300 dead fish in the bay",
        "The flood could kill 500",
        "Are 50 dead?",
        "Death toll rises to 1...",
        "Smoking kills 400,000 people a year",
        "A star of magnitude 4.5",
        "Un niño de 8 años muerto",
        "Il est mort à 87 ans",
        "https://news.example/12-dead",
    ],
)
def test_ages_dates_money_and_the_like_are_no_claims(text):
    assert claims_of(text) == ()


def test_a_value_appears_once_at_its_first_report_and_may_fall():
    texts = [*reports("180 dead", 3), *reports("245 dead", 4), "300 dead", *reports("232 dead", 2)]
    assert figures(texts) == [
        Figure("dead", value, NOON + timedelta(minutes=row), str(row), authors)
        for value, row, authors in ((180, 0, 3), (245, 3, 4), (232, 8, 2))
    ]
    assert values([*reports("9,000 dead", 6), *reports("2,500 dead", 6)]) == [9000, 2500]


def test_copies_and_one_author_are_one_source():
    wording = "12 dead as ferry sinks off Port Elwin"
    copies = [wording, f"RT @desk: {wording} https://t.example/1", f"Awful RT @desk {wording.upper()} #ferry"]
    assert figures(copies, ["a", "b", "c"]) == figures(reports("12 dead", 3), ["a"] * 3) == []


def test_other_tolls_and_round_numbers_revise_nothing():
    toll = reports("232 dead", 8)
    assert values([*toll, *reports("The 1985 fire killed 300", 3)]) == [232]
    assert values([*toll[:4], *reports("Meanwhile 9 dead", 2), *toll[4:]]) == [232]
    assert values([*toll, *reports("More than 200 dead", 3), *reports("More than 300 dead", 2)]) == [232, 300]


def test_a_toll_that_a_large_event_mentions_in_passing_is_not_its_own():
    aside, talk = reports("12 dead", 3), ["The minister is ill"] * 900
    assert (values(aside + talk[:90]), values(aside + talk)) == ([12], [])


def test_an_aftershock_is_no_revision():
    assert values([text for size in (6.3, 5.9, 4.7) for text in reports(f"{size} quake", 6)]) == [6.3, 5.9]


def test_events_do_not_share_sources():
    found = figures_of(frame([*reports("12 dead", 3), "Lunch"]), np.array([0, 1, 3, 4]), UTC)
    assert [[figure.post_id for figure in some] for some in found] == [[], ["1"], []]


@pytest.mark.parametrize(
    ("notice", "sources"),
    [
        (Deletions(ids=["0"]), [("1", 2)]),
        (Deletions(ids=["2"]), [("0", 2)]),
        (Deletions(authors=["b", "c"]), []),
        (Deletions(edits=[Edit(id="0", edited=1, text="All safe", links=None, local_id=None)]), [("1", 2)]),
    ],
)
def test_a_deleted_post_is_no_longer_a_source(tmp_path, notice, sources):
    texts, authors = reports("12 dead", 3), ["a", "b", "c"]
    with Store.open(tmp_path / "live.db") as store:
        batch = next(open_stream(frame(texts, authors), ReadOptions()).batches(10)).select(SCHEMA.names())
        posts.add(store.db, batch, 0, (None, None))
        events.write(store.db, event(post_ids=["0", "1", "2"], figures=figures(texts, authors)))
        deletions.honour(store.db, notice, 3)
        assert [(one.post_id, one.authors) for one in events.get(store.db, "ferry").figures] == sources


@pytest.mark.parametrize("method", ["fused", "first-story"])
def test_a_live_run_gives_the_figures_of_a_file(method):
    news = burst(at(day=1, hour=9), 120, hours=2).sort("time")
    toll = pl.format("{} dead in {}", 10 + pl.int_range(pl.len()) // 40 * 5, "text")
    stream = combine(chatter(days=2, posts_per_day=600), news.with_columns(text=toll)).drop("label")
    whole = {one.id: one.figures for one in burstline.detect(stream, method=method) if one.figures}
    assert [[one.value for one in some if one.what == "dead"] for some in whole.values()] == [[10, 15, 20]]
    detector = burstline.Detector(method)
    told = [*(one for part in stream.iter_slices(170) for one in detector.update(part)), *detector.finish()]
    assert [one.figures for one in {one.id: one for one in told}.values() if one.figures] == [*whole.values()]
