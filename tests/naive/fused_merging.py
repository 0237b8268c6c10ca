"""Which stories of the fused method merge, and which bursts are rituals, in plain Python."""

from math import exp, hypot, sqrt

from burstline.detectors.fused import tuning as c
from burstline.detectors.fused.memory.stories import EVENT, RITUAL, TOPIC
from tests.naive.fused import dot, faded, heaviest, is_open

FOUND = {RITUAL, EVENT}


def likeness(one, other):
    """The cosine of two centroids, less the length that unrelated posts would have given them."""

    def signal(story):
        squares = dot(story.centroid, story.centroid)
        return sqrt(max(squares - story.own_squares, c.LEAST_SIGNAL * squares))

    shared = one.centroid.keys() & other.centroid.keys()
    return dot(one.centroid, other.centroid) / signal(one) / signal(other) if len(shared) > 1 else 0


def uses_a_main_term(story, of):
    least = c.MAIN_TERM / 4 * hypot(*story.centroid.values())
    return any(story.centroid.get(term, 0) >= least for term in heaviest(of.centroid)[:2])


def attraction(story, other, now, bursting, tuning):
    statuses = {story.status, other.status}
    if not is_open(other, now, tuning) or (TOPIC in statuses and statuses & FOUND):
        return 0
    similarity = faded(likeness(story, other), other, now, 2 * tuning.fading)
    if statuses == {TOPIC}:
        return 4 * similarity
    if not (uses_a_main_term(story, other) or uses_a_main_term(other, story)):
        return 0
    if other.status in FOUND and (bursting or story.status in FOUND):
        together = exp(-abs(story.middle - other.middle) / c.PRIOR_HOURS)
        similarity *= (1 - tuning.apart * (1 - together)) * (2 if bursting else 1)
    return similarity


def partner(stories, key, now, bursting, tuning):
    pulls = {
        k: attraction(stories[key], other, now, bursting, tuning) for k, other in stories.items() if k != key
    }
    return max((k for k in pulls if pulls[k] > tuning.merge), key=pulls.get, default=0)


def usual_posts(earlier, keys, now):
    """A burst's usual posts if it has a rhythm, or 0."""

    def is_alike(terms):
        return len(set(keys) & set(terms)) >= min(c.ALIKE, len(keys))

    recent = [burst for burst in earlier if now - burst["hour"] <= c.KEPT_DAYS * c.DAY + c.RITUAL_MARGIN]
    echoes = [
        (days, burst["posts"])
        for days in range(1, c.KEPT_DAYS + 1)
        for burst in recent
        if abs(now - days * c.DAY - burst["hour"]) <= c.RITUAL_MARGIN and is_alike(burst["terms"])
    ]
    lags = {days for days, _ in echoes}
    has_rhythm = any(days in (1, 7) or days + 1 in lags or 2 * days in lags for days in lags)
    return max(posts for _, posts in echoes) if has_rhythm else 0
