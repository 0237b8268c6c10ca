"""Posts' text in a figure: never read as TeX, cut to fit, and set in fonts that have its script."""

import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from burstline.wording import plain, unescaped

_POINTS = 72  # in an inch
_LONGEST = 400  # characters; no line holds more
_BOX = "\N{WHITE SQUARE}"
_NON_JOINER = "\N{ZERO WIDTH NON-JOINER}"  # part of Persian spelling


class Lettering:
    """For the texts of one figure."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._families: list[str] = list(mpl.rcParams["font.family"])
        self._missing = {letter for text in texts for letter in _clean(text)}
        for family in self._families:
            self._missing -= _letters_in(font_manager.findfont(FontProperties(family=[family])))
        while self._missing:
            family, letters = max(_installed(), key=lambda font: len(self._missing & font[1]))
            if not self._missing & letters:
                break
            self._families.append(family)
            self._missing -= letters
        if lost := sorted(filter(str.isalnum, self._missing)):
            warnings.warn(
                f"No installed font has {unicodedata.name(lost[0], 'one letter')}, so the figure has boxes. "
                f"Install a font for that script, such as Noto, and delete {mpl.get_cachedir()}.",
                stacklevel=6,
            )

    def style(self, size: float, weight: str = "normal") -> dict[str, Any]:
        """The options of a matplotlib text. Few fonts of other scripts come in bold."""
        weight = weight if self._families == mpl.rcParams["font.family"] else "normal"
        font = FontProperties(family=self._families, size=size, weight=weight)
        return {"fontproperties": font, "parse_math": False, "usetex": False}

    def lines(self, text: str, style: dict[str, Any], inches: float, most: int = 1) -> list[str]:
        """Up to `most` lines of that width, with an ellipsis if there was more."""
        # Emoji and other symbols that no font has are no loss.
        drawn = (_BOX * letter.isalnum() if letter in self._missing else letter for letter in _clean(text))
        rest = " ".join("".join(drawn).split())
        lines: list[str] = []
        while rest and len(lines) < most:
            stop, end = len(rest), ""
            while stop > 1 and (width := _width(rest[:stop] + end, style)) > inches:
                stop, end = max(int(stop * inches / width), 1), "…" * (len(lines) == most - 1)
            if stop < len(rest) and (space := rest.rfind(" ", stop * 2 // 3, stop + 1)) > 0:
                stop = space
            lines.append(rest[:stop].rstrip(" ,") + end if end else rest[:stop])
            rest = rest[stop:].lstrip()
        return lines or [""]

    def phrases(self, phrases: list[str], style: dict[str, Any], inches: float, before: str = "") -> str:
        """As many whole ones as fit on a line, or else the start of the first."""
        texts = (f"{before} {', '.join(phrases[:count])}" for count in range(len(phrases), 0, -1))
        lines = [self.lines(text, style, inches)[0] for text in texts]
        return next((line for line in lines if not line.endswith("…")), lines[-1])


def _clean(text: str) -> str:
    """Without the invisible characters that join and colour emoji."""
    return "".join(
        letter
        for letter in plain(unescaped(text))[:_LONGEST]
        if letter == _NON_JOINER
        or not (unicodedata.category(letter)[0] == "C" or "\ufe00" <= letter <= "\ufe0f")
    )


def _installed() -> Iterator[tuple[str, frozenset[str]]]:
    """Upright fonts and their letters, sans-serif first. Of matplotlib's own, the rest are for formulas."""
    fonts = font_manager.fontManager.ttflist
    for font in sorted(fonts, key=lambda font: ("Sans" not in font.name, len(font.name), font.name)):
        is_for_text = font.name == "DejaVu Sans" or not font.fname.startswith(mpl.get_data_path())
        if is_for_text and (font.style, font.stretch) == ("normal", "normal") and font.weight in (400, 500):
            yield font.name, _letters_in(font_manager.FontPath(font.fname, font.index))


@lru_cache(16)
def _letters_in(path: str) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


def _width(text: str, style: dict[str, Any]) -> float:
    return (
        text_to_path.get_text_width_height_descent(text, style["fontproperties"], ismath=False)[0] / _POINTS
    )
