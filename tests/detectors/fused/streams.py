"""Invented happenings, and a way to see what the method makes of them."""

from collections import Counter
from datetime import timedelta

import polars as pl

import burstline
from burstline.evaluation.scripts import SCRIPTS, Script
from burstline.evaluation.simulate import chatter, combine, event, topics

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
