"""Twevent's equations as the paper prints them."""

import math
from collections import Counter
from itertools import combinations
from statistics import mean


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def stickiness(s, pr, q):
    """Equations 2 to 4."""
    if len(s) == 1:
        return math.exp(q(s)) * sigmoid(2 * math.log10(pr(s)))
    scp = math.log10(pr(s) ** 2 / mean(pr(s[:i]) * pr(s[i:]) for i in range(1, len(s))))
    return (len(s) - 1) / len(s) * math.exp(q(s)) * sigmoid(scp)


def splits(words):
    """Every candidate of equation 1."""
    if not words:
        yield []
    for size in range(1, len(words) + 1):
        for rest in splits(words[size:]):
            yield [words[:size], *rest]


def newsworthiness(s, q):
    """Definition 3."""
    return max(math.exp(q(s[i:j])) for i, j in combinations(range(len(s) + 1), 2)) - 1


def bursty_probability(f, n, p):
    """Equations 6 and 7, and Definition 1."""
    expected, sigma = n * p, math.sqrt(n * p * (1 - p))
    if f <= expected:
        return 0
    return 1 if f >= expected + 2 * sigma else sigmoid(10 * (f - (expected + sigma)) / sigma)


def cosine(a, b):
    norms = math.hypot(*a.values()) * math.hypot(*b.values())
    return sum(a[word] * b.get(word, 0) for word in a) / norms if norms else 0


def similarity(a, b, posts):
    """Equations 9 and 10. A post is its sub-window, its segments and its words."""
    holders = Counter(word for _, _, words in posts for word in set(words))

    def tweets(s, m):
        return [words for at, segments, words in posts if at == m and s in segments]

    def weight(s, m):
        return len(tweets(s, m)) / sum(s in segments for _, segments, _ in posts)

    def document(s, m):
        counts = Counter(word for words in tweets(s, m) for word in words)
        return {word: count * math.log(len(posts) / holders[word]) for word, count in counts.items()}

    subwindows = {at for at, _, _ in posts}
    return sum(weight(a, m) * weight(b, m) * cosine(document(a, m), document(b, m)) for m in subwindows)


def clusters(similar, k):
    """Each connected group of mutual neighbours, with the sum of its edges."""
    nodes = range(len(similar))
    near = [sorted((b for b in nodes if row[b] > 0), key=lambda b: -row[b])[:k] for row in similar]
    edges = [(a, b) for a, b in combinations(nodes, 2) if a in near[b] and b in near[a]]
    groups = []
    for edge in map(set, edges):
        groups = [g for g in groups if not g & edge] + [edge.union(*(g for g in groups if g & edge))]
    return {tuple(sorted(g)): sum(similar[a][b] for a, b in edges if a in g) for g in groups}
