import runpy
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from burstline import detect
from burstline.describe import kinds
from burstline.describe.background import Background
from burstline.describe.headline import with_languages
from burstline.describe.sample import Past, read_sample
from burstline.evaluation.simulate import simulate
from burstline.findings import Finding
from burstline.methods import METHODS

REPORTS = {
    "conflict": [
        "Rebels shell an army base near Port Elwin",
        "Troops and militants clash, airstrikes follow",
    ],
    "disaster": ["Floods sweep Port Elwin, dozens evacuated", "Rescuers dig through the landslide"],
    "crime": ["Jury convicts Orla Venn of fraud", "Venn sentenced to nine years in prison"],
    "politics": ["Orla Venn wins the election", "Her party will form a coalition in parliament"],
    "business": ["Vennco shares plunge as profits fall", "Vennco in merger talks with its investors"],
    "health": ["Measles outbreak in Port Elwin", "Doctors urge vaccination as infections spread"],
    "science": ["Astronomers discover a new planet", "The telescope spotted it orbiting a nearby star"],
    "sport": ["Elwin Rovers win the league!", "What a goal to finish the championship"],
    "culture": ["Singer Orla Venn announces an album", "New songs and a concert tour from Venn"],
    "occasion": ["Happy birthday, Orla!", "Wishing Orla a very happy day", "Cake for Orla"],
}


def posts_of(texts):
    start = datetime(2024, 5, 1, tzinfo=UTC)
    times = [start + timedelta(minutes=i) for i in range(len(texts))]
    return with_languages(
        pl.DataFrame({"text": texts, "time": times, "lang": pl.Series([None] * len(texts), dtype=pl.String)})
    )


def kinds_of(*groups, after=()):
    """The kinds of these groups of texts, in a stream that began with others."""
    posts, background = posts_of([*after, *(text for group in groups for text in group)]), Background()
    background.add(posts)
    members = np.split(np.arange(len(after), len(posts)), np.cumsum([len(group) for group in groups])[:-1])
    sample = read_sample(members, posts["text"], posts["language"].to_numpy())
    return kinds.kinds_of(sample, Past([Finding("", 0, rows) for rows in members], posts, background))


@pytest.mark.parametrize("kind", REPORTS)
def test_each_kind_is_told(kind):
    assert kinds_of(REPORTS[kind]) == [kind]


def test_events_do_not_bear_on_each_other():
    assert kinds_of([""], *REPORTS.values(), ["https://news.example/1"]) == [None, *REPORTS, None]


def test_chatter_has_no_kind():
    assert kinds_of(["lol I am so sleepy", "ugh same, need coffee", "honestly just want my sofa"]) == [None]


def test_other_languages_have_no_kind():
    french = [
        "Le président et le parlement sont dans une élection",
        "Les élections du président de la région",
    ]
    assert kinds_of(french) == kinds_of([*french, "The president wins the election"]) == [None]
    assert kinds_of([french[0], *REPORTS["sport"]]) == ["sport"]


def test_what_is_new_outweighs_the_streams_subject():
    subject = "as the virus outbreak and its infections spread disease"
    texts = [f"Film festival cancelled {subject}", f"No music awards for actors {subject}"]
    assert kinds_of(texts) == ["health"]
    assert kinds_of(texts, after=[f"Stay home {subject}"] * 300) == ["culture"]


def test_a_cry_takes_the_kind_of_the_streams_subject():
    cries = ["Venn!!! Wow #WorldCup match", "Yesss Venn, what a match #WorldCup"]
    assert kinds_of(cries, after=["Watching the #WorldCup match"] * 300) == ["sport"]


@pytest.mark.parametrize(
    "text",
    ["#HappyNewYear to you", "Eid Mubarak", "It is World Otter Day", "Ten years ago today the mill shut"],
)
def test_formulas_mark_an_occasion(text):
    assert kinds_of([text]) == ["occasion"]


@pytest.mark.parametrize(
    "text",
    [
        "Floods sweep Port Elwin on Christmas Day, dozens evacuated",
        "National guard rescues flood victims this week after the storm",
        "Unhappy day for the victims of the floods and landslides",
    ],
)
def test_news_is_no_occasion_for_naming_a_day(text):
    assert kinds_of([text]) == ["disaster"]


def test_clear_news_is_no_occasion_for_falling_on_one():
    assert kinds_of([*REPORTS["conflict"], "Militants bomb troops on the anniversary"]) == ["conflict"]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_kinds(method):
    events = detect(simulate(seed=1, days=2), method=method).events
    assert any(event.kind for event in events)
    assert all(event.features.occasion == (event.kind == "occasion") for event in events)


def test_the_script_learns_from_headings_and_leaves_out_the_measured_months(tmp_path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_kind_weights.py"))
    headings = [
        "Armed attacks",
        "Disasters",
        "Law",
        "Politics",
        "Business",
        "Health",
        "Science",
        "Sports",
        "Arts",
    ]
    rows = [
        (day, heading, f"{word} {place} (Gazette)")
        for heading, kind in zip(headings, kinds.LEARNT, strict=True)
        for day, word in ((date(2015, 1, 1), kind), (date(2020, 3, 9), "otter"))
        for place in ("here", "there")
    ]
    pl.DataFrame(rows, ["date", "category", "text"], orient="row").write_parquet(tmp_path / "entries.parquet")
    table = script["learn"](script["read_entries"](tmp_path / "entries.parquet"))
    assert {row.pop("word"): max(row, key=row.get) for row in table.to_dicts()} == {
        k: k for k in kinds.LEARNT
    }
