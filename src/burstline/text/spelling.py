"""Turning segments back into text that a person can read."""

import html
from typing import NamedTuple

import polars as pl

from burstline.kernels.arrays import Array
from burstline.text.phrase_model import PhraseModel
from burstline.text.segments import Segments, segment
from burstline.text.tokens import tokenise
from burstline.text.words import Words, words_of


class Spelled(NamedTuple):
    """A few posts, segmented again with a record of where each word stands."""

    text: bytes
    words: Words
    segments: Segments

    @staticmethod
    def of(texts: pl.Series, languages: Array, model: PhraseModel, longest: int) -> "Spelled":
        tokens = tokenise(texts)
        words = words_of(tokens, languages, spans=True)
        return Spelled(tokens.text.tobytes(), words, segment(words, model, longest))

    def spell(self, position: int) -> str:
        """A segment as its post wrote it, glue included, in lower case and with hashtags spaced out."""
        first = int(self.segments.firsts[position])
        spans = self.words.spans[first : first + int(self.segments.sizes[position])].tolist()
        written, done = b"", -1
        for start, end in spans:
            if 0 <= done <= start:  # pairs of unspaced characters overlap instead
                written += self.text[done:start] or b" " * self.text[start : start + 1].isascii()
            written += self.text[max(start, done) : end]
            done = end
        return tidied(written.decode())


def tidied(written: str) -> str:
    """A piece of a post as a segment is shown."""
    plain = html.unescape(written).replace("#", " ").replace("_", " ")
    return " ".join(plain.lower().split()).removesuffix("'s").removesuffix("’s")
