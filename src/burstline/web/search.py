"""Finding the words that a reader typed. `output/static/search.js` does the same in a report."""

import re
import unicodedata

import polars as pl

from burstline.text.folding import folded

_TERM = re.compile(r'["“”„«»]([^"“”„«»]+)["“”«»]|([^\s"“”„«»]+)')
# Only scripts with case get edges. The rest have no spaces, or join particles to their words.
_EDGE = r"[^\p{Ll}\p{N}]"
_GAP = r"[^\p{L}\p{N}]+"
_SHORT = 4  # letters. "war" begins too many other words.


def holding(texts: pl.Series, query: str, *others: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Which rows have every term in `texts`, and which have each there or in `others`. All are folded."""
    named = anywhere = pl.repeat(True, len(texts), eager=True)
    for quoted, bare in set(_TERM.findall(folded(query))):
        if not (words := _words(quoted or bare)):
            continue
        found = []
        if quoted or len(words[-1]) <= _SHORT:
            found = [_matches(column, words, whole=True) for column in (texts, *others)]
        if not quoted and not any(column.any() for column in found):  # it may be half typed
            found = [_matches(column, words, whole=False) for column in (texts, *others)]
        named, anywhere = named & found[0], anywhere & pl.select(pl.any_horizontal(found)).to_series()
    return named, anywhere


def _words(term: str) -> list[str]:
    kinds = map(unicodedata.category, term)
    kept = (sign if kind[0] in "LNM" or kind == "So" else " " for sign, kind in zip(term, kinds, strict=True))
    return "".join(kept).split()


def _matches(texts: pl.Series, words: list[str], whole: bool) -> pl.Series:
    before = f"(?:^|{_EDGE})" * _has_edge(words[0][0])
    after = f"(?:$|{_EDGE})" * (whole and _has_edge(words[-1][-1]))
    found = texts.str.contains(max(words, key=len), literal=True)  # far quicker than the pattern
    rows = found.arg_true()
    return found.scatter(rows, texts[rows].str.contains(before + _GAP.join(words) + after))


def _has_edge(sign: str) -> bool:
    return sign.islower() or sign.isdigit()
