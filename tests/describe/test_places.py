from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from burstline import detect
from burstline.describe.places import with_places
from burstline.describe.sample import read_sample
from burstline.evaluation.simulate import simulate
from burstline.events import Event
from burstline.methods import METHODS
from burstline.text.languages import language_number

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def places_of(*groups, lang="en", **fields):
    """The places of events with these posts, each headlined by its first."""
    texts = pl.Series([text for group in groups for text in group])
    members = np.split(np.arange(len(texts)), np.cumsum([len(group) for group in groups])[:-1])
    sample = read_sample(members, texts, np.full(len(texts), language_number(lang), np.int8))
    events = [Event("", NOON, NOON, NOON, 1, group[0], [], 1, 1, [], "", [], **fields) for group in groups]
    return [event.place for event in with_places(events, sample)]


def named(texts, **options):
    (place,) = places_of(texts, **options)
    return place and f"{place.name}, {place.country}"


PLACED = [
    ("Boston, US", ["Bridge collapses in Boston", "Boston bridge is down", "#PrayForBoston"]),
    ("Cyprus, CY", ["Cyprus shuts its banks", "Cypriot savers queue", "Banks closed in Cyprus"]),
    ("Paris, FR", ["Fire in Paris", "Smoke over Paris"]),
    ("Paris, US", ["Fire in Paris, Texas", "Smoke over Paris, Texas", "Paris mill burns"]),
    ("Jordan, JO", ["Floods in Jordan", "Jordan closes its schools"]),
    ("Nice, FR", ["Tram derails in Nice", "Delays in Nice, France"]),
    ("Reading, GB", ["Flood in Reading, England", "Roads shut in Reading, England"]),
    ("St. Louis, US", ["Hail in St. Louis", "St Louis roofs wrecked"]),
    ("Georgia, US", ["Storm in Georgia", "Georgia storm nears Atlanta", "Georgia, near Macon"] * 2),
    ("Guatemala, GT", ["Guatemala votes"] * 4 + ["Queues in Guatemala City"]),
    ("Italy, IT", ["Strike in Italy", "No trains in Turin", "No trains in Naples", "No trains in Rome"]),
    ("Peru, PE", ["Quake in Peru", "Peru shaken", *["Prayers from Canada"] * 9]),
    ("Mali, ML", ["LONDON (Wire) - Mali holds a vote", "LONDON, May 3 - Mali counts ballots"]),
    (
        "Greece, GR",
        ["Greece votes", "Polls open in Greece", "Markets watch Greece, US jobs", "Greece counts"],
    ),
]


@pytest.mark.parametrize(("place", "texts"), PLACED)
def test_posts_place_their_event(place, texts):
    assert named(texts) == place


@pytest.mark.parametrize(
    "texts",
    [
        ["Jordan signs a new deal", "So happy for Jordan", "Jordan is back"],
        ["Chelsea sack their manager", "Chaos at Chelsea"],
        ["Nice work everyone", "Nice one", "Reading is fun", "Reading all night"],
        ["Paris Hilton opens a shop", "Queues for Paris Hilton"],
        ["Bank of Ireland cuts jobs", "Cuts at Bank of Ireland"],
        ["Roast turkey tonight", "Too much turkey", "Join us", "Come with us"],
        ["Venn is traded to Denver", "Denver get Venn"],
        ['Trailer for "Lost in Lisbon"', "Just saw “Lost in Lisbon”", "[Portugal] Tickets for sale"],
        ["It opens in March", "See you in March"],
        ["Drought in South America", "No rain across Europe"],
        ["Spain 2-1 Italy", "Spain score again", "Spain vs Italy is wild", "Come on Spain"],
        ["Chile and Peru sign a pact", "Peru and Chile agree"],
        ["Protests in Georgia", "Georgia on edge"],
        ["A new phone is out", "Bought mine in Tokyo", *["What a phone"] * 9],
        ["Chile raises rates", "Quiet day in Peru", "Sunny in Peru", "Lunch in Peru"],
        ["", "https://news.example/Boston", "@Boston"],
    ],
)
def test_no_place_is_better_than_a_wrong_one(texts):
    assert named(texts) is None


def test_a_name_is_settled_by_the_places_near_it():
    def longitude(neighbour):
        texts = ["Sirens in Watertown", "Roads shut in Watertown", f"Watertown crews call on {neighbour}"]
        return places_of([*texts, f"{neighbour} sends help to Watertown"])[0].longitude

    assert longitude("Boston") == pytest.approx(-71.2, abs=0.1)
    assert longitude("Wisconsin") == pytest.approx(-88.7, abs=0.1)


@pytest.mark.parametrize(
    ("lang", "place", "texts"),
    [
        ("ru", "Kazan, RU", ["Пожар в Казани", "В Казани горит склад"]),
        ("es", "Germany, DE", ["Huelga en Alemania", "Alemania sin trenes"]),
        ("fr", "London, GB", ["Panne géante à Londres", "Plus de métro à Londres"]),
        ("ar", "Cairo, EG", ["حريق في القاهرة", "دخان كثيف في القاهرة"]),
        ("zh", "Shanghai, CN", ["上海发生火灾", "大火在上海蔓延"]),
    ],
)
def test_other_languages_give_the_english_name(lang, place, texts):
    assert named(texts, lang=lang) == place


def test_a_state_is_not_taken_for_the_country_of_its_name():
    assert named(["Runoff in Georgia"] * 12 + ["Georgians queue to vote"] * 2) is None


def test_a_team_is_no_place_but_its_ground_is():
    assert named(["Brazil score", "What a goal for Brazil"], kind="sport") is None
    assert (
        named(["Brazil win in Madrid", "Brazil shine in Madrid", "Joy in Madrid"], kind="sport")
        == "Madrid, ES"
    )


def test_a_disaster_needs_fewer_posts_to_name_its_place():
    texts = [*["What a storm"] * 30, "Trees down in Ohio", "No power in Indiana", "Floods in Kentucky"]
    assert named(texts, kind="disaster") == "United States, US"
    assert named(texts, kind="occasion") is None


def test_events_do_not_bear_on_each_other():
    groups = [["It was in"], ["Lima beans", "New"], ["York", "St."], *(texts for _, texts in PLACED)]
    assert places_of(*groups) == [places_of(group)[0] for group in groups]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_places(method):
    posts = simulate(seed=1, days=2)
    events = detect(posts.with_columns(pl.col("text") + ", in Lisbon"), method=method).events
    assert {event.place.name for event in events if event.place} == {"Lisbon"}


def test_any_scraps_are_placed_alone_as_they_are_together():
    scraps = [
        "",
        " ",
        "Y",
        "in",
        "Lima",
        "St.",
        "#NewYork",
        "Peru,",
        "[",
        "”",
        "2-1",
        "の",
        "Å",
        "of",
        "US",
        "🙂",
    ]
    random = np.random.default_rng(1)
    groups = [[" ".join(random.choice(scraps, random.integers(4))) for _ in range(3)] for _ in range(80)]
    together = places_of([""], *groups)
    assert together == [places_of(group)[0] for group in [[""], *groups]]
    assert any(together)
