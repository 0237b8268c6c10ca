"""One event, one id."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from burstline.evaluation.scripts import SCRIPTS
from burstline.evaluation.simulate import at, campaign, chatter, combine, event, simulate
from tests.detectors.fused.streams import BLACKOUT, QUAKE, Outcome, converging
from tests.detectors.running import Run, as_posts


@pytest.mark.parametrize("posts_per_day", [300, 3000, 30_000])
def test_each_planted_event_is_found_once(posts_per_day):
    outcome = Outcome(simulate(seed=2, days=6, posts_per_day=posts_per_day))
    assert [label for label in outcome.labels() if label in outcome.planted()] == outcome.planted()
    for found in filter(outcome.label, outcome.events):
        assert outcome.purity(found) > 0.9
        assert outcome.coverage(found) > 0.7


def test_the_event_reported_first_absorbs_its_twin():
    posts = as_posts(combine(chatter(2), *converging(at(1, 12))))
    run = Run().feed(posts, 20)
    [survivor] = (found for found in run.finish()[0].values() if found.status == "event")
    first, *later = (found for found in run.reported.values() if found.status == "event")
    assert later
    assert (survivor.id, survivor.detected_at) == (first.id, first.detected_at)
    assert sorted(survivor.absorbed) == sorted(found.id for found in later)
    assert {post for found in later for post in found.post_ids} <= set(survivor.post_ids)


def test_assignments_give_the_story_after_merges():
    outcome = Outcome(chatter(2), *converging(at(1, 12)))
    [found] = outcome.events
    assert found.absorbed
    assert outcome.result.assignments().filter(pl.col("id").is_in(found.post_ids))["story"].n_unique() == 1


def test_two_matches_at_the_same_hour_mostly_stay_apart():
    """They are told in the very same words but for the teams, so their first posts may fall together."""
    wordings = (
        "{Goal|What a goal|Great goal}! $place {lead|score against|go ahead against} $name",
        "$place {v|against|versus} $name {kicks off|is under way|at half time} in the league",
        "{Penalty|Red card|Free kick} for $name against $place",
        "Come on $place, {beat|finish off|get past} $name",
    )
    matches = [
        replace(QUAKE, kind="match", place=home, name=away, wordings=wordings)
        for home, away in (("Arsenal", "Everton"), ("Chelsea", "Fulham"))
    ]
    apart = 0
    for seed in range(0, 12, 2):
        parts = (event(at(1, 15), 120, hours=2, script=one, seed=seed + i) for i, one in enumerate(matches))
        outcome = Outcome(chatter(2), *parts)
        is_pure = min(map(outcome.purity, outcome.events)) > 0.85
        apart += is_pure and sorted(outcome.labels()) == ["match-arsenal", "match-chelsea"]
    assert apart >= 5


def test_midnight_does_not_split_an_event():
    outcome = Outcome(chatter(3), event(at(1, 23.3), 120, script=QUAKE))
    [found] = outcome.events
    assert found.start < at(2) < found.end
    assert outcome.coverage(found) > 0.9


def test_a_fresh_burst_after_a_quiet_spell_follows_the_first():
    parts = [event(at(1, 9), 80, script=QUAKE), event(at(3, 20), 80, script=QUAKE, seed=1)]
    outcome = Outcome(chatter(5), *parts, event(at(4, 9), 80, script=BLACKOUT, seed=2))
    first, second, other = sorted(outcome.events, key=lambda found: found.start)
    assert [first.follows, second.follows, other.follows] == [None, first.id, None]
    assert first.end < at(2) < second.start


def test_a_recurring_event_is_still_found_after_months():
    """The history and the clock of the index wrap round, and closed stories pile up under the same terms."""
    starts = [at(2 + 9 * i, 12) for i in range(20)]
    parts = (event(start, 40, script=QUAKE, seed=i) for i, start in enumerate(starts))
    outcome = Outcome(chatter(175, 300), *parts)
    found = sorted(filter(outcome.label, outcome.events), key=lambda found: found.start)
    assert [one.start.date() for one in found] == [start.date() for start in starts]
    assert min(one.posts for one in found) >= 30


def test_an_event_outlives_the_reuse_of_every_slot():
    outcome = Outcome(chatter(1.2, 200_000), event(at(hour=8), 600, hours=20, script=QUAKE))
    [found] = filter(outcome.label, outcome.events)
    assert outcome.result.assignments()["story"].n_unique() > 2 * 65_536
    assert outcome.coverage(found) > 0.9
    assert outcome.purity(found) > 0.9


def test_a_copy_campaign_ranks_low_and_is_marked():
    outcome = Outcome(chatter(2), campaign(at(1, 6), 500), event(at(1, 15), 40, script=QUAKE))
    news, slogan = outcome.events
    assert (outcome.label(news), news.mostly_copies) == (QUAKE.label, False)
    assert "petition" in slogan.first_post
    assert (slogan.mostly_copies, slogan.independent_authors) == (True, 1)
    assert slogan.copies == slogan.posts - 1


def test_sensitivity_moves_the_threshold():
    sizes = enumerate((7, 9, 12, 16, 25, 60))
    parts = [event(at(1, 3 * i), size, script=SCRIPTS[i], seed=i) for i, size in sizes]
    low, usual, high = (Outcome(chatter(2), *parts, sensitivity=level) for level in (0.15, None, 4))
    assert set(low.labels()) < set(usual.labels()) <= set(high.labels())
    assert Outcome(chatter(2), *parts, sensitivity=1).events == usual.events


@pytest.mark.parametrize("year", [1970, 9999])
def test_a_stray_date_loses_no_event(year):
    stray = chatter(1)[:1].with_columns(time=pl.lit(datetime(year, 1, 1, 0, 20, tzinfo=UTC)))
    outcome = Outcome(chatter(2), event(at(1, 12), 80, script=QUAKE), stray)
    assert outcome.labels() == [QUAKE.label]
    assert at(1, 12) < outcome.events[0].detected_at < at(1, 12) + timedelta(hours=1)
