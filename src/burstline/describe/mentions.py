"""Where posts name a place, and whether the words around the name say that something happened there."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.place_names import find_names
from burstline.describe.sample import Sample, letters_at
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import find_all, index_of
from burstline.text.frequencies import known_languages
from burstline.text.tokens import HASHTAG, NUMBER, STARTS, Tokens, tokenise

# How a name is used.
BOUND = (
    0  # in a longer name, a title or a hashtag, or without its capital: Paris Hilton, #BostonStrong, turkey
)
FREE = 1
LOCATED = 2  # in Boston; Paris, Texas

_LOWER, _UPPER = 1, 2
_CASES = np.array(
    [_LOWER * letter.islower() + _UPPER * letter.isupper() for letter in map(chr, range(0x800))]
)

_AT, _BETWEEN, _FROM = 1, 2, 4
# The words before a name, by language: those that locate, those that may come between, and those of origin.
_BEFORE = {
    "en": (
        "in near off outside across hits hit strikes rocks",
        "the north south east west northern southern eastern western central downtown northeast northwest "
        "southeast southwest",
        "from",
    ),
    "es": ("en sacude", "el la los", "desde"),
    "fr": ("à en au aux dans", "le la les l", "depuis"),
    "pt": ("em no na nos nas", "", "desde"),
    "it": ("in a ad nel nella negli nelle", "", "da dalla dal"),
    "de": ("in im bei nahe", "der den", "aus"),
    "nl": ("in bij", "de het", "uit vanuit"),
    "ca": ("a al", "", ""),
    "sv": ("i på", "", "från"),
    "da": ("i på", "", "fra"),
    "nb": ("i på", "", "fra"),
    "pl": ("w we", "", ""),
    "id": ("di", "", "dari"),
    "ms": ("di", "", "dari"),
    "fil": ("sa in", "", "from"),
    "ru": ("в во на под над около", "", "из"),
    "uk": ("в у на під над", "", "з із"),
    "ar": ("في قرب", "", "من"),
    "fa": ("در", "", "از"),
    "zh": ("在", "", "来自"),
}


class Mentions(NamedTuple):
    posts: Array
    names: Array  # rows of `place_names.names`
    uses: Array
    holders: Array  # the name that follows a comma, as Texas does in "Paris, Texas", or -1


def find_mentions(sample: Sample) -> Mentions:
    parts = zip(_in_text(sample.tokens, sample.words.languages), _in_hashtags(sample), strict=True)
    return Mentions(*map(np.concatenate, parts))


def breaks_of(tokens: Tokens) -> Array:
    """By token: whether punctuation or the start of its post comes before it."""
    breaks = tokens.flags & STARTS != 0
    saints = np.flatnonzero(np.isin(tokens.keys[:-1], _keys("St Ste Mt Ft N S"))) + 1
    breaks[saints[~np.isin(saints, tokens.offsets)]] = False  # the stop of St. Louis parts nothing
    return np.asarray(breaks)


def _in_text(tokens: Tokens, languages: Array) -> Mentions:
    breaks = breaks_of(tokens)
    firsts, lasts, names = find_names(tokens.keys, breaks)
    posts = _posts_of(firsts, tokens.offsets)
    breaks, tagged = np.append(breaks, True), tokens.flags[firsts] & HASHTAG != 0
    starts, ends = tokens.starts[firsts].astype(np.int64), tokens.ends[lasts].astype(np.int64)

    def case(at: Array) -> Array:
        return _case(tokens.text, tokens.starts.take(at, mode="clip"))

    def before(at: Array) -> Array:
        index, meanings = _cues()
        return np.asarray(meanings[find_all(index, tokens.keys[at - 1]), languages[posts]] * ~breaks[at])

    cue = before(firsts)
    between = cue & _BETWEEN != 0
    cue = np.where(between, before(np.maximum(firsts - 1, 0)), cue)
    small = (case(firsts) == _LOWER) & ~tagged
    opens = ~breaks[lasts + 1] & (case(lasts + 1) == _UPPER) & ~tagged
    opens &= tokens.flags.take(lasts + 1, mode="clip") & HASHTAG == 0
    joint = firsts - (~breaks[firsts] & np.isin(tokens.keys[firsts - 1], _keys("of de")))  # Tour de France
    closes = ~breaks[joint] & (case(joint - 1) == _UPPER) & ~between & ~tagged
    owns = np.isin(tokens.text[ends - 2], [ord("'"), "’".encode()[-1]])  # in Jordan's view

    listed = (tokens.text[ends] == ord(",")) & (np.roll(starts, -1) == ends + 2)
    holders = np.where(listed & ~small, np.roll(names, -1), -1)
    uses = np.where(small | (opens & ~owns) | closes, BOUND, FREE)
    uses[(cue & _AT != 0) & ~opens & ~owns & ~small] = LOCATED
    curled = (tokens.text[ends] == "”".encode()[0]) & (tokens.text[ends + 2] == "”".encode()[2])
    uses[curled | (tokens.text[ends] == ord('"'))] = BOUND  # "Midnight in Paris"

    shouted = (case(firsts) == _UPPER) & (_case(tokens.text, tokens.ends[firsts] - 1) == _UPPER)
    dateline = shouted & breaks[firsts] & (ends - starts > 3) & ~tagged & _ends_dateline(tokens.text, ends)
    slight = (ends - starts <= 2) & ~shouted  # us
    label = (tokens.text[starts - 1] == ord("[")) & (tokens.text[ends] == ord("]"))  # a forum writer's home
    kept = ~label & ~dateline & ~slight & (cue & _FROM == 0)
    return Mentions(posts[kept], names[kept], uses[kept], holders[kept])


def _in_hashtags(sample: Sample) -> Mentions:
    words = sample.words
    parts = np.flatnonzero(words.flags & HASHTAG != 0)
    starts, ends = words.spans[parts].T
    firsts, lasts, names = find_names(words.keys[parts], starts != np.roll(ends, 1))
    long = ends[lasts] - starts[firsts] > 3
    posts, names = _posts_of(parts[firsts[long]], words.offsets), names[long]
    return Mentions(posts, names, np.full(len(names), BOUND), np.full(len(names), -1))


def contest_posts(sample: Sample) -> Array:
    """The posts that tell of two sides, with "vs", the Portuguese "x" or a score such as 2-1."""
    tokens = sample.tokens
    numbers = np.flatnonzero(tokens.flags[:-1] & tokens.flags[1:] & NUMBER)
    ends, short = tokens.ends[numbers], tokens.ends[numbers + 1] - tokens.starts[numbers] <= 5
    scores = numbers[short & ((tokens.text[ends] == ord("-")) | (tokens.text[ends + 1] == ord("-")))]
    versus = np.flatnonzero(np.isin(tokens.keys, _keys("v vs versus")))
    tagged = np.flatnonzero(sample.words.keys == _keys("vs")[0])
    crossed = _posts_of(np.flatnonzero(tokens.keys == _keys("x")[0]), tokens.offsets)
    crossed = crossed[sample.words.languages[crossed] == known_languages().index("pt")]
    in_text = np.append(_posts_of(np.append(scores, versus), tokens.offsets), crossed)
    return np.union1d(in_text, _posts_of(tagged, sample.words.offsets))


def _posts_of(items: Array, offsets: Array) -> Array:
    return np.asarray(np.searchsorted(offsets, items, side="right") - 1)


def _case(text: Array, at: Array) -> Array:
    return np.asarray(_CASES[letters_at(text, at)])


def _ends_dateline(text: Array, ends: Array) -> Array:
    """OSLO (Wire), OSLO, May 3 and OSLO - all say where the writer sat."""
    dash = "—".encode()[0]
    spaced = (text[ends] == ord(" ")) & np.isin(text[ends + 1], [*b"(-", dash])
    return np.asarray(spaced | np.isin(text[ends], [ord(","), dash]))


@cache
def _keys(words: str) -> Array:
    return tokenise(pl.Series([words])).keys


@cache
def _cues() -> tuple[Array, Array]:
    """An index of the words that come before names, and what each means in each language."""
    lists = [(language, *pair) for language, own in _BEFORE.items() for pair in enumerate(own)]
    keys = np.unique(_keys(" ".join(words for *_, words in lists)))
    index, meanings = index_of(keys), np.zeros((len(keys) + 1, len(known_languages())), np.uint8)
    for language, bit, words in lists:
        meanings[find_all(index, _keys(words)), known_languages().index(language)] |= 1 << bit
    return index, meanings
