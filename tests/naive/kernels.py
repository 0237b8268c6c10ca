"""Plain versions of the kernels that are not Twevent's own."""

import math
import re
from collections import Counter


def number(values):
    distinct = list(dict.fromkeys(values))
    return [distinct.index(value) for value in values], [values.index(value) for value in distinct]


def holders(rows, groups, size):
    return [len({g for row, g in zip(rows, groups, strict=True) if i in row}) for i in range(size)]


def tokens(text):
    """Only for words, numbers, mentions and web links that spaces or commas set apart."""
    return re.findall(r"https?://[^\s,]+|@?\w+", text)


def ngrams(text, size):
    clauses = [clause.split() for clause in text.split(",")]
    return [tuple(words[i : i + size]) for words in clauses for i in range(len(words) - size + 1)]


def elected(posts, usual):
    """Each post is its vote and its sentences, and a sentence is its fitness and its set of terms."""
    holder, scores = None, []
    for count in range(1, len(posts) + 1):
        voters = [(vote, set().union(*(terms for _, terms in own))) for vote, own in posts[:count] if own]
        weights = Counter()
        for term in usual:
            if len(votes := [vote for vote, terms in voters if term in terms]) > 1:
                share = max(sum(votes) - 0.8, 0.01) / sum(vote for vote, _ in voters)
                weights[term] = math.sqrt(share * math.log(1 + share / usual[term]))
        sentences = [sentence for _, own in posts[:count] for sentence in own]
        scores = [fitness * (0.01 + sum(weights[term] for term in terms)) for fitness, terms in sentences]
        if scores and (holder is None or max(scores) > 1.1 * scores[holder]):
            holder = scores.index(max(scores))
    return scores, holder
