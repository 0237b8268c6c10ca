"""The bursts within a story of the fused method, and their extents, in plain Python."""

from collections import Counter
from math import log, sqrt
from typing import NamedTuple

from burstline.detectors.fused import tuning as c
from tests.naive.fused import log_ratio

INSTANT = 1e-3  # the least exposure


class Post(NamedTuple):
    number: int
    joined: int
    terms: dict  # whether each stands in a hashtag
    author: int
    second: float
    exposure: float
    share: float


def developments(posts, is_topic, tuning):
    """The onset, detection, evidence, terms, least terms and unit of each."""
    found, unit, waiting = [], 1.0, 0
    for now in (post for post in posts if post.joined == post.number):
        waiting += 1
        if waiting < 3 * unit:
            continue
        known = [post for post in reversed(posts) if post.joined <= now.number]
        latest, waiting = known[: int(c.PAST * unit)], 0
        pace = len(latest) / (now.second - latest[-1].second + 60)
        by_number = is_topic and now.share < c.BACKGROUND and unit == 1
        clock = [post.number if by_number else post.exposure for post in latest]
        start = 0 if latest == known and known[-1].number < c.WARM_UP else clock[-1]
        best, bar = None, _bar(is_topic, now.share, pace, unit, tuning)
        for scale in (c.LEAST_AUTHORS * 2**window for window in range(c.WINDOWS)):
            size = int(unit * scale)
            if size > len(latest) or (found and latest[size - 1].number <= found[-1][1]):
                break
            for evidence, terms, least in Window(latest, clock, start, scale, unit).readings(bar):
                if evidence > bar:
                    best, bar = (latest[size - 1].number, now.number, evidence, terms, least, unit), evidence
        found += [best] if best else []
        unit = sqrt(max(pace * tuning.thinning, 1))
    return found


def _bar(is_topic, share, pace, unit, tuning):
    if not is_topic:
        return tuning.development
    if share < (c.BACKGROUND if pace * 3600 > tuning.busy else c.SUBJECT):
        return 2 * tuning.development
    return tuning.development + log(max(pace * 86400 / c.PAST, 1)) / unit**2


def is_usual(held):
    return sum(held) > c.SUBJECT * max(len(held), c.KEPT_USES)


class Window:
    """The newest of a story's posts, which are given latest first, against the rest."""

    def __init__(self, posts, clock, start, scale, unit):
        def edge(size):
            return (clock[min(size, len(clock)) - 1] + clock[min(size, len(clock) - 1)]) / 2

        self.posts, self.unit, self.size, self.twice = posts, unit, int(unit * scale), int(unit * scale * 2)
        self.length = clock[0] - edge(self.size) + INSTANT
        self.past, self.just_before = (
            edge(self.size) - start + 1e-9,
            edge(self.size) - edge(self.twice) + 1e-9,
        )

    def evidence(self, observed, held):
        """`held` says which posts count. The usual rate is that of the past, or of just before if higher."""
        behind = sum(held[self.size :]) / self.unit + c.PRIOR_USES
        rate = max(behind / self.past, sum(held[self.size : self.twice]) / self.unit / self.just_before)
        return log_ratio(observed / self.unit, rate * self.length, behind) * sqrt(self.unit)

    def readings(self, bar):
        """The terms that rose most, taken as synonyms and as a phrase."""
        rises = Counter()
        for term in {term for post in self.posts[: int(self.unit * c.LEAST_AUTHORS)] for term in post.terms}:
            held = [term in post.terms for post in self.posts]
            observed = sum(held[: self.size])
            if observed >= c.LEAST_AUTHORS * self.unit / 2 and not is_usual(held[self.size :]):
                rises[term] = self.evidence(observed, held)
        leading = dict((+rises).most_common(c.ALIKE))
        if (apart := sum(leading.values())) <= bar:
            return
        tags = [[post.terms[term] for term in leading if term in post.terms] for post in self.posts]
        one, two = ([len(own) >= least and not all(own) for own in tags] for least in (1, 2))
        independence = 1 - sum(two[self.size :]) / (sum(one[self.size :]) + self.unit)
        for least, held in ((1, one), (2, two)):
            authors = len({self.posts[i].author for i in range(self.size) if held[i]})
            if authors >= int(c.LEAST_AUTHORS * self.unit) and (together := self.evidence(authors, held)):
                yield together + (apart - together) * independence / c.ALIKE, set(leading), least


def onset(exposure, first, detected, later):
    """The split into chatter and burst, each at a steady pace, that is likeliest by Akaike's criterion."""
    last = min(detected + later, len(exposure) - 1)
    opening = exposure[first] - (exposure[detected] - exposure[first])

    def steady(posts, length):
        return posts * log(posts / (length + INSTANT)) - posts - 1 if posts else 0

    def fit(split):
        chatter = steady(split - first, exposure[split] - opening)
        return chatter + steady(last + 1 - split, exposure[last] - exposure[split])

    splits = [split for split in range(first, detected + 1) if last + 1 - split >= c.LEAST_AUTHORS]
    return max(splits, key=fit, default=first)


def extent(posts, first, detected, leading):
    """The members of a burst that was found in posts[first : detected + 1], and how many were expected."""
    hits = [i for i in range(first, len(posts)) if len(leading & posts[i].terms.keys()) >= 2]
    found = sum(hit <= detected for hit in hits) - 1
    start = hits[onset([posts[hit].exposure for hit in hits], 0, found, c.KEPT_USES // 4)]

    before, opening = posts[:first], posts[first : max(detected + 1, first + c.KEPT_USES // 2)]
    ratio = (opening[-1].exposure - opening[0].exposure + INSTANT) / (
        opening[0].exposure - posts[0].exposure + 1
    )
    rises = Counter()
    for term, observed in Counter(term for post in opening for term in post.terms).items():
        held = [term in post.terms for post in before]
        behind = sum(held) + c.PRIOR_USES
        rises[term] = 0 if is_usual(held) else log_ratio(observed, behind * ratio, behind)
    weights = Counter({term: rise / max(rises.values()) for term, rise in rises.most_common(2 * c.KEY_TERMS)})
    like = [
        i
        for i, post in enumerate(posts)
        if leading & post.terms.keys() or sum(weights[term] for term in post.terms) >= 1 / 4
    ]

    members = [i for i in like if i >= start]
    elapsed = [posts[i].exposure - posts[start].exposure for i in members]
    usual = (len(like) - len(members)) / (posts[start].exposure - posts[0].exposure + INSTANT)
    sure = max(sum(i <= detected for i in members), c.LEAST_AUTHORS)
    # It ends when it is furthest ahead of the usual pace, or of a faded one.
    floor = max(usual, sure / (elapsed[sure - 1] + INSTANT) / c.FADED)
    size = max(sure, 1 + max(range(len(members)), key=lambda i: i - floor * elapsed[i]))
    return members[:size], min(usual * elapsed[size - 1], size)


def is_news(posts, first, last, leading, least):
    """Whether the burst in posts[first : last + 1] says something new, or is a fresh rush."""
    earlier, during = (
        [post for post in some if post.joined <= posts[last].joined]
        for some in (posts[max(first - c.PAST, 0) : first], posts[first : last + 1])
    )
    hits = [post for post in during if len(leading & post.terms.keys()) >= least]
    uses, before = (Counter(term for post in some for term in post.terms) for some in (hits, earlier))
    common = {term: n / len(hits) for term, n in uses.items() if n > 1 and n >= c.SUBJECT * len(hits)}
    known = sum(min(share, before[term] / max(len(earlier), 1)) for term, share in common.items())
    if known <= sum(common.values()) / 2:
        return True
    lately = earlier[-c.RUSH * len(during) :]
    pace = (len(during) - 1) / (posts[last].exposure - posts[first].exposure)
    return pace > c.RUSH * len(lately) / (posts[first].exposure - lately[0].exposure)
