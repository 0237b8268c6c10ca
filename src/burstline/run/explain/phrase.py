"""Finding a phrase in posts, by the words that the detectors see."""

from collections import Counter

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.text.tokens import NUMBER, WEAK, tokenise
from burstline.text.words import Words, words_of


class Phrase:
    """Stop words and stems depend on the language, so the phrase is read in that of each post."""

    def __init__(self, text: str) -> None:
        self._tokens = tokenise(pl.Series([text.encode(errors="replace").decode()]))
        self._stems: dict[int, Array] = {}
        self._posts: Counter[int] = Counter()  # by language

    def find(self, words: Words) -> Array:
        """Which posts hold the phrase's stems, in order and with only grammar between them."""
        holds = np.zeros(len(words.languages), bool)
        for language, posts in zip(*np.unique(words.languages, return_counts=True), strict=True):
            self._posts[language] += posts
            if len(stems := self._stems_in(language)):
                starts = np.flatnonzero(words.stems == stems[0])
                rows = np.searchsorted(words.offsets, starts, "right") - 1
                fits = (words.languages[rows] == language) & (starts + len(stems) <= words.offsets[rows + 1])
                following = words.stems[starts[fits, None] + np.arange(len(stems))]
                holds[rows[fits][(following == stems).all(axis=1)]] = True
        return holds

    def says_nothing(self) -> bool:
        """Whether it has only stop words, in the commonest language of the posts searched."""
        return any(not len(self._stems[language]) for language, _ in self._posts.most_common(1))

    def _stems_in(self, language: int) -> Array:
        if language not in self._stems:
            words = words_of(self._tokens, np.array([language], np.int8), stems=True)
            only_weak = (words.flags & (WEAK | NUMBER) == WEAK).all()
            self._stems[language] = words.stems[:0] if only_weak else words.stems
        return self._stems[language]
