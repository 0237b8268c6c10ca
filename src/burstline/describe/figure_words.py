"""The words of `data/figures.toml`, each with a letter for its role."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from burstline.text.folding import folded

_COUNTING = {"states": "S", "verbs": "V", "tolls": "T"}  # B is both a state and a verb
_ROLES = {
    "rises": "R",
    "links": "t",
    "articles": "d",
    "people": "P",
    "helpers": "h",
    "exact": "q",
    "rough": "a",
    "followers": "f",
    "shares": "o",
    "units": "U",
    "labels": "L",
    "elsewhere": "X",
    "since": "s",
    "quakes": "E",
    "scales": "M",
}


class Word(NamedTuple):
    role: str
    what: str = ""  # that it counts
    value: float = 0  # of a number


class Vocabulary(NamedTuple):
    words: dict[str, Word]  # folded; a phrase has spaces
    longest: dict[str, int]  # the words in the longest phrase that begins with a word
    cues: list[str]  # as written; no figure is without one
    keys: frozenset[str]  # the longest word of each cue, folded
    spaced: bool


@cache
def vocabularies() -> list[Vocabulary]:
    text = files(__package__).joinpath("data", "figures.toml").read_text(encoding="utf-8")
    return [_vocabulary(table) for table in tomllib.loads(text).values()]


def _vocabulary(table: dict[str, Any]) -> Vocabulary:
    words = {_key(word): Word(role) for name, role in _ROLES.items() for word in _listed(table.get(name, ""))}
    cues = _listed(table.get("quakes", ""))
    for name, role in _COUNTING.items():
        for what, listed in table.get(name, {}).items():
            cues += _listed(listed)
            for key in map(_key, _listed(listed)):
                is_both = role == "V" and key in words and words[key].role in "SB"
                words[key] = Word("B" if is_both else role, what)
    small = enumerate(_listed(table.get("numbers", "")), 1)
    numbers = {form: value for value, forms in small for form in forms.split("/")} | table.get("larger", {})
    words |= {_key(word): Word("N", value=value) for word, value in numbers.items()}
    phrases = sorted(map(str.split, words), key=len)
    return Vocabulary(
        words,
        {phrase[0]: len(phrase) for phrase in phrases if len(phrase) > 1},
        cues,
        frozenset(max(_key(cue).split(), key=len) for cue in cues),
        table.get("spaced", False),
    )


def _listed(text: str) -> list[str]:
    return [" ".join(word.split()) for word in text.split(",") if word.strip()]


def _key(phrase: str) -> str:
    return re.sub(r"[-'’]", " ", folded(phrase))
