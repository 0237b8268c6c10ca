"""Posts' text in a figure: never read as TeX, cut to fit, and set in fonts that have its script."""

import unicodedata
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from burstline.wording import plain, unescaped

_POINTS = 72  # in an inch
_LONGEST = 400  # characters; no line holds more
_BOX = "\N{WHITE SQUARE}"
_JOINERS = "\N{ZERO WIDTH NON-JOINER}"  # part of Persian spelling


class Lettering:
    """For the texts of one figure."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._families: list[str] = list(mpl.rcParams["font.family"])
        self._missing = {letter for text in texts for letter in _clean(text)}
        for family in self._families:
            self._missing -= _letters_of(family)
        while self._missing and (best := self._best_font()):
            self._families.append(best)
            self._missing -= _letters_of(best)
        if lost := sorted(filter(str.isalnum, self._missing)):
            warnings.warn(
                f"No installed font has {unicodedata.name(lost[0], 'one letter')}, so the figure has boxes. "
                f"Install a font for that script, such as Noto, and delete {mpl.get_cachedir()}.",
                stacklevel=5,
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

    def _best_font(self) -> str | None:
        """Of the installed fonts, the one with most of what is missing. Matplotlib's own are for formulas."""
        fonts = font_manager.fontManager.ttflist
        names = {font.name for font in fonts if not font.fname.startswith(mpl.get_data_path())}
        covered = {name: len(self._missing & _letters_of(name)) for name in names | {"DejaVu Sans"}}
        best = min(covered, key=lambda name: (-covered[name], "Sans" not in name, len(name), name))
        return best if covered[best] else None


def _clean(text: str) -> str:
    """Without the invisible characters that join and colour emoji."""
    return "".join(
        letter
        for letter in plain(unescaped(text))[:_LONGEST]
        if letter in _JOINERS
        or not (unicodedata.category(letter)[0] == "C" or "\ufe00" <= letter <= "\ufe0f")
    )


def _letters_of(family: str) -> frozenset[str]:
    weights = [font.weight for font in font_manager.fontManager.ttflist if font.name == family]
    weight = 400 if not weights or 400 in weights else weights[0]  # asking for another is logged
    return _letters_in(font_manager.findfont(FontProperties(family=[family], weight=weight)))


@cache
def _letters_in(path: str) -> frozenset[str]:
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))


def _width(text: str, style: dict[str, Any]) -> float:
    return (
        text_to_path.get_text_width_height_descent(text, style["fontproperties"], ismath=False)[0] / _POINTS
    )
