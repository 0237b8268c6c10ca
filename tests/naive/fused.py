"""The whole fused method in plain Python: weigh, join, merge, test, report. Start at `Reference.add`.

It shares only its constants with the kernels. They do the same in bounded time and memory, and so
approximate it in these ways:

- A centroid keeps 48 terms. Once it is full, a new term contests the lightest place. Here it keeps all.
- A post or a story is compared with 16 candidates at most, found through short lists of the stories that
  lately used its terms (a story's ten heaviest). Here it is compared with every open story.
- The history is a sketch, whose counts can be too high. Here they are exact.
- There is room for 65,535 stories, and for 1,024 events that a later one may follow. Here none is dropped.
- Terms, authors and wordings are hashes, and weights have single precision.
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from math import exp, inf, log, sqrt
from statistics import mean
from typing import NamedTuple

from burstline.detectors.fused import tuning as c


class Post(NamedTuple):
    time: float  # hours since the first post
    author: str
    terms: list  # its first MOST_TERMS distinct stems, less links and stop words
    wording: frozenset  # the first WORDING_TERMS of those that are not mentions
    repost: bool


class Burst(NamedTuple):
    evidence: float = 0.0
    onset: int = 0  # the number of its first post, or 0 if the whole story is part of it
    rate: float | None = None  # the usual share of posts with a key term


@dataclass
class Author:
    name: str
    post: int  # the number of their first post in the story
    hour: int  # its place in the history
    terms: list
    wording: frozenset
    weight: float


@dataclass(eq=False)
class Report:
    """An event or an ongoing topic. It has those of its story's posts that are numbered first:stop."""

    post: int  # the number of the post at which it was reported
    evidence: float
    rate: float | None = None
    first: int = 0
    stop: float = inf
    follows: "Report | None" = None
    absorbed: list = field(default_factory=list)


@dataclass(eq=False)
class Story:
    number: int  # of its first post
    born: float
    limit: float  # when it closes whatever happens
    last: float = 0.0
    burst: float = -inf  # when it last was bursting
    posts: dict = field(default_factory=dict)  # the time of each, by its number
    centroid: Counter = field(default_factory=Counter)  # the sum of its posts' vectors
    own_squares: float = 0.0  # the centroid's squared length, if its posts had nothing in common
    authors: list = field(default_factory=list)  # newest first
    next_merge: int = c.FIRST_MERGE
    event: Report | None = None
    topic: Report | None = None

    @property
    def size(self):
        return len(self.posts)

    @property
    def squares(self):
        return dot(self.centroid, self.centroid)

    def heaviest(self, count):
        return [term for term, _ in self.centroid.most_common(count)]

    def is_copy(self, wording):
        return any(author.wording == wording for author in self.authors)


class History:
    """How many posts held each term, for each hour that had posts."""

    def __init__(self):
        self.hours, self.posts, self.counts = [], [], []
        self.newest, self.oldest = -1, 0

    def begin(self, hour):
        self.hours.append(hour)
        self.posts.append(0)
        self.counts.append(Counter())
        self.newest += 1
        self.oldest = max(0, len(self.hours) - c.HISTORY_HOURS)

    def count(self, terms):
        self.posts[-1] += 1
        self.counts[-1].update(terms)

    def uses(self, term, first, stop=None):
        return sum(counts.get(term, 0) for counts in self.counts[first:stop])

    def volume(self, first, stop=None):
        return sum(self.posts[first:stop])

    def place(self, hour):
        """Of this hour, or the next that had posts."""
        return bisect_left(self.hours, hour, self.oldest, self.newest)

    def posts_an_hour(self):
        return mean(self.posts[-c.DAY - 1 : -1] or [0])


def dot(one, other):
    return sum(weight * other.get(term, 0) for term, weight in one.items())


def log_ratio(observed, expected, behind):
    """Two Poisson samples, with exposures `expected` and `behind`: a rate for each against one for both."""

    def likelihood(count, mean):
        return count * log(mean) - mean

    if observed <= expected:
        return 0.0
    rate = (observed + behind) / (expected + behind)
    apart = likelihood(observed, observed) + likelihood(behind, behind)
    return apart - likelihood(observed, rate * expected) - likelihood(behind, rate * behind)


def faded(similarity, story, now, fading):
    usual_gap = (story.last - story.born + c.PRIOR_HOURS) / story.size
    return similarity / (1 + fading * log(1 + (now - story.last) / usual_gap))


class Reference:
    def __init__(self, frequencies, tuning):
        """`frequencies` has each term's share of the words of the language."""
        self.frequencies, self.tuning = frequencies, tuning
        self.history, self.stories = History(), []
        self.number, self.now, self.warm = -1, 0.0, False
        self.placed, self.merges = [], []  # each post's story; and (story, the one that absorbed it)

    def add(self, post):
        self.number, self.now = self.number + 1, post.time
        if int(self.now) not in self.history.hours[-1:]:
            self.history.begin(int(self.now))
            if self.number >= c.LEAST_HISTORY:
                self.end_warm_up()
        vector = self.weigh(post)
        self.history.count(post.terms)
        if not vector:
            self.placed.append(self.number)
            return

        story = self.nearest(vector) or self.start_story()
        self.placed.append(story.number)
        new_author = self.join(story, post, vector)
        if story.size >= story.next_merge:
            story = self.merge(story, reporting=False)

        burst, passed = self.test(story) if new_author else (Burst(), False)
        if passed:
            story = self.merge(story, reporting=True)
            story.event = story.event or self.report(story, burst)
        if story.event:
            story.event.evidence = max(story.event.evidence, burst.evidence)

    def finish(self):
        """Every event and ongoing topic, with the numbers of its posts."""
        self.end_warm_up()
        return {
            report: sorted(number for number in story.posts if report.first <= number < report.stop)
            for story in self.stories
            for report in filter(None, (story.topic, story.event))
        }

    # Weigh

    def weigh(self, post):
        weights = {t: self.rarity(t) * (1 + self.tuning.surge_weight * self.rise(t)) for t in post.terms}
        length = sqrt(dot(weights, weights))
        return {term: weight / length for term, weight in weights.items()}

    def rarity(self, term):
        past, share = self.history, self.tuning.stream_share
        settled = past.oldest, max(past.newest // 2, past.newest - c.UNSETTLED_HOURS)
        in_stream = past.uses(term, *settled) / (past.volume(*settled) + c.PRIOR_POSTS)
        in_language = c.WORDS_PER_POST * max(self.frequencies[term], c.RAREST)
        return 1 - log(share * in_stream + (1 - share) * in_language)

    def rise(self, term):
        past, lately = self.history, max(0, self.history.newest - c.RECENT_HOURS)
        earlier = past.uses(term, past.oldest, lately) + self.prior_uses(term) + c.PRIOR_USES
        expected = past.volume(lately) * earlier / (past.volume(past.oldest, lately) + c.PRIOR_POSTS)
        return min(max(log((past.uses(term, lately) + 1) / (expected + 1)), 0), c.MOST_RISE)

    def prior_uses(self, term):
        return c.PRIOR_POSTS * c.WORDS_PER_POST * self.frequencies[term]

    # Join

    def open_stories(self):
        return [story for story in self.stories if self.now < self.closes_at(story)]

    def closes_at(self, story):
        closes = story.burst + self.tuning.quiet
        return min(closes if story.event else max(closes, story.born + self.tuning.lifetime), story.limit)

    def limit(self):
        least, most = c.LONGEST_HOURS
        return self.now + min(max(c.LONGEST_POSTS / max(self.history.posts_an_hour(), 1), least), most)

    def start_story(self):
        self.stories.append(Story(self.number, self.now, self.limit()))
        return self.stories[-1]

    def nearest(self, vector):
        tuning, near = self.tuning, {}
        for story in self.open_stories():
            if shared := len(vector.keys() & story.centroid):
                cosine = dot(vector, story.centroid) / sqrt(story.squares)
                similarity = faded(cosine, story, self.now, tuning.fading)
                enough = shared > 1 or ((story.event or story.topic) and similarity > tuning.join_on_one)
                if enough and similarity > tuning.join + tuning.join_young / story.size:
                    near[story] = similarity
        return max(near, key=near.get, default=None)

    def join(self, story, post, vector):
        """Return whether the author is new to the story."""
        worth = self.tuning.copy if story.is_copy(post.wording) else 1
        length = worth * len(vector) / c.USUAL_TERMS
        story.centroid.update({term: weight * length for term, weight in vector.items()})
        story.own_squares += length**2
        story.posts[self.number] = story.last = self.now
        weight = self.tuning.copy if post.repost else worth
        author = Author(post.author, self.number, self.history.newest, post.terms, post.wording, weight)
        return self.add_author(story, author)

    def add_author(self, story, author):
        for known in story.authors:
            if known.name == author.name:
                known.weight *= self.tuning.copy
                return False
        story.authors = sorted([*story.authors, author], key=lambda one: -one.post)[: c.KEPT_AUTHORS]
        return True

    # Merge

    def merge(self, story, reporting):
        """Return what remains when the story has merged with each that is like it."""
        story.next_merge = int(c.MERGE_GROWTH * story.size) + 1
        while other := self.partner(story, reporting):
            # The event reported first survives, or else the larger story.
            story, other = sorted([story, other], key=lambda s: (s.event.post if s.event else inf, -s.size))
            self.absorb(story, other)
        return story

    def candidates(self, story):
        return [other for other in self.open_stories() if other is not story]

    def partner(self, story, reporting):
        tuning, margins = self.tuning, {}
        for other in self.candidates(story):
            needed = tuning.last_merge if reporting and other.event else tuning.merge
            margin = self.likeness(story, other) / needed
            if margin and (self.uses_core(story, other) or self.uses_core(other, story)):
                margins[other] = faded(margin, other, self.now, tuning.merge_fading)
                if other.event and (reporting or story.event):
                    hours = abs(mean(story.posts.values()) - mean(other.posts.values()))
                    margins[other] *= 1 - tuning.apart * (1 - exp(-hours / c.APART_HOURS))
        return max((other for other in margins if margins[other] > 1), key=margins.get, default=None)

    def likeness(self, story, other):
        """The cosine of two centroids, with their sampling noise discounted."""

        def signal(one):
            return one.squares - min(self.tuning.noise * one.own_squares, c.MOST_NOISE * one.squares)

        if len(story.centroid.keys() & other.centroid) < 2:
            return 0
        return dot(story.centroid, other.centroid) / sqrt(signal(story) * signal(other))

    def uses_core(self, story, other):
        most = max(story.centroid[term] for term in other.heaviest(2))
        return most >= self.tuning.core * sqrt(story.squares)

    def absorb(self, story, gone):
        self.stories.remove(gone)
        self.merges.append((gone.number, story.number))
        story.posts |= gone.posts
        story.centroid.update(gone.centroid)
        story.own_squares += gone.own_squares
        story.last, story.burst = max(story.last, gone.last), max(story.burst, gone.burst)
        for author in gone.authors:
            if story.is_copy(author.wording):
                author.weight = min(author.weight, self.tuning.copy)
            self.add_author(story, author)
        story.event, story.topic = merged(story.event, gone.event), merged(story.topic, gone.topic)

    # Test

    def test(self, story):
        """The story's strongest burst, and whether that makes it a new event."""
        past, tuning = self.history, self.tuning
        threshold = tuning.threshold + tuning.volume_cost * log(max(past.posts_an_hour() / c.USUAL_VOLUME, 1))
        threshold += tuning.first_day_cost * (past.newest < c.DAY)
        for rituals in (0, tuning.rituals):
            burst = self.strongest_burst(story, rituals)
            if burst.evidence > tuning.still_bursting:
                story.burst = self.now
            if story.event or burst.evidence <= threshold:
                return burst, False
        return burst, True

    def strongest_burst(self, story, rituals):
        bursts = [self.burst_of(story, authors, rituals) for authors in self.windows(story)]
        best = max(bursts, key=lambda burst: burst.evidence, default=Burst())
        is_whole = len(story.authors) < c.KEPT_AUTHORS
        if bursts and is_whole and bursts[-1].evidence > c.WHOLE_STORY * best.evidence:
            return best._replace(onset=0)
        return best

    def windows(self, story):
        """The last 5, 7, 10, 14 ... authors, and all of them, while enough history comes before them."""
        due = c.LEAST_AUTHORS
        for count in range(c.LEAST_AUTHORS, len(story.authors) + 1):
            authors = story.authors[:count]
            if count >= min(due, len(story.authors)) and sum(a.weight for a in authors) >= c.LEAST_WEIGHT:
                due = c.WINDOW_GROWTH * count
                if self.history.volume(self.history.oldest, authors[-1].hour) >= c.LEAST_HISTORY:
                    yield authors

    def burst_of(self, story, authors, rituals):
        past, first = self.history, authors[-1]
        window = self.number - first.post + 1 + min(past.posts_an_hour() / c.SLACK_PARTS, c.MOST_SLACK)
        known, evidence, rates = past.volume(past.oldest, first.hour), 0, []
        for term in story.heaviest(c.KEY_TERMS):
            observed = sum(author.weight for author in authors if term in author.terms)
            earlier = past.uses(term, past.oldest, first.hour)
            behind = earlier + 1 + self.prior_uses(term)
            rate = max(behind / (known + c.PRIOR_POSTS), earlier / known)
            again = rituals * self.ritual(term, first.hour, rate)
            ratio = log_ratio(observed, rate * window + again, behind + again)
            evidence += (ratio - self.tuning.habit_cost * log(1 + earlier)) / c.KEY_TERMS
            rates.append(rate)
        if not story.event:
            evidence -= self.tuning.search_cost * log(story.size / len(authors))
        return Burst(evidence, first.post, mean(rates))

    def ritual(self, term, began, rate):
        """The term's extra uses in the same hours yesterday or last week."""
        past, extra = self.history, [0]
        for lag in c.RITUAL_LAGS:
            first = past.place(past.hours[began] - lag - c.RITUAL_MARGIN)
            stop = past.place(past.hours[-1] + 1 - lag + c.RITUAL_MARGIN)
            extra.append(past.uses(term, first, stop) - rate * past.volume(first, stop) - 1)
        return max(extra)

    # Report

    def report(self, story, burst):
        story.burst, story.limit = self.now, self.limit()
        recent = [other for other in self.stories if other.event and self.now - other.last < c.FOLLOW_HOURS]
        alike = [other for other in recent if self.likeness(story, other) > self.tuning.merge]
        follows = max(alike, key=lambda other: self.likeness(story, other)).event if alike else None
        if story.topic:
            story.topic.stop, follows = min(story.topic.stop, self.number), story.topic
        return Report(self.number, burst.evidence, burst.rate, burst.onset, follows=follows)

    def end_warm_up(self):
        """List the stories whose key terms are far commoner than in the language, as ongoing topics."""
        for story in [] if self.warm else self.stories:
            weight = sum(author.weight for author in story.authors)
            if len(story.authors) >= c.LEAST_AUTHORS and weight >= c.LEAST_WEIGHT:
                evidence = sum(self.surprise(story, t) for t in story.heaviest(c.KEY_TERMS)) / c.KEY_TERMS
                story.topic = Report(self.number, evidence) if evidence > c.TOPIC_THRESHOLD else None
        self.warm = True

    def surprise(self, story, term):
        posts, users = self.history.volume(0), [author for author in story.authors if term in author.terms]
        rate = c.WORDS_PER_POST * max(c.JARGON * self.frequencies[term], c.TOPIC_RAREST)
        if self.frequencies[term] < c.UNLISTED:  # the other posts must say how common it is
            own = len(users) / len(story.authors) * story.size
            rate = max(rate, (self.history.uses(term, self.history.oldest) - own) / posts)
        observed, expected = sum(user.weight for user in users), rate * (posts - story.authors[-1].post)
        return observed * log(observed / expected) - observed + expected if observed > expected else 0


def merged(report, gone):
    if report and gone:
        report.absorbed += [gone, *gone.absorbed]
        report.first, report.stop = min(report.first, gone.first), min(report.stop, gone.stop)
        report.evidence = max(report.evidence, gone.evidence)
        report.follows = None if report.follows in report.absorbed else report.follows
    return report or gone
