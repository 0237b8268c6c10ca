"""Silent when nothing happens, at any volume."""

import math

import polars as pl
import pytest

from burstline.evaluation.simulate import at, chatter, event, ritual, spam
from tests.detectors.fused.streams import QUAKE, Outcome, background

pytestmark = pytest.mark.parametrize("volume", [300, 3000, 30_000])


def burst(volume):
    return round(3 * math.sqrt(volume))


def test_lasting_topics(volume):
    """Chance alone makes a topic burst now and then. The documented bound is two in eleven days."""
    assert sum(len(Outcome(background(4, volume, seed)).events) for seed in range(3)) <= 2


@pytest.mark.parametrize(("weekly", "times", "days"), [(False, 4, 5), (True, 2, 9)])
def test_a_ritual_once_seen(volume, weekly, times, days):
    rituals = ritual(at(1, 7), burst(volume), times=times, weekly=weekly)
    outcome = Outcome(background(days, volume), rituals.with_columns(label=pl.lit("ritual")))
    assert {found.detected_at.date() for found in filter(outcome.label, outcome.events)} == {at(1).date()}


@pytest.mark.parametrize("accounts", [1, 2, 4])
def test_a_burst_from_a_few_accounts(volume, accounts):
    few = pl.format("account{}", pl.int_range(pl.len()) % accounts)
    varied = event(at(1, 15), burst(volume), script=QUAKE).with_columns(author=few)
    adverts = spam(at(1, 9), burst(volume), accounts=accounts)
    assert Outcome(chatter(2, volume), adverts, varied).labels() == []


def test_a_jump_in_volume(volume):
    posts = background(2.5, 5 * volume)
    thinned = posts.filter((pl.col("time") >= at(2)) | (pl.int_range(pl.len()) % 10 == 0))
    assert Outcome(thinned).labels() == []


@pytest.mark.parametrize("gap", [0.3, 3])
def test_the_end_of_a_gap(volume, gap):
    posts = background(3 + gap, volume).filter(~pl.col("time").is_between(at(2), at(2 + gap)))
    after = [found for found in Outcome(posts).events if at(2) < found.detected_at < at(2.25 + gap)]
    assert [found.headline for found in after] == []
