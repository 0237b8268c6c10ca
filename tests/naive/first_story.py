"""First story detection as the paper tells it, with dictionaries and lists."""

import math
from collections import Counter, defaultdict, deque


def tf_idf(posts, width):
    """Each list of terms as a unit vector, weighed by the posts up to and including it."""
    holders, vectors = Counter(), []
    for seen, terms in enumerate(posts, 1):
        holders.update(set(terms))
        weights = {t: uses * math.log((seen + 1) / (holders[t] + 0.5)) for t, uses in Counter(terms).items()}
        heaviest = sorted(weights, key=weights.get, reverse=True)[:width]
        norm = math.hypot(*(weights[term] for term in heaviest))
        vectors.append({term: weights[term] / norm for term in heaviest})
    return vectors


def cosine(one, other):
    return sum(weight * other.get(term, 0) for term, weight in one.items())


def nearest_cosines(vectors, buckets, depth=8, recent=2000):
    tables, cosines = defaultdict(lambda: deque(maxlen=depth)), []
    for post, vector in enumerate(vectors):
        own = [tables[key] for key in enumerate(buckets[post])] if vector else []
        votes = Counter(other for bucket in own for other in bucket)
        best = max(
            (cosine(vector, vectors[other]) for other, _ in votes.most_common(3 * len(own))), default=0
        )
        if best <= 0.5:
            best = max([best, *(cosine(vector, other) for other in vectors[max(post - recent, 0) : post])])
        for bucket in own:
            bucket.appendleft(post)
        cosines.append(best)
    return cosines
