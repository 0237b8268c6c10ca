"""Turning segments back into text that a person can read."""

import html
import re
from typing import NamedTuple

import polars as pl

from burstline.kernels.arrays import Array
from burstline.text.characters import DASHES
from burstline.text.hashtags import LONGEST as LONGEST_TAG
from burstline.text.phrase_model import PhraseModel
from burstline.text.segments import Segments, segment
from burstline.text.tokens import tokenise
from burstline.text.words import Words, words_of

# Where the author of a hashtag marked a new word: Save|The|Ferry, Euro|2020.
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z]|\d+(?![a-z\d]))|(?<=\d)(?=[A-Z])")
_TAG = re.compile(rb"[A-Za-z\d]+")
_DASH = re.compile(f"(?<=[A-Za-z0-9])[{DASHES}](?=[A-Za-z0-9])")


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
        written, done = b"", spans[0][0]
        for start, end in spans:
            if written:
                written += self.text[done:start] or b" " * self.text[start : start + 1].isascii()
            written += self.text[start:end]
            done = end
        return tidied(written.decode())

    def name(self, position: int) -> str:
        """Like `spell`, but where a hashtag has capitals, it is cut only at the words that they mark."""
        first = int(self.segments.firsts[position])
        last = first + int(self.segments.sizes[position]) - 1
        start, end = int(self.words.spans[first, 0]), int(self.words.spans[last, 1])
        opening = self.text.rfind(b"#", max(start - LONGEST_TAG, 0), start) + 1
        tag = _TAG.match(self.text, opening) if opening else None
        if not tag or tag.end() < end or tag[0].islower():
            return self.spell(position)
        cuts = [opening, *(opening + hump.start() for hump in HUMP.finditer(tag[0].decode())), tag.end()]
        whole = self.text[max(cut for cut in cuts if cut <= start) : min(cut for cut in cuts if cut >= end)]
        return tidied(HUMP.sub(" ", whole.decode()))


def tidied(written: str) -> str:
    """A piece of a post as a segment is shown."""
    plain = _DASH.sub("-", html.unescape(written)).replace("#", " ").replace("_", " ")
    return " ".join(plain.lower().split()).removesuffix("'s").removesuffix("’s")
