import math
import random
from collections import Counter

import numpy as np
import polars as pl
import pytest

from burstline.text.counts import Counts, add_up
from burstline.text.ngrams import count_ngrams, ngrams
from burstline.text.phrase_model import PhraseModel, Phrases
from burstline.text.segments import LISTED_SHARE, PRIOR_WORDS, segment
from burstline.text.words import WordReader
from tests.naive import kernels, twevent

VOCABULARY = ["harbour", "granite", "violin", "falcon"]


def read(*texts):
    return WordReader("en").read(pl.Series(texts))


def key(phrase):
    return list(ngrams(read(" ".join(phrase)), len(phrase)))[-1][1][0]


@pytest.mark.parametrize("seed", range(20))
def test_segmentation_matches_exhaustive_search(seed):
    rng, total = random.Random(seed), 1e7
    post = tuple(rng.choices(VOCABULARY, k=8))
    grams = sorted({post[i : i + size] for size in range(1, 6) for i in range(len(post))})
    uses = {s: rng.randint(5, 10 + 20_000 // 3 ** len(s)) for s in grams}
    links = {s: rng.choice([0, rng.random()]) for s in grams}
    words = read(" ".join(post))
    general = dict(zip(post, words.frequencies.tolist(), strict=True))

    def pr(s):
        own = [general[word] for word in s]
        prior = LISTED_SHARE * min(own) if len(s) > 1 and links[s] else math.prod(own)
        return (uses[s] + PRIOR_WORDS * prior) / (total + PRIOR_WORDS)

    def score(s):
        return twevent.stickiness(s, pr, links.get) if s in uses else -math.inf

    keys = np.array([key(s) for s in grams])
    counts = Counts(keys, np.array(list(uses.values())), total)
    found = segment(
        words, PhraseModel.of(Phrases(keys, np.array(list(links.values())), np.zeros(len(keys))), counts)
    )
    split = [post[first : first + size] for first, size in zip(found.firsts, found.sizes, strict=True)]
    assert sum(split, ()) == post
    assert sum(map(score, split)) == pytest.approx(max(sum(map(score, s)) for s in twevent.splits(post)))
    assert found.stickiness == pytest.approx([score(s) for s in split], rel=1e-4)
    assert found.newsworthiness == pytest.approx(
        [twevent.newsworthiness(s, links.get) for s in split], abs=1e-5
    )


def test_a_post_is_split_alike_alone_and_among_others():
    rng = random.Random(0)
    texts = [
        "".join(
            w + rng.choice("     ,") + " "
            for w in rng.choices([*VOCABULARY, "new", "7"], k=rng.choice([0, 1, 9, 30, 1500]))
        )
        for _ in range(40)
    ]
    model = PhraseModel.of(Phrases(*np.empty((3, 0), np.uint64)), count_ngrams(read(*texts)))
    together = segment(read(*texts), model, details=False)
    alone = [segment(read(text), model) for text in texts]
    assert max(found.sizes.max(initial=0) for found in alone) > 1
    assert [ids.tolist() for ids in np.split(together.ids, together.offsets[1:-1])] == [
        found.ids.tolist() for found in alone
    ]


def test_ngram_counts_match_their_twin_and_add_up():
    rng = random.Random(0)
    texts = [
        "".join(w + rng.choice([" ", " ", ", "]) for w in rng.choices(VOCABULARY, k=5)) for _ in range(40)
    ]
    expected = Counter(gram for text in texts for size in (1, 2, 3) for gram in kernels.ngrams(text, size))
    counts = add_up([count_ngrams(read(*texts))] * 2)
    found = dict(zip(counts.keys, counts.counts, strict=True))
    assert found == {key(gram): 2 * uses for gram, uses in expected.items() if uses > 1}
    assert counts.total == 400
