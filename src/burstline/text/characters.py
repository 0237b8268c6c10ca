"""Reading one character of UTF-8 or HTML, and what it is to the tokeniser."""

import unicodedata
from functools import cache
from html.entities import name2codepoint
from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.cache import cached_arrays
from burstline.kernels.compiled import inner, signed
from burstline.kernels.hashing import extend
from burstline.text.ascii import AMPERSAND, HASH, SEMICOLON, SMALL, ZERO, A, F, X, is_digit, is_letter
from burstline.text.folding import folded, is_ignored
from burstline.text.frequencies import simplified_characters

# Classes of character. Those up to DIGIT make the words of scripts that use spaces,
# and those from HAN on make runs that a dictionary must cut.
LOWER, UPPER, DIGIT, IGNORED, APOSTROPHE, SPACE, BREAK, KATAKANA, HAN, HIRAGANA, UNSPACED = range(11)

DASHES = "‒–−﹣－─ーｰ一ㅡ"  # each is typed for a hyphen between Latin letters or digits

_LAST = 0x1FFFF  # beyond it lie only rare ideographs, tags and private use
_HAN = ("CJK", "IDEOGRAPHIC ITERATION")
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Alphabet(NamedTuple):
    classes: Array  # by code point
    folded: Array  # by code point: up to three letters without case or accent, ending at 0
    entity_names: Array  # sorted; each name's bytes as one number
    entity_codes: Array


@cache
def alphabet() -> Alphabet:
    return Alphabet(*cached_arrays(f"alphabet-{unicodedata.unidata_version}", _build))


def _build() -> list[Array]:
    classes, folded = np.empty(_LAST + 1, np.uint8), np.zeros((_LAST + 1, 3), np.uint32)
    simplified = simplified_characters()
    for code in range(_LAST + 1):
        classes[code] = _classify(chr(code))
        letters = _fold(chr(code)).translate(simplified)[:3] if classes[code] != BREAK else ""
        folded[code, : len(letters)] = [ord(letter) for letter in letters]
    entities = {**name2codepoint, "apos": ord("'")}
    names, codes = zip(*sorted((int.from_bytes(n.encode()), c) for n, c in entities.items()), strict=True)
    return [classes, folded, np.array(names, np.int64), np.array(codes, np.int64)]


def _classify(character: str) -> int:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in "'’ʼ´`":
        return APOSTROPHE
    if (
        category == "Zs" or character in "\t-‐‑_&#＃$\u200b་ๆໆៗ"
    ):  # the last four part syllables or repeat a word
        return SPACE
    if is_ignored(character):
        return IGNORED
    if category == "Nd":
        return DIGIT
    if category[0] not in "LM" or name.startswith("HANGUL LETTER"):  # lone ones are laughter and tears
        return BREAK
    if ord(character) > 0xFFFF:  # no dictionary has these, and ICU would count each as two
        return UPPER if category == "Lu" else LOWER
    if "KATAKANA" in name:
        return KATAKANA
    if "HIRAGANA" in name:
        return HIRAGANA
    if name.startswith(_HAN):
        return HAN
    if name.startswith(_UNSPACED):
        return UNSPACED
    return UPPER if category in ("Lu", "Lt") else LOWER


def _fold(character: str) -> str:
    return str(int(character)) if character.isdecimal() else folded(character)


@inner
def add_letter(state: np.uint64, code: int, letters: Alphabet) -> np.uint64:
    for i in range(3):
        if not letters.folded[code, i]:
            break
        state = extend(state, letters.folded[code, i])
    return state


@inner
def is_hangul(code: int) -> bool:
    return 0xAC00 <= code <= 0xD7A3 or 0x1100 <= code <= 0x11FF


@inner
def read(text: Array, at: int, letters: Alphabet) -> tuple[int, int]:
    """The code point at this byte, and where the next one starts. An HTML entity is one character."""
    code = signed(text[at])
    if code < 0x80:
        return _entity(text, at, letters) if code == AMPERSAND else (code, at + 1)
    size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
    code &= 0x7F >> size
    for i in range(at + 1, at + size):
        code = code << 6 | text[i] & 0x3F
    return min(code, _LAST), at + size


@inner
def _entity(text: Array, at: int, letters: Alphabet) -> tuple[int, int]:
    end, code = at + 1, 0
    if text[end] == HASH:
        base = 16 if text[end + 1] | SMALL == X else 10
        end += 2 if base == 16 else 1
        while end < at + 10 and (is_digit(text[end]) or (base == 16 and A <= text[end] | SMALL <= F)):
            code = code * base + (text[end] - ZERO if is_digit(text[end]) else (text[end] | SMALL) - A + 10)
            end += 1
    else:
        name = 0
        while end < at + 9 and (is_letter(text[end]) or is_digit(text[end])):
            name = name << 8 | text[end]
            end += 1
        if text[end] == SEMICOLON:
            for i in range(len(letters.entity_names)):
                if letters.entity_names[i] == name:
                    code = letters.entity_codes[i]
                    break
    return (min(code, _LAST), end + 1) if code and text[end] == SEMICOLON else (AMPERSAND, at + 1)
