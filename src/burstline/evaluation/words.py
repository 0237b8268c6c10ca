"""Where simulated text comes from: a Zipfian vocabulary, invented names and templates."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl
import wordfreq

_ENGLISH_WORDS = 4000
_INVENTED_WORDS = 20_000
_DRAWS = 2_000_000
_LONGEST_POST = 18
_CHUNK = 100_000

# Random sentences must offend nobody, so these leave the vocabulary: coarse and violent words, words for
# groups of people, and famous names. The list was drawn up for the first _ENGLISH_WORDS words.
_UNPRINTABLE = re.compile(
    r".*(fuck|shit|sex).*|(kill|murder|suck|shoot|christ|islam|muslim|jew|israel|terror|immigra).*"
    r"|ass|asshole|bitch|dick|crap|damn|hell|porn|rape|naked|breast|virgin|balls|daddy|strip|abuse|assault"
    r"|suicide|die|bomb|hate|stupid|dumb|idiot|ugly|fat|racist|gay|trans|black|white|asian|african|arab"
    r"|chinese|indian|mexican|catholic|jesus|pope|trump|donald|obama|clinton"
)

_ONSETS = ("bel", "cor", "dal", "fen", "gal", "hal", "kel", "lor", "mar", "nor", "pel", "ros", "tor", "vel")
_MIDDLES = ("a", "e", "i", "o", "ava", "eli", "imo", "ora", "uve", "ade", "ine", "olo", "ura", "eve", "ami")
_ENDINGS = ("by", "dale", "ford", "gate", "holm", "mere", "mont", "ton", "vik", "wen", "zar")
_NAMES = len(_ONSETS) * len(_MIDDLES) * len(_ENDINGS)


def invented_name(number: int) -> str:
    """A name that is spelt differently for every number, from 0 up."""
    rounds, number = divmod(number, _NAMES)
    middle = _MIDDLES[number % len(_MIDDLES)]
    while rounds:
        rounds, digit = divmod(rounds, len(_MIDDLES))
        middle += "s" + _MIDDLES[digit]
    # The lists' lengths share no factor, so no combination comes twice in a round.
    return (_ONSETS[number % len(_ONSETS)] + middle + _ENDINGS[number % len(_ENDINGS)]).capitalize()


def babble(rng: np.random.Generator, count: int) -> pl.Series:
    """Texts of independent words, drawn with their English frequencies."""
    vocabulary, draws = _vocabulary()
    texts = pl.Series("text", [], pl.String)
    for done in range(0, count, _CHUNK):
        size = min(_CHUNK, count - done)
        words = vocabulary.gather(draws[rng.integers(len(draws), size=size * _LONGEST_POST)])
        lengths = pl.lit(rng.integers(5, _LONGEST_POST + 1, size))
        texts.append(words.reshape((size, _LONGEST_POST)).arr.to_list().list.head(lengths).list.join(" "))
    return texts


def fill(rng: np.random.Generator, templates: Sequence[str], count: int) -> pl.Series:
    """Texts from randomly chosen templates, in which `{this|that|}` stands for one of its choices."""
    chosen = rng.integers(len(templates), size=count)
    texts = pl.Series("text", [], pl.String)
    for template, size in zip(templates, np.bincount(chosen, minlength=len(templates)), strict=True):
        slots = [pl.Series(slot.split("|")) for slot in re.split(r"[{}]", template)]
        parts = pl.DataFrame([slot.gather(rng.integers(len(slot), size=size)) for slot in slots])
        texts.append(parts.select(pl.concat_str(pl.all())).to_series())
    return texts.gather(rng.permutation(count))


@cache
def _vocabulary() -> tuple[pl.Series, np.ndarray]:
    """The words, and a table that repeats each word's index in proportion to its frequency."""
    frequency = wordfreq.get_frequency_dict("en", wordlist="small")
    english = [
        word
        for word in wordfreq.top_n_list("en", _ENGLISH_WORDS, wordlist="small")
        if word.isalpha() and not _UNPRINTABLE.fullmatch(word)
    ]
    # Invented words carry on Zipf's law, as names and typos do. Their suffix sets them apart from events'.
    invented = [invented_name(number).lower() + "ish" for number in range(_INVENTED_WORDS)]
    tail = frequency[english[-1]] * len(english) / (len(english) + 1 + np.arange(len(invented)))
    shares = np.concatenate([[frequency[word] for word in english], tail])
    repeats = np.ceil(shares / shares.sum() * _DRAWS).astype(np.int64)
    return pl.Series(english + invented), np.repeat(np.arange(len(shares), dtype=np.uint32), repeats)
