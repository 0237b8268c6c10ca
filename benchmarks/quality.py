"""The quality of the fused method, and what each of its ingredients adds.

python -m benchmarks.quality [--ingredients]
"""

import math
from collections.abc import Callable
from datetime import timedelta
from functools import cache

import click
import numpy as np
import polars as pl

from benchmarks.streams import SOURCES
from burstline.detectors.fused.method import Fused
from burstline.detectors.fused.tuning import Tuning
from burstline.evaluation.clustering import score_assignments
from burstline.evaluation.detections import to_detections
from burstline.evaluation.scores import score_events
from burstline.evaluation.scripts import Script
from burstline.evaluation.simulate import at, chatter, combine, event, ritual, topics
from burstline.events import EVENT, Event
from burstline.output.assignments import assignments
from burstline.run.search import replay
from burstline.settings import Settings
from burstline.sources import open_stream, read_labelled

# Settings that switch one ingredient off.
WITHOUT = {
    "nothing": {},
    "rarity in the stream": {"stream_share": 0.0},
    "weight for rising terms": {"surge_weight": 0.0},
    "the higher bar for a young story": {"join_young": 0.0},
    "joining an event on one term": {"join_on_one": math.inf},
    "fading with silence": {"fading": 0.0, "merge_fading": 0.0},
    "merging": {"merge": math.inf, "last_merge": math.inf},
    "the last merge before a report": {"last_merge": Tuning().merge},
    "the need for a main term": {"core": 0.0},
    "the discount for noise": {"noise": 0.0},
    "keeping events apart by time": {"apart": 0.0},
    "the cost of an old story": {"search_cost": 0.0},
    "the cost of a familiar term": {"habit_cost": 0.0},
    "the cost of the first day": {"first_day_cost": 0.0},
    "rituals": {"rituals": 0.0},
    "closing stories": {"quiet": 1e6, "lifetime": 1e6},
}


@cache
def labelled(name: str) -> pl.DataFrame:
    return read_labelled(SOURCES / f"{name}.parquet")


@cache
def background(seed: int) -> pl.DataFrame:
    """The haystack without its events, and with its times reshuffled."""
    return labelled("haystack").filter(pl.col("label").is_null()).with_columns(pl.col("time").shuffle(seed))


@cache
def other_background() -> pl.DataFrame:
    """The haystack's events among Reddit titles, a background that played no part in tuning."""
    times = background(0)["time"]
    titles = pl.read_parquet(SOURCES / "reddit-2013.parquet", columns=["id", "text"]).sample(
        len(times), seed=0
    )
    events = labelled("haystack").drop_nulls("label")
    return pl.concat([events, titles.with_columns(times, id="title" + pl.col("id"))], how="diagonal").sort(
        "time", "id"
    )


def run(posts: pl.DataFrame, tuning: Tuning) -> tuple[list[Event], Callable[[], pl.DataFrame]]:
    stream = open_stream(posts.select("id", "time", "author", "text"))
    events, _, placements = replay(stream, Fused(Settings(), tuning), Settings())
    return [event for event in events if event.status == EVENT], lambda: assignments(stream, placements)


def on_events(posts: pl.DataFrame, tuning: Tuning):
    return score_events(posts, to_detections(run(posts, tuning)[0]))


def on_assignments(name: str, tuning: Tuning):
    return score_assignments(labelled(name), run(labelled(name), tuning)[1]())


def false_alarms(tuning: Tuning, shuffles: int) -> float:
    return float(np.mean([len(run(background(seed), tuning)[0]) for seed in range(shuffles)]))


def repeated_rituals(tuning: Tuning) -> int:
    posts = combine(chatter(9), ritual(at(1, 7), 80, times=8), ritual(at(1, 15), 80, times=2, weekly=True))
    return sum(event.detected_at > at(1) + timedelta(days=1) for event in run(posts, tuning)[0])


def lasting_topics(tuning: Tuning) -> int:
    streams = (combine(chatter(2, 2400, seed=seed), topics(2, seed=seed)) for seed in range(10))
    return sum(len(run(posts, tuning)[0]) for posts in streams)


def matches_apart(tuning: Tuning) -> int:
    wordings = (
        "{Goal|What a goal|Great goal}! $place {lead|score against|go ahead against} $name",
        "{Penalty|Red card|Free kick} for $name against $place",
        "$place v $name {kicks off|is under way|at half time} in the league",
    )
    matches = [Script("match", *teams, wordings) for teams in (("Arsenal", "Everton"), ("Chelsea", "Fulham"))]
    kept = 0
    for seed in range(0, 40, 2):
        parts = (
            event(at(1, 15), 120, hours=2, script=match, seed=seed + i) for i, match in enumerate(matches)
        )
        kept += len(run(combine(chatter(2, 1000), *parts), tuning)[0]) == 2
    return kept


@click.command()
@click.option("--ingredients", is_flag=True, help="Switch each ingredient off in turn.")
def main(ingredients: bool) -> None:
    if not ingredients:
        print("haystack", on_events(labelled("haystack"), Tuning()))
        print("its events among Reddit titles", on_events(other_background(), Tuning()))
        print("events in its background alone", false_alarms(Tuning(), 5))
        for name in ("events2012", "event2018-fr"):
            print(name, on_assignments(name, Tuning()))
        return
    print("| Without | f1 | Repeat alerts | False alarms | Topics | Rituals | Matches | bmf1 | French ami |")
    for name, changes in WITHOUT.items():
        tuning = Tuning(**changes)
        events = on_events(labelled("haystack"), tuning)
        english, french = on_assignments("events2012", tuning), on_assignments("event2018-fr", tuning)
        print(
            f"| {name} | {events.f1:.3f} | {events.repeat_alerts:.2f} | {false_alarms(tuning, 2):g} "
            f"| {lasting_topics(tuning)} | {repeated_rituals(tuning)} | {matches_apart(tuning)} "
            f"| {english.bmf1:.3f} | {french.ami:.2f} |"
        )


if __name__ == "__main__":
    main()
