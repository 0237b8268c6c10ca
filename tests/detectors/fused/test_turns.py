"""What bursts within an event, or against the stream's own subject."""

from datetime import timedelta

import polars as pl
import pytest

from burstline.evaluation.scripts import Script
from burstline.evaluation.simulate import at, chatter, event, ritual, spam
from tests.detectors.fused.streams import QUAKE, Outcome, background, match


def delays(parts, turns):
    """For each turn, the time until the first part that begins with it was detected."""
    return [
        min(p.detected_at - start for p in parts if abs(p.start - start) < timedelta(minutes=1))
        for start in (turn["time"].min() for turn in turns)
    ]


def test_the_turns_of_a_subject_are_events():
    talk, *turns = match(at(), 2, 3000)
    outcome = Outcome(talk, *turns)
    assert max(delays(outcome.events, turns)) < timedelta(minutes=1)
    assert {outcome.label(topic) for topic in outcome.ongoing} == set(talk["label"])


@pytest.mark.parametrize("posts", [1500, 3000, 12_000])  # slow, on the edge of busy, and quick
def test_a_turn_gives_one_event(posts):
    talk, *turns = match(at(), 2, posts)
    starts = [found.start for found in Outcome(talk, *turns).events]
    for turn in turns:
        assert sum(abs(start - turn["time"].min()) < timedelta(minutes=2) for start in starts) == 1


def test_a_match_in_a_crowd_is_one_event_with_developments():
    talk, *turns = match(at(), 0.5, 3000)
    [found] = Outcome(chatter(1 / 48, 48 * 12_000), talk, *turns).events
    assert max(delays(found.developments, turns)) < timedelta(minutes=1)
    assert all(set(part.post_ids) <= set(found.post_ids) for part in found.developments)


def test_another_wording_of_the_same_report_is_no_development():
    report = "Minister Okonedo tests positive for Tarvik fever"
    wordings = (
        report,
        f"{report}, palace spokesman confirms",
        "Deputy Lindqvist resigns over Tarvik fever, Okonedo",
    )
    parts = (
        event(
            at(1, 15 + delay / 2),
            posts,
            hours=3,
            reposts=0,
            script=Script("ill", "Tarvik", "", (wording,)),
            seed=delay,
        )
        for delay, posts, wording in zip((0, 1, 2), (300, 60, 60), wordings, strict=True)
    )
    listed = [part for found in Outcome(chatter(2), *parts).events for part in (found, *found.developments)]
    assert [("resigns" in part.headline) for part in sorted(listed, key=lambda part: part.start)] == [
        False,
        True,
    ]


def test_an_event_begins_with_its_first_report():
    stray = event(at(1, 2), 1, script=QUAKE, seed=5)
    quake = event(at(1, 15), 120, script=QUAKE)
    [found] = Outcome(chatter(2), stray, quake).events
    assert found.start == quake["time"].min()
    assert found.start <= found.peak <= found.end


def test_a_ritual_is_news_when_it_is_far_larger_than_usual():
    usual, large = ritual(at(1, 7), 60, times=2), ritual(at(3, 7), 400, times=1, seed=1)
    outcome = Outcome(background(4), pl.concat([usual, large]).with_columns(label=pl.lit("ritual")))
    assert {found.start.date() for found in filter(outcome.label, outcome.events)} == {
        at(1).date(),
        at(3).date(),
    }


def test_the_same_words_at_another_hour_are_no_ritual():
    quakes = (event(start, 80, script=QUAKE, seed=i) for i, start in enumerate((at(1, 3), at(4, 15))))
    assert Outcome(chatter(5), *quakes).labels() == [QUAKE.label] * 2


def test_a_flood_of_adverts_is_no_topic():
    assert Outcome(chatter(2, 300), spam(at(1, 9), 200, accounts=3)).ongoing == []
