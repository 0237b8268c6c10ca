"""Plain versions of the fused method's statistics."""

import math


def log_ratio(observed, expected, behind):
    """Two Poisson samples, with exposures `expected` and `behind`: a rate for each against one for both."""

    def likelihood(count, mean):
        return count * math.log(mean) - mean

    if observed <= expected:
        return 0.0
    rate = (observed + behind) / (expected + behind)
    apart = likelihood(observed, observed) + likelihood(behind, behind)
    return apart - likelihood(observed, rate * expected) - likelihood(behind, rate * behind)


def uses(hours, term):
    """The posts that hold a term, in hours that are lists of posts."""
    return sum(term in post for hour in hours for post in hour)


def sharing(stories, query, least):
    """The stories with at least this many of the query's terms, those with most of its weight first."""
    held = {slot: [query[term] ** 2 for term in terms if term in query] for slot, terms in stories.items()}
    return sorted((slot for slot in held if len(held[slot]) >= least), key=lambda slot: -sum(held[slot]))
