"""Putting plain posts and stories into the kernels' memory."""

from functools import cache

import numpy as np

from burstline.detectors.fused.memory import past, rates, search
from burstline.detectors.fused.memory.stories import CHATTER, EVENT, RITUAL, TOPIC
from burstline.detectors.fused.memory.terms import Terms
from burstline.detectors.fused.tuning import MOST_TERMS
from burstline.kernels.compiled import kernel
from tests.naive.fused import Story

compiled = cache(kernel)  # lets Python call an inner function as machine code

# Terms that share no cell, bucket, list or mark.
VOCABULARY = [np.uint32(i << 18 | i << 8 | 8 * (i % 32)) for i in range(1, 201)]


def arrays(vector):
    return np.array(list(vector), np.uint32), np.array(list(vector.values()), np.float32)


def vector_of(rng, vocabulary, size):
    weights = np.array([rng.uniform(0.2, 1) for _ in range(size)])
    return dict(zip(rng.sample(vocabulary, size), (weights / np.linalg.norm(weights)).tolist(), strict=True))


def marks_of(posts):
    """The posts map each term to whether it stands in a hashtag."""
    marks = np.zeros((len(posts), MOST_TERMS), np.uint16)
    for row, post in zip(marks, posts, strict=True):
        row[: len(post)] = [term >> 16 | in_hashtag for term, in_hashtag in post.items()]
    return marks


def count(counts, hours, posts):
    for number, (hour, post) in enumerate(zip(hours, posts, strict=True)):
        compiled(rates.count_post)(counts, number, hour)
        for term in post:
            compiled(rates.count_use)(counts, term)


def remember(earlier, posts, first=0):
    terms = Terms(*[np.zeros(0)] * 3, marks_of([post.terms for post in posts]), np.zeros(0))
    for row, post in enumerate(posts):
        compiled(past.remember)(
            earlier, first + row, terms, row, post.author, post.story, slot_of(post.story)
        )
        for term in post.terms:
            compiled(past.add_use)(earlier, term, first + row)


def slot_of(story):
    return 1 + story % 1000


def place(memory, slot, story):
    table, (keys, weights) = memory.stories, arrays(story.centroid)
    facts = {**vars(story), "terms": len(keys), "squares": weights @ weights}
    for name in facts.keys() - {"centroid"}:
        table.facts[slot][name] = facts[name]
    table.keys[slot, : len(keys)], table.weights[slot, : len(keys)] = keys, weights
    compiled(search.enlist)(memory.search, table, slot, keys, story.last)


def random_stories(rng, memory, count, vocabulary):
    """By slot. They are put in the memory too."""
    stories = {}
    for slot in range(1, count + 1):
        born, middle, last = sorted(rng.uniform(0, 20) for _ in range(3))
        size, status = rng.choice([1, 2, 3, 5, 40]), rng.choice([CHATTER, CHATTER, TOPIC, RITUAL, EVENT])
        centroid = {term: size * weight for term, weight in vector_of(rng, vocabulary, 6).items()}
        stories[slot] = Story(centroid, size, born, last, born + 30, status, middle, own_squares=size)
        place(memory, slot, stories[slot])
    return stories
