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


def most_central(posts, weight):
    vectors = [{w: weight[w] / math.hypot(*(weight[v] for v in set(post))) for w in post} for post in posts]
    centroid = sum(map(Counter, vectors), Counter())
    closeness = [round(sum(x * centroid[w] for w, x in vector.items()), 5) for vector in vectors]
    return closeness.index(max(closeness))
