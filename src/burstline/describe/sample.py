"""Some posts of each event, read again in full to choose its headline and its name."""

from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, offsets_of
from burstline.text.tokens import Tokens, tokenise
from burstline.text.words import Words, words_of

SAMPLE = 200  # posts of an event at most, spread evenly over it


class Sample(NamedTuple):
    groups: Array  # event i has the posts groups[i]:groups[i + 1]
    rows: Array  # where they are among the posts that they were drawn from
    texts: pl.Series
    tokens: Tokens
    words: Words


def read_sample(members: list[Array], texts: pl.Series, languages: Array) -> Sample:
    picked = [rows[:: -(-len(rows) // SAMPLE)] for rows in members]
    rows = np.concatenate(picked)
    texts = texts.gather(rows)
    tokens = tokenise(texts)
    groups = offsets_of(np.array([len(some) for some in picked]))
    return Sample(groups, rows, texts, tokens, words_of(tokens, languages[rows], spans=True))
