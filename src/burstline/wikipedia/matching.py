"""Matching events to the Wikipedia titles that spike near them (Osborne et al., section 3.3).

A headline and a title are vectors of their words, weighted by rarity in the headline's language.
"""

from collections.abc import Container, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

from burstline.events import Confirmation, Event
from burstline.kernels.arrays import row_of_items
from burstline.methods import METHODS, Confirmed
from burstline.posts import TIME
from burstline.text.lexicon import WEAK_FREQUENCY
from burstline.text.tokens import HASHTAG, LINK, MENTION, WEAK, tokenise
from burstline.text.words import WordReader, Words, words_of
from burstline.wikipedia.phrases import Wiki, other_names

DELAYS = range(-1, 7)  # hours from an event to a spike that may confirm it
MIN_SIMILARITY = 0.25

# Shares of a title's squared length that lie in the shared words. Below the first, one of these words must
# be enough alone: "Breitbart" confirms Andrew Breitbart, but "Wall Street" not 40 Wall Street.
_WHOLE_TITLE, _PART_OF_TITLE = 0.9, 0.6
_PARTS = 10  # times rarer must that word be, since many more titles hold a word than consist of it
_POST_WORDS = 10  # a word is in about this many times its frequency of all posts
_FEWEST_RIVALS = 10_000  # so a lone word is never enough if it is commoner than 1 in 100,000
_QUALIFIER = r"\s+\([^()]*\)$"  # "(film)" tells pages apart, and is no part of the name
_ONSET = 0.25  # of an event's peak volume


def match(
    events: Sequence[Event], spikes: pl.DataFrame, lang: str | None = None, wiki: Wiki = None
) -> list[Confirmation | None]:
    """Each event's nearest title among `spikes` (hour, title, views, z), or None if it could be chance."""
    # The words must be too rare to turn up in a post by chance, even once among all the titles tried.
    needed, needed_alone = ((pl.col("rivals") * times).clip(_FEWEST_RIVALS).log() for times in (1, _PARTS))
    whole = (pl.col("title_share") >= _WHOLE_TITLE) & (pl.col("rarity") >= needed)
    part = (pl.col("title_share") >= _PART_OF_TITLE) & (pl.col("rarest") >= needed_alone)
    best = (
        candidates(events, spikes, DELAYS, lang, wiki)
        .filter(pl.col("similarity") >= MIN_SIMILARITY, whole | part)
        .with_columns(pl.col("similarity").round(3))
        .sort("similarity", "hour", "views", "title", descending=[True, False, True, False])
        .unique("event", keep="first")
    )
    found: list[Confirmation | None] = [None] * len(events)
    for event, title, hour, z, similarity in best.select("event", "title", "hour", "z", "similarity").rows():
        found[event] = Confirmation(title, hour.astimezone(events[event].start.tzinfo), z, similarity)
    return found


def rescored(
    events: list[Event], found: list[Confirmation | None], method: str, top: float = 1.0
) -> list[Event]:
    """The events with their pages. `top` is the highest score among the run's other events."""
    top, rule = max([top, *(event.score for event in events)]), METHODS[method].confirmed

    def score(event: Event, page: Confirmation) -> float:
        if rule is Confirmed.LEADS:
            return round(top * (1 + page.similarity), 6)
        return round(event.score * (1 + page.similarity), 6) if rule is Confirmed.RISES else event.score

    return [
        replace(event, wikipedia=page, score=score(event, page)) if page else event
        for event, page in zip(events, found, strict=True)
    ]


def with_coverage(events: list[Event], tested: Container[datetime]) -> list[Event]:
    """The events with `checked` set, given the hours that were tested for spikes."""

    def is_covered(event: Event) -> bool:
        onset = onset_hour(event)
        return all(onset + timedelta(hours=delay) in tested for delay in DELAYS)

    return [replace(event, checked=event.checked or is_covered(event)) for event in events]


def onset_hour(event: Event) -> datetime:
    """The UTC hour in which an event took off. A stray post may come long before that."""
    least = _ONSET * max(event.volume)
    rise = next(i for i, posts in enumerate(event.volume) if posts >= least) / len(event.volume)
    start, end = event.start.astimezone(UTC), event.end.astimezone(UTC)
    return (start + rise * (end - start)).replace(minute=0, second=0, microsecond=0)


def hours_near(events: Sequence[Event], delays: range) -> pl.DataFrame:
    """A row for each event (by its position) and delay, with the hour that this leads to."""
    onsets = pl.Series("hour", [onset_hour(event) for event in events], TIME).to_frame()
    return (
        onsets.with_row_index("event")
        .join(pl.DataFrame({"delay": delays}), how="cross")
        .with_columns(pl.col("hour") + pl.col("delay") * timedelta(hours=1))
    )


def candidates(
    events: Sequence[Event], spikes: pl.DataFrame, delays: range, lang: str | None = None, wiki: Wiki = None
) -> pl.DataFrame:
    """A row for each event and name of a spiking page that share a word and are one of `delays` apart."""
    near = hours_near(events, delays)
    spikes = spikes.cast({"hour": TIME}).join(near, on="hour", how="semi")
    named = spikes.with_columns(name=pl.col("title").str.replace(_QUALIFIER, ""))
    renamed = spikes.join(other_names(wiki, spikes["title"]), on="title", maintain_order="left")
    spikes = pl.concat([named, renamed]).with_row_index("spike")
    rivals = near.join(spikes.group_by("hour").len(), on="hour").group_by("event").agg(rivals=pl.sum("len"))

    words = WordReader(lang).read(pl.Series([event.headline for event in events], dtype=pl.String))
    headlines = _vectors(words, "event").join(near, on="event")
    tokens = tokenise(spikes["name"])
    shared = []
    for language in set(words.languages.tolist()) or {0}:
        titles = _vectors(words_of(tokens, np.full(len(spikes), language, np.int8)), "spike")
        titles = titles.join(spikes.select("spike", "hour"), on="spike")
        shared.append(headlines.join(titles, on=["language", "key", "hour"], suffix="_title"))
    return (
        pl.concat(shared)
        .group_by("event", "spike", "delay")
        .agg(
            similarity=(pl.col("weight") * pl.col("weight_title")).sum(),
            title_share=pl.col("weight_title").pow(2).sum(),
            rarity=pl.sum("rarity"),
            rarest=pl.max("rarity"),
            telling=pl.any("telling"),
        )
        .filter("telling")
        .join(spikes, on="spike")
        .join(rivals, on="event")
    )


def _vectors(words: Words, name: str) -> pl.DataFrame:
    """A row for each distinct word of each text, with its weight in a vector of length 1."""
    rows, weak = row_of_items(words.offsets), words.flags & WEAK != 0
    frequencies = np.maximum(words.frequencies.astype(np.float64), weak * WEAK_FREQUENCY)  # numbers are weak
    columns = {
        name: rows.astype(np.uint32),
        "language": words.languages[rows],
        "key": words.keys,
        "rarity": -np.log(_POST_WORDS * frequencies),
        "telling": ~weak,
    }
    rarity = pl.col("rarity")
    return (
        pl.DataFrame(columns)
        .filter(words.flags & (HASHTAG | MENTION | LINK) == 0)
        .unique([name, "key"], keep="first", maintain_order=True)
        .with_columns(weight=rarity / rarity.pow(2).sum().over(name).sqrt())
    )
