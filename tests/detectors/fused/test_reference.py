"""The kernels against the plain reference."""

import random
from itertools import pairwise

import numpy as np
import polars as pl
import pytest

from burstline.detectors.fused.method import Fused
from burstline.detectors.fused.tuning import MOST_TERMS, QUERY_TERMS, WORDING_TERMS, Tuning
from burstline.evaluation.simulate import at, combine, event
from burstline.posts import HOUR
from burstline.settings import Settings
from burstline.text.tokens import LINK, MENTION, NUMBER, WEAK
from burstline.text.words import WordReader
from tests.detectors.fused.streams import BLACKOUT, QUAKE, background, converging
from tests.detectors.running import as_posts
from tests.naive.fused import Post, Reference

COMMON = ["river", "bridge", "market", "window", "garden", "doctor", "train", "winter", "coffee", "street"]
# Under this tuning, rules that seldom decide anything in a small stream do.
STRAINED = Tuning(join_on_one=0.6, core=0.4, first_day_cost=12.0, still_bursting=15.0, quiet=0.5)


def sparse_stream(seed, scale):
    """Three days, times `scale`, in so few words that no centroid or list of candidates fills up."""
    rng, rows = random.Random(seed), []

    def invented(count):
        return ["".join(rng.choices("bcdfgklmnprtvz", k=6)) for _ in range(count)]

    def tell(hour, hours, posts, words, authors=10_000):
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        for _ in range(posts):
            text = " ".join(rng.choices(words, weights, k=rng.randint(3, 8)))
            text = rng.choices([text, f"RT @ann: {text}", " ".join(words[:4])], [8, 1, 1])[0]
            rows.append((at(0, hour + hours * rng.random()), f"user{rng.randrange(authors)}", text))

    chatter = invented(1500)
    for _ in range(700):
        text = " ".join(rng.sample(chatter, rng.randint(0, 4))) or "the"
        rows.append((at(0, 72 * scale * rng.random()), f"user{rng.randrange(300)}", text))
    ongoing, recurring, ritual, one, other, shared = (invented(9) for _ in range(6))
    tell(0, 3, 20, ongoing)
    tell(30, 1, 40, ongoing)
    tell(0, 72 * scale, 60, COMMON)  # a lasting topic
    for day in range(3):
        tell(24 * day + 14, 1, 15, ritual)
    for hour in (26, 60 * scale):
        tell(hour, 2, 45, [*recurring, *COMMON[:2]])
    tell(40, 1, 20, invented(6), authors=3)
    tell(45, 2, 15, one)  # two events, which turn out to be one
    tell(45, 2, 15, other)
    tell(46, 2, 50, [word for pair in zip(one, other, strict=True) for word in pair])
    for _ in range(6):  # near the threshold, and a little alike
        words = rng.sample([*invented(5), *rng.sample(shared, 4)], 9)
        tell(rng.uniform(20, 65), rng.uniform(1, 12), rng.randint(6, 25), words, authors=40)
    frame = pl.DataFrame(rows, ["time", "author", "text"], orient="row")
    return combine(frame.with_columns(label=pl.lit(None, pl.String)))


class Searching(Reference):
    """With the one approximation that even a sparse stream meets: merges are sought by the heaviest terms."""

    def candidates(self, story):
        query = set(story.heaviest(QUERY_TERMS))
        others = super().candidates(story)
        return [other for other in others if len(query & other.centroid.keys()) >= 1 + (other.size < 3)]


def by_reference(kind, tuning, posts, words, times):
    reference = kind(dict(zip(words.stems.tolist(), words.frequencies.tolist(), strict=True)), tuning)
    for number, (first, stop) in enumerate(pairwise(words.offsets)):
        kinds = {}
        for stem, flags in zip(words.stems[first:stop].tolist(), words.flags[first:stop], strict=True):
            if not flags & LINK and (flags & NUMBER or not flags & WEAK):
                kinds.setdefault(stem, flags)
        terms = list(kinds)[:MOST_TERMS]
        wording = frozenset([term for term in terms if not kinds[term] & MENTION][:WORDING_TERMS])
        hours = (times[number] - times[0]) / HOUR
        reference.add(Post(hours, posts["author"][number], terms, wording, words.reposts[number]))
    return reference


class Both:
    """What the kernels and the reference make of one stream. Reports are in order of their posts."""

    def __init__(self, stream, kind, tuning):
        posts = as_posts(stream)
        words = WordReader("en").read(posts["text"])
        self.times = posts["time"].to_physical().to_list()
        detector, self.reference = (
            Fused(Settings(), tuning),
            by_reference(kind, tuning, posts, words, self.times),
        )
        self.placement = detector.add(posts, words)
        findings, members = detector.finish()
        found = [(finding, members["number"].gather(finding.members).to_list()) for finding in findings]
        self.found = sorted(found, key=lambda pair: pair[1])
        self.reports = sorted(self.reference.finish().items(), key=lambda pair: pair[1])


@pytest.mark.parametrize("tuning", [Tuning(), STRAINED], ids=["default", "strained"])
@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 1), (3, 4)])
def test_within_their_bounds_the_kernels_do_exactly_what_the_reference_does(seed, scale, tuning):
    both = Both(sparse_stream(seed, scale), Searching, tuning)
    assert both.placement.stories.tolist() == both.reference.placed
    assert list(map(tuple, both.placement.merges.tolist())) == both.reference.merges
    assert [posts for _, posts in both.found] == [posts for _, posts in both.reports]
    assert len(both.found) >= 5
    ids = {report: finding.id for (finding, _), (report, _) in zip(both.found, both.reports, strict=True)}
    for (finding, posts), (report, _) in zip(both.found, both.reports, strict=True):
        assert finding.detected_at == both.times[report.post]
        assert finding.features.evidence == pytest.approx(report.evidence, rel=1e-4)
        expected = report.rate and pytest.approx(report.rate * (posts[-1] - posts[0] + 1), rel=1e-4)
        assert finding.features.expected == expected
        assert len(finding.absorbed) == len(report.absorbed)
        assert finding.follows == ids.get(report.follows)


def test_past_their_bounds_they_find_the_same_events():
    planted = (
        event(at(1, 2 + 5 * i), 80, script=script, seed=i) for i, script in enumerate((QUAKE, BLACKOUT))
    )
    both = Both(combine(background(1.6, 600), *planted, *converging(at(1, 11))), Reference, Tuning())
    assert len(both.found) == len(both.reports) >= 3
    for (finding, posts), (report, plain) in zip(both.found, both.reports, strict=True):
        assert len(np.intersect1d(posts, plain)) > 0.9 * len(np.union1d(posts, plain))
        assert abs(finding.detected_at - both.times[report.post]) < HOUR / 4
