"""Invented happenings, and a way to see what the method makes of them."""

from collections import Counter
from datetime import timedelta

import numpy as np
import polars as pl

import burstline
from burstline.evaluation.scripts import SCRIPTS, Script
from burstline.evaluation.simulate import at, chatter, combine, event, topics

QUAKE, BLACKOUT = SCRIPTS[:2]


def background(days, posts_per_day=3000, seed=0):
    """Chatter, and lasting topics."""
    on_topics = posts_per_day // 5
    return combine(chatter(days, posts_per_day - on_topics, seed=seed), topics(days, on_topics, seed=seed))


def converging(start):
    """Two reports with no word in common, then posts that show them to be one happening."""
    blast = "{Loud|Huge|Big} explosion at the Tarvik refinery{, windows shattered|, sirens wailing|}"
    cloud = "{Thick|Black|Acrid} toxic cloud {drifts|hangs|spreads} over Melbury harbour"
    both = "Tarvik refinery explosion {sends|leaves|spreads} toxic cloud over Melbury harbour"
    return [
        event(start + timedelta(minutes=delay), posts, hours=2, script=script, seed=delay)
        for delay, posts, wording in ((0, 25, blast), (10, 25, cloud), (50, 80, both))
        for script in [Script("blast", "Tarvik", "", (wording,))]
    ]


TALK = (
    "Tarvik {against|versus|facing} Melbury {is tense|looks even|needs pace|drags on|lacks bite|gets rough}",
    "{Watching|Enjoying|Following|Streaming} Tarvik Melbury {at home|in the pub|with dad|on the bus|at work}",
)
TURNS = (
    "{Goal|What a goal|Stunning goal} Okonedo {header|scores|volley}, Tarvik {lead|ahead of|stun} Melbury",
    "{Red card|Straight red card|Harsh red card} Lindqvist {sent off|dismissed|tackle}, Tarvik Melbury",
    "{Penalty|Late penalty|Soft penalty} {saved|stopped|parried} by keeper Vasquez, Tarvik Melbury",
)


def match(start, hours, posts):
    """Steady talk, with three turns."""
    talk = event(start, posts, reposts=0, script=Script("talk", "Tarvik", "", TALK))
    offsets = np.sort(np.random.default_rng(0).random(posts)) * hours * 3600e6
    words = chatter(1, posts, seed=9)["text"].str.split(" ").list.head(3).list.join(" ")
    talk = talk.with_columns(
        time=start + pl.Series(offsets.astype(np.int64)).cast(pl.Duration("us")),
        text=words + " " + talk["text"],
    )
    turns = [
        event(
            at(hour=hours * (n + 1) / 4) + (start - at()),
            posts // 12,
            hours=hours / 15,
            script=script,
            seed=n,
        )
        for n, turn in enumerate(TURNS)
        for script in [Script("turn", "Tarvik", "", (turn,))]
    ]
    return [talk, *turns]


class Outcome:
    """The result of a run on some parts of a stream."""

    def __init__(self, *parts, **options):
        self.posts = combine(*parts)
        self.result = burstline.detect(self.posts.drop("label"), lang="en", **options)
        self.events, self.ongoing = self.result.events, self.result.ongoing

    def rows(self, found):
        return self.posts.filter(pl.col("id").is_in(found.post_ids))

    def label(self, found):
        return Counter(self.rows(found)["label"]).most_common(1)[0][0]

    def labels(self):
        """Of the events, in order of time; the headline of one that was not planted."""
        return [self.label(found) or found.headline for found in sorted(self.events, key=lambda e: e.start)]

    def planted(self):
        return self.posts["label"].drop_nulls().unique(maintain_order=True).to_list()

    def purity(self, found):
        return (self.rows(found)["label"] == self.label(found)).sum() / found.posts

    def coverage(self, found):
        return self.purity(found) * found.posts / (self.posts["label"] == self.label(found)).sum()
