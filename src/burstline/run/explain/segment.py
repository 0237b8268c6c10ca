"""Segmenting one text with no stream to count in, to show how the segmenter sees it."""

import math
from typing import NamedTuple

import polars as pl

from burstline.text.ngrams import LONGEST
from burstline.text.phrase_model import GAIN, PhraseModel
from burstline.text.spelling import Spelled
from burstline.text.words import WordReader
from burstline.wikipedia.phrases import Wiki, load_phrases


class ScoredSegment(NamedTuple):
    text: str
    stickiness: float
    link_probability: float
    newsworthiness: float


def segment_text(text: str, lang: str | None = None, wiki: Wiki = None) -> list[ScoredSegment]:
    model = PhraseModel.of(load_phrases(wiki))
    texts = pl.Series([text.encode(errors="replace").decode()])
    spelled = Spelled.of(texts, WordReader(lang).read(texts).languages, model, LONGEST)
    found = spelled.segments
    return [
        ScoredSegment(
            spelled.spell(i),
            float(found.stickiness[i]),
            math.log1p(model.facts[row, GAIN]),
            float(found.newsworthiness[i]),
        )
        for i, row in enumerate(found.ids)
    ]
