import numpy as np
import polars as pl
import pytest

from burstline import detect
from burstline.cli import main
from burstline.evaluation.scripts import SCRIPTS
from burstline.evaluation.simulate import at, chatter, combine, event
from burstline.events import Confirmation
from burstline.run.confirm import confirm
from burstline.settings import Settings
from burstline.wikipedia.matching import rescored
from tests.wikipedia.pairs import story


@pytest.fixture(scope="module")
def views(tmp_path_factory):
    """Mount Etna spikes in the hour from 62."""
    rng = np.random.default_rng(0)
    usual = {"Glasgow": 90_000, "Mount Etna": 500, "Tea": 100}
    rows = [
        (at(hour=hour + 1), title, rng.poisson(rate * (40 if (title, hour) == ("Mount Etna", 62) else 1)))
        for hour in range(72)
        for title, rate in usual.items()
    ]
    path = tmp_path_factory.mktemp("views") / "views.parquet"
    pl.DataFrame(rows, ["hour_end", "title", "views"], orient="row").write_parquet(path)
    return path


@pytest.fixture(scope="module")
def posts():
    return combine(chatter(days=3), event(at(hour=60), 300, hours=1, script=SCRIPTS[2]))


@pytest.mark.parametrize(
    ("method", "order"), [("first-story", "dcab"), ("twevent", "abcd"), ("fused", "acbd")]
)
def test_each_method_has_its_own_order(method, order):
    events = [story(name, score=score) for name, score in zip("abcd", (90, 50, 40, 0.5), strict=True)]
    found = [None, None, Confirmation("C", at(), 5, 0.5), Confirmation("D", at(), 4, 0.501)]
    events = rescored(events, found, method)
    assert [item.wikipedia for item in events] == found
    assert "".join(item.id for item in sorted(events, key=lambda item: -item.score)) == order


def test_notes_count_the_events_that_the_views_miss(views):
    settings = Settings(pageviews=views)
    events, notes = confirm([story("Mount Etna erupts", hour) for hour in (60, 70, 200, 300)], settings)
    assert [bool(item.wikipedia) for item in events] == [True, False, False, False]
    assert [item.checked for item in events] == [True, False, False, False]
    assert "not checked: 2; checked in part: 1" in notes[1]
    assert "do not cover" not in " ".join(confirm(events[:1], settings)[1])


@pytest.mark.parametrize("method", ["twevent", "first-story"])
def test_detect_confirms_an_event(posts, views, method):
    page = detect(posts, method=method, pageviews=views, timezone="Europe/Rome")[0].wikipedia
    assert (page.title, page.hour.isoformat()) == ("Mount Etna", "2024-03-06T15:00:00+01:00")
    assert (page.views_start.isoformat(), len(page.views)) == ("2024-03-05T15:00:00+01:00", 24 + 10)


def test_a_curve_runs_a_day_either_side_of_its_spike_and_marks_missing_hours(tmp_path):
    spikes, missing = range(30, 200, 53), {20, 85}
    rows = [
        (at(hour=hour + 1), title, views)
        for hour in set(range(230)) - missing
        for title, views in (
            ("Glasgow", 900_000),
            ("Mount Etna", 20_000 if hour in spikes else 500 + hour % 7),
        )
    ]
    pl.DataFrame(rows, ["hour_end", "title", "views"], orient="row").write_parquet(tmp_path / "v.parquet")
    known = {time: views for time, title, views in rows if title == "Mount Etna"}
    stories = [story("Mount Etna erupts", hour - delay) for hour in spikes for delay in (-1, 6)]
    events, _ = confirm(stories, Settings(pageviews=tmp_path / "v.parquet"))
    assert [item.wikipedia.views for item in events] == [
        [known.get(at(hour=hour + step + 1)) for step in range(-24, 25)] for hour in spikes for _ in range(2)
    ]


def test_the_lag_command_finds_the_lag(posts, views, tmp_path, capsys):
    posts.write_parquet(tmp_path / "posts.parquet")
    assert main(["wiki", "lag", str(tmp_path / "posts.parquet"), "--pageviews", str(views)]) == 0
    assert "lags by 2 hours" in capsys.readouterr().out


def test_an_ongoing_topic_is_confirmed_but_not_counted_as_an_event(views):
    result = detect(event(at(hour=60), 300, hours=1, script=SCRIPTS[2]).head(90), pageviews=views)
    assert (result.events, result.ongoing[0].wikipedia.title) == ([], "Mount Etna")
    (confirmed,) = [note for note in result.notes if note.startswith("Wikipedia confirms")]
    assert confirmed.endswith("ongoing topics.")
