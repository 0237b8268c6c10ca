"""Which events a reader wants. Every output chooses with this, after detection and without changing it."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import polars as pl

from burstline.describe.gazetteer import country_code, find_place
from burstline.errors import BurstlineError
from burstline.events import KINDS, Event, News
from burstline.settings import CHOICES, DEFAULT_RADIUS, flag
from burstline.text.folding import folded
from burstline.wording import counted, unescaped

TRAITS = pl.Schema(
    dict.fromkeys(("kind", "country", "phrases"), pl.String())
    | dict.fromkeys(("latitude", "longitude"), pl.Float64())
)

_EARTH = 6371  # its radius in kilometres
_MILE = 1.609344
_NUMBER = r"[-+]?\d{1,6}(?:\.\d+)?"
_NO_WORD = re.compile(r"[\W_]")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its nouns.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")


class _Centre(NamedTuple):
    name: str
    latitude: float
    longitude: float
    country: str | None = None  # if it is a whole one


class Choice:
    """An event must satisfy every option that is given, by any one of that option's values.

    The options are those of `CHOICES`. Each takes a text or a list of them, and `radius` also a number.
    """

    def __init__(self, **options: Any) -> None:
        if unknown := options.keys() - CHOICES:
            raise BurstlineError(f"There is no option {min(unknown)!r}. Choose from {', '.join(CHOICES)}.")
        given = {name: _texts(name, options.get(name)) for name in CHOICES}
        self.options = {name: texts for name, texts in given.items() if texts}  # as JSON can hold them
        if given["radius"] and not given["near"]:
            raise BurstlineError("--radius is a distance from --near. Add --near PLACE, or leave it out.")
        self._kinds, self._not_kinds = (
            list(map(_kind, _split(given[name]))) for name in ("kind", "not_kind")
        )
        self._countries = list(map(country_code, _split(given["country"])))
        self._centres = list(map(_centre, given["near"]))
        self._radius = _kilometres(given["radius"][-1] if given["radius"] else DEFAULT_RADIUS)
        self._only, self._mute = (list(map(_words, given[name])) for name in ("only", "mute"))
        if not all(phrase.strip() for phrase in (*self._only, *self._mute)):
            raise BurstlineError("A phrase in --only or --mute has no word. Give one such as earthquake.")

    def __bool__(self) -> bool:
        return bool(self.options)

    def test(self) -> pl.Expr:
        """Whether each row of `TRAITS` is chosen."""
        kind, phrases = pl.col("kind").fill_null(""), pl.col("phrases")
        tests = [pl.lit(True)]
        if self._kinds:
            tests.append(kind.is_in(self._kinds))
        if self._not_kinds:
            tests.append(~kind.is_in(self._not_kinds))
        if self._countries:
            tests.append(pl.col("country").is_in(self._countries))
        if self._centres:
            tests.append(pl.any_horizontal(_within(centre, self._radius) for centre in self._centres))
        if self._only:
            tests.append(phrases.str.contains_any(self._only))
        if self._mute:
            tests.append(~phrases.str.contains_any(self._mute))
        return pl.all_horizontal(tests).fill_null(False)

    def wants(self, news: News) -> bool:
        return not self or self._judge([news])[0]

    def divide(self, events: list[Event]) -> tuple[list[Event], list[Event]]:
        """Those that are chosen and the others, each in the same order."""
        if not self:
            return events, []
        judged = list(zip(events, self._judge(map(News, events)), strict=True))
        return [event for event, wanted in judged if wanted], [
            event for event, wanted in judged if not wanted
        ]

    def notes(self, chosen: list[Event], others: list[Event]) -> list[str]:
        """What was chosen, with the place that each name was taken for, and what could not be judged."""
        if not self:
            return []
        shown = self.options | {"country": self._countries, "near": [one.name for one in self._centres]}
        shown["radius"] = [f"{self._radius:,.0f} km"] if self._centres else []
        by = "; ".join(f"{flag(name)} {' or '.join(shown[name])}" for name in CHOICES if shown.get(name))
        notes = [f"Chose {len(chosen):,} of {counted(len(chosen) + len(others), 'event')} by {by}."]
        for field, needed in (("kind", self._kinds), ("place", self._countries or self._centres)):
            if needed and (unknown := sum(getattr(event, field) is None for event in others)):
                notes.append(f"Left out {counted(unknown, 'event')} whose {field} is not known.")
        return notes

    def _judge(self, news: Iterable[News]) -> list[bool]:
        table = pl.DataFrame([traits(one) for one in news], TRAITS, orient="row")
        return table.with_columns(wanted=self.test())["wanted"].to_list()


def split_choice(options: Mapping[str, Any]) -> tuple[Choice, dict[str, Any]]:
    """The choice among some options, and the rest of them."""
    choice = Choice(**{name: options[name] for name in options.keys() & CHOICES})
    return choice, {name: value for name, value in options.items() if name not in CHOICES}


def traits(news: News) -> tuple[object, ...]:
    """A row of `TRAITS`. A development is known by its event's words as well as its own."""
    event, place = news.event, news.event.place
    headlines = map(unescaped, {event.headline, news.subject.headline})
    phrases = "|".join(map(_words, (*headlines, *event.segments, *event.hashtags)))
    return event.kind, place and place.country, phrases, place and place.latitude, place and place.longitude


def _texts(name: str, value: Any) -> list[str]:
    if name == "radius" and isinstance(value, int | float):
        return [f"{value:f}"]
    texts = [] if value is None else [value] if isinstance(value, str) else value
    if not isinstance(texts, list | tuple | set | frozenset) or not all(
        isinstance(one, str) for one in texts
    ):
        raise BurstlineError(f"The option {name} cannot be {value!r}. Give a text, or a list of texts.")
    return list(texts)


def _split(texts: Sequence[str]) -> list[str]:
    return [part.strip() for text in texts for part in text.split(",")]


def _kind(text: str) -> str:
    if text.lower() not in KINDS:
        raise BurstlineError(f"There is no kind {text!r}. Choose from {', '.join(KINDS)}.")
    return text.lower()


def _centre(text: str) -> _Centre:
    if point := re.fullmatch(rf" *({_NUMBER}) *, *({_NUMBER}) *", text):
        latitude, longitude = map(float, point.groups())
        if abs(latitude) > 90 or abs(longitude) > 180:
            raise BurstlineError(f"--near {text} is not on Earth. Give latitude,longitude, as in 48.86,2.35.")
        return _Centre(text, latitude, longitude)
    place, country = find_place(text), None
    with suppress(BurstlineError):
        country = place.country if country_code(text) == place.country else None
    return _Centre(f"{place.name} ({place.country})", place.latitude, place.longitude, country)


def _kilometres(text: str) -> float:
    match = re.fullmatch(rf"({_NUMBER}) *(km|mi)?", text.strip().lower())
    if not match or float(match[1]) <= 0:
        raise BurstlineError(f"--radius {text!r} is not a distance. Write it like 50km or 30mi.")
    return float(match[1]) * (_MILE if match[2] == "mi" else 1)


def _within(centre: _Centre, radius: float) -> pl.Expr:
    """By the haversine formula."""
    north, east = (pl.col(name) - getattr(centre, name) for name in ("latitude", "longitude"))
    narrowing = math.cos(math.radians(centre.latitude)) * pl.col("latitude").radians().cos()
    haversine = (north.radians() / 2).sin() ** 2 + narrowing * (east.radians() / 2).sin() ** 2
    is_near: pl.Expr = 2 * _EARTH * haversine.clip(0, 1).sqrt().arcsin() <= radius
    return is_near | (pl.col("country") == centre.country) if centre.country else is_near


def _words(text: str) -> str:
    """Without case, accents or punctuation, and with one space on each side of every word."""
    plain = unicodedata.normalize("NFC", folded(text))
    letters = _NO_WORD.sub(lambda found: found[0] if unicodedata.category(found[0])[0] == "M" else " ", plain)
    return " {} ".format(" ".join(_UNSPACED.sub(r" \g<0> ", letters).split()))
