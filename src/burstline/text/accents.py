"""What a word list says of accents. Snowball needs them, but a stem must not depend on who typed them."""

from functools import cache

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, offsets_of
from burstline.text.characters import LOWER, alphabet
from burstline.text.folding import folded

ENDING = 3  # letters
_ALPHABETS_END = 0x1100  # Hangul begins here, and its syllables fold to letters without losing anything
_SAMPLE = 20_000  # words, which show nearly all of a language's endings


@cache
def _accented_letters() -> list[str]:
    classes, plain = alphabet().classes[:_ALPHABETS_END], alphabet().folded[:_ALPHABETS_END]
    changed = (plain[:, 0] != np.arange(_ALPHABETS_END)) | (plain[:, 1] != 0)
    return [chr(code) for code in np.flatnonzero(changed & (classes == LOWER))]


def _has_accent(words: pl.Series) -> pl.Series:
    return words.str.contains(f"[{''.join(_accented_letters())}]")


def accented_spellings(words: pl.Series) -> list[Array]:
    """The UTF-8 of these words end to end, and its offsets. A word without accents takes no bytes."""
    kept = _has_accent(words)
    text = np.frombuffer(words.filter(kept).str.join("").cast(pl.Binary).item(), np.uint8)
    return [text, offsets_of(words.str.len_bytes().to_numpy() * kept.to_numpy()).astype(np.uint32)]


def accented_endings(words: pl.Series) -> Array:
    """The endings that usually have accents, as rows of (folded, written). Words come commonest first."""
    counts = words.head(_SAMPLE).str.tail(ENDING).alias("ending").value_counts().sort("count", "ending")
    plain = dict(counts.filter(~_has_accent(counts["ending"])).rows())
    usual = {}
    for ending, count in counts.filter(_has_accent(counts["ending"])).rows():  # the commonest comes last
        if count > plain.get(bare := folded(ending), 0):
            usual[bare] = ending
    return np.array(list(usual.items()), np.str_)
