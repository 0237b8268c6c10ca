"""The steps of the fused method in plain Python, one function for each. Only constants are shared with it.

These keep every post, count exactly and compare with every story. The kernels agree with them for as long
as their sketches, centroids and lists of candidates have room.
"""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import exp, hypot, inf, log, sqrt
from typing import NamedTuple

from burstline.detectors.fused import tuning as c

MINUTE = 1 / 60


class Post(NamedTuple):
    terms: dict  # whether each stands in a hashtag
    author: int
    story: int


@dataclass
class Story:
    centroid: dict
    size: int = 1
    born: float = 0.0
    last: float = 0.0
    limit: float = inf
    status: int = 0  # chatter
    middle: float = 0.0
    own_squares: float = 0.0


def log_ratio(observed, expected, behind):
    """How much likelier two Poisson counts are with a rate each than with one rate, if the later is up."""
    if observed <= expected:
        return 0.0
    counts, lengths = (observed, behind), (expected, behind)
    pooled = sum(counts) / sum(lengths)
    return sum(count * log(count / (pooled * length)) for count, length in zip(counts, lengths, strict=True))


class Rates:
    """What is left of each post, now that the others have come after it."""

    def __init__(self, hours, posts):
        self.posts = posts
        self.long = [(1 - 1 / c.KEPT_POSTS) ** age for age in reversed(range(len(hours)))]
        self.recent = [1.0] * len(hours)
        for number in reversed(range(1, len(hours))):
            self.recent[number - 1] = self.recent[number] * (1 - 1 / min(c.RECENT_POSTS, number / 8 + 10))
        gaps = [later - earlier for earlier, later in pairwise([0, *hours])]
        self.recent_hours = sum(gap * left for gap, left in zip(gaps, self.recent, strict=True)) + MINUTE

    def uses(self, term):
        held = [number for number, post in enumerate(self.posts) if term in post]
        return sum(self.long[number] for number in held), sum(self.recent[number] for number in held)


def posts_a_day(hours):
    """Posts over time, where both fade by a factor of e in a day."""
    posts = sum(exp((hour - hours[-1]) / c.DAY) for hour in hours)
    return posts / (1 - exp(-hours[-1] / c.DAY) + MINUTE / c.DAY)


def exposure(hours):
    """By post. Each is released over the half hour or so after it, and exposure is what has been released.

    Posts with one timestamp share its gain, as if they were as many as those of the timestamp before.
    Any more than that gain 1 at most.
    """
    released = {now: sum(1 - exp(2 * (hour - now)) for hour in hours if hour < now) for now in hours}
    shares = {
        now: (released[now] - released[before]) / hours.count(before) for before, now in pairwise(released)
    }
    sharers = {now: hours.count(before) for before, now in pairwise(released)}
    gains = (
        min(shares.get(hour, 0), 1 if hours[:at].count(hour) >= sharers.get(hour, 0) else float("inf"))
        for at, hour in enumerate(hours)
    )
    return list(accumulate(gains))


def remembered(uses):
    """The latest of these post numbers, and the post after which they are complete."""
    return uses[1 - c.KEPT_USES :], uses[-c.KEPT_USES] if len(uses) >= c.KEPT_USES else -1


def weigh(rates, frequencies, tuning):
    """A post's vector, the usual share of each of its terms, their greatest rise, and whether any is busy."""
    posts, recent_posts = sum(rates.long), sum(rates.recent)
    weights, usual, rises, busy = [], [], [], []
    for term, frequency in frequencies.items():
        long, recent = rates.uses(term)
        in_language, in_stream = c.WORDS_PER_POST * max(frequency, c.RAREST), long / (posts + c.WARM_UP)
        # The language stands in for a warm-up's worth of posts before the stream.
        earlier = (max(long - recent, 0) + c.WARM_UP * in_language) / (posts - recent_posts + c.WARM_UP)
        rises.append(min(max(log((recent + 1) / (earlier * recent_posts + 1)), 0), c.MOST_RISE))
        busy.append(recent / rates.recent_hours > tuning.busy)
        mix = 0 if busy[-1] else tuning.stream_share
        weights.append(-log(mix * in_stream + (1 - mix) * in_language) * (1 + tuning.rise_weight * rises[-1]))
        usual.append(max(in_language, in_stream) if posts > c.WARM_UP else in_language)
    return [weight / hypot(*weights) for weight in weights], usual, max(rises), any(busy)


def add_to_centroid(centroid, vector):
    """Once it is full, a new term takes the place of the lightest if it is as heavy, or wears it down."""
    for term, weight in vector.items():
        if term in centroid or len(centroid) < c.CENTROID_TERMS:
            centroid[term] = centroid.get(term, 0) + weight
        elif weight >= centroid[lightest := min(centroid, key=centroid.get)]:
            del centroid[lightest]
            centroid[term] = weight
        else:
            centroid[lightest] -= weight / 2


def dot(one, other):
    return sum(weight * other.get(term, 0) for term, weight in one.items())


def heaviest(centroid):
    return sorted(centroid, key=centroid.get, reverse=True)


def promise(story, query):
    """How high a story comes among the candidates, or 0. One term shared with a tiny story is chance."""
    shared = query.keys() & story.centroid.keys()
    size = 6 if story.status else min(story.size, 6)
    if len(shared) == 1 and size < 3:
        return 0
    return sum(query[term] ** 2 for term in shared) * (7 + 3 * size) / 25


def is_open(story, now, tuning):
    return now < story.limit and (not story.status or now - story.last < tuning.quiet)


def faded(similarity, story, now, fading):
    usual_gap = (story.last - story.born + c.PRIOR_HOURS) / story.size
    return similarity / (1 + fading * log(1 + (now - story.last) / usual_gap))


def nearest_story(stories, vector, now, tuning):
    """The key of the story that a post joins, or 0; and how near it is to any, where one term counts less."""
    joinable, nearest = {}, 0
    for key, story in stories.items():
        if is_open(story, now, tuning) and promise(story, vector):
            cosine = dot(vector, story.centroid) / hypot(*story.centroid.values())
            similarity = faded(cosine, story, now, tuning.fading)
            if len(vector.keys() & story.centroid.keys()) == 1:
                similarity /= sqrt(2)
            elif similarity > tuning.join:
                joinable[key] = similarity
            nearest = max(nearest, similarity)
    return max(joinable, key=joinable.get, default=0), nearest


def key_terms(centroid, hours, posts):
    rates = Rates(hours, [post.terms for post in posts])
    most = c.BACKGROUND * (sum(rates.long) + c.WARM_UP)
    return [term for term in heaviest(centroid) if rates.uses(term)[0] <= most][: c.KEY_TERMS]


def strongest_burst(story, keys, hours, posts):
    """Evidence, onset, observed, expected and rate, for the best anchor and onset."""
    least = min(max(c.LEAST_AUTHORS, sqrt(posts_a_day(hours)) / c.WARM_UP), c.KEPT_USES / 3)
    bursts = []
    for anchor in keys[: c.ALIKE]:
        uses, horizon = remembered([number for number, post in enumerate(posts) if anchor in post.terms])
        hits = [number for number in uses if _combines(posts[number], keys)]
        # Where the memory runs out, half of it is kept for the past.
        for onset in reversed(hits[-c.KEPT_USES // 2 :] if len(uses) == c.KEPT_USES - 1 else hits):
            window = [posts[number] for number in hits if number >= onset]
            authors = len({post.author for post in window})
            own = sum(post.story == story for post in window)
            if authors < least or own < len(window) / 2 or window[0].author in {p.author for p in window[1:]}:
                continue
            # Time is counted in the posts that are not hits.
            during = 1 + sum(number not in hits for number in range(onset, len(posts)))
            before = 1 + sum(number not in hits for number in range(horizon + 1, onset))
            behind = len(hits) - len(window) + c.PRIOR_USES
            expected = behind / before * during * authors / (authors - 1)
            rate = behind / (onset - horizon)
            bursts.append((log_ratio(authors, expected, behind), onset, authors, expected, rate))
    return max(bursts, key=lambda burst: burst[0], default=(0, 0, 0, 0, 0))


def _combines(post, keys):
    in_hashtag = [post.terms[key] for key in keys if key in post.terms]
    return len(in_hashtag) > 1 and not all(in_hashtag)
