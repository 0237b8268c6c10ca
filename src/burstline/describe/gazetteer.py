"""The shipped table of places and their names, and looking up what a user types."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import polars as pl

from burstline.errors import BurstlineError
from burstline.events import Place
from burstline.text.folding import folded

FOLDER = Path(__file__).with_name("gazetteer_data")
PLACES, NAMES = FOLDER / "places.parquet", FOLDER / "names.parquet"

COUNTRY, REGION, TOWN = range(3)  # a place's `level`
# A name's `role`, for one of the places that it can mean.
SURE = 0
DOUBTFUL = 1  # it is also a person's name, or the place is little known by it
ADJECTIVE = 2  # Greek, Greeks
CODE = 3  # FR, TX: for users to type, and never read in a post
NOWHERE = 4  # a continent or the like, listed so that "South America" is not read as "America"


def name_key(name: str) -> str:
    """A name as the table spells it: "St. Pölten" is "st polten", and "U.S." is "us"."""
    plain = re.sub(r"(?<!\w\w)\.", "", folded(name).replace("’", "'"))
    return unicodedata.normalize("NFC", " ".join(re.sub(r"[-–.,()/]", " ", plain).split()))


@cache
def places() -> pl.DataFrame:
    """`region` and `nation` are the rows of the places that hold each one, or else its own row."""
    return pl.read_parquet(PLACES)


def place_at(row: int) -> Place:
    place = places().row(row, named=True)
    return Place(place["name"], place["country"], place["latitude"] / 100, place["longitude"] / 100)


def find_place(text: str) -> Place:
    """The best-known place of this name, such as "Boston", "Москва", "paris, texas" or "Paris, FR"."""
    name, *holders = text.split(",")
    found = _named(name)
    for holder in holders:
        rows = _named(holder)["place"].implode()
        found = found.filter(pl.col("region").is_in(rows) | pl.col("nation").is_in(rows))
    found = found if len(found) else _named(text)  # Washington, D.C.
    if not len(found):
        raise BurstlineError(
            f"No place called {text!r} is known. Try a larger town nearby, as in 'Boston' or 'Paris, Texas'."
        )
    return place_at(found["place"][0])


def country_code(text: str) -> str:
    """The ISO 3166 code of a country, from its code or its name in one of many languages."""
    found = _named(text).filter(level=COUNTRY)
    if not len(found):
        raise BurstlineError(
            f"No country called {text!r} is known. Give its name or its ISO code, as in 'France' or 'FR'."
        )
    return text.upper() if text.upper() in found["country"] else str(found["country"][0])


def _named(name: str) -> pl.DataFrame:
    """The places that a name can mean, the best known first."""
    senses = pl.scan_parquet(NAMES).filter(pl.col("name") == name_key(name))
    senses = senses.filter(pl.col("role").is_in([SURE, DOUBTFUL, CODE]))
    found = senses.sort("fame", descending=True, maintain_order=True).select("place").collect()
    return found.hstack(places()[found["place"]])
