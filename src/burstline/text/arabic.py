"""A light stemmer for Arabic, which writes "and", "with", "for" and "the" as part of the next word.

Snowball's leaves some of those on, and takes the first letter off names such as Beirut. Here the word list
decides: a letter comes off unless the word is commoner with it than without.
"""

import re

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.kernels.hashing import find_all
from burstline.text.folding import folded
from burstline.text.frequencies import known_languages
from burstline.text.lexicon import lexicon_for
from burstline.text.tokens import tokenise

_JOINED = re.compile("[وفبلك][ء-ي]{3,}")
_ARTICLE = re.compile("^(?:[وف]?(?:[بك]?ال|لل)(?=...))+")
_SUFFIXES = re.compile("(?<=...)(?:ها|هم|ان|ون|ين|وا|[هةيىات]){1,4}$")


def stem_arabic(words: list[str]) -> list[str]:
    words = [folded(word) for word in words]
    rows = list(range(len(words)))
    while rows := [row for row in rows if _JOINED.fullmatch(words[row]) and not _ARTICLE.match(words[row])]:
        whole = pl.Series([words[row] for row in rows])
        rows = np.compress(_frequencies(whole.str.slice(1)) >= _frequencies(whole), rows).tolist()
        for row in rows:
            words[row] = words[row][1:]
    return [_SUFFIXES.sub("", _ARTICLE.sub("", word)) for word in words]


def _frequencies(words: pl.Series) -> Array:
    language, tokens = known_languages().index("ar"), tokenise(words)
    lexicon = lexicon_for(np.array([language]))
    rows = find_all(lexicon.indexes[language], tokens.keys[tokens.offsets[:-1]])
    return np.asarray(lexicon.frequencies[language, rows])
