import pytest

from burstline.describe.gazetteer import FOLDER, country_code, find_place
from burstline.errors import BurstlineError


@pytest.mark.parametrize(
    ("typed", "name", "country", "latitude"),
    [
        ("Boston", "Boston", "US", 42.4),
        ("boston, england", "Boston", "GB", 53.0),
        ("paris, texas", "Paris", "US", 33.7),
        ("Paris, TX, USA", "Paris", "US", 33.7),
        ("Paris, FR", "Paris", "FR", 48.9),
        ("Москва", "Moscow", "RU", 55.8),
        ("東京", "Tokyo", "JP", 35.7),
        ("  SAO PAULO ", "São Paulo", "BR", -23.5),
        ("St Louis", "St. Louis", "US", 38.6),
        ("Washington, D.C.", "Washington", "US", 38.9),
        ("Nice", "Nice", "FR", 43.7),
        ("Cyprus", "Cyprus", "CY", 35.0),
    ],
)
def test_a_typed_name_finds_its_place(typed, name, country, latitude):
    place = find_place(typed)
    assert (place.name, place.country) == (name, country)
    assert place.latitude == pytest.approx(latitude, abs=0.1)


@pytest.mark.parametrize("typed", ["Port Elwin", "Boston, Japan", "Paris, Nowhereland", "", ",", "Greek"])
def test_an_unknown_place_is_refused(typed):
    with pytest.raises(BurstlineError, match="No place called"):
        find_place(typed)


@pytest.mark.parametrize(
    ("typed", "code"),
    [("fr", "FR"), ("FRA", "FR"), ("UK", "GB"), ("U.S.", "US"), ("Georgia", "GE"), ("Alemania", "DE")],
)
def test_a_country_has_its_code(typed, code):
    assert country_code(typed) == code


@pytest.mark.parametrize("typed", ["Texas", "XX", "Europe", ""])
def test_what_is_no_country_is_refused(typed):
    with pytest.raises(BurstlineError, match="No country called"):
        country_code(typed)


def test_the_tables_stay_small():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 5e6
