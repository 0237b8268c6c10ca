import json

import polars as pl
import pytest

import burstline
from burstline.choosing import Choice
from burstline.cli import main
from burstline.errors import BurstlineError
from burstline.evaluation.simulate import at, chatter, combine
from burstline.evaluation.simulate import event as burst
from burstline.events import ONGOING, Place
from burstline.store import Store, events
from tests.output.samples import FACTS, disaster, event, result

EVENTS = [
    disaster(),
    event(id="match", kind="sport", place=Place("Paris", "FR", 48.85, 2.35), storyline="quake"),
    event(id="storm", kind="disaster", place=Place("Taveuni", "FJ", -16.85, -179.95)),
    event(),
]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({"kind": None, "only": ()}, "quake match storm ferry"),
        ({"kind": "Disaster"}, "quake storm"),
        ({"kind": "sport, crime"}, "match"),
        ({"not_kind": ["disaster"]}, "match ferry"),
        ({"country": ["fr", "Cyprus"]}, "quake match"),
        ({"kind": "disaster", "country": "FR,CY"}, "quake"),
        ({"near": "Versailles"}, "match"),
        ({"near": "Paris, Texas"}, ""),
        ({"near": "London", "radius": 330}, ""),
        ({"near": "London", "radius": "220mi"}, "match"),
        ({"near": "France", "radius": "1km"}, "match"),
        ({"near": ["-16.85, 179.95", "Larnaca"], "radius": 50}, "quake storm"),
        ({"only": "ferry", "not_kind": "sport"}, "storm ferry"),
        ({"only": "quake", "mute": "nicosia"}, ""),
    ],
)
def test_an_event_must_satisfy_every_option(options, ids):
    assert [one.id for one in result(EVENTS).choose(**options)] == ids.split()


@pytest.mark.parametrize(
    ("option", "cure"),
    [
        (["--kind", "disastr"], "Choose from conflict, disaster"),
        (["--not-kind", ""], "no kind ''"),
        (["--country", "Frnace"], "ISO code"),
        (["--near", "Xqzzy"], "No place called"),
        (["--near", "95,10"], "latitude,longitude"),
        (["--near", "Paris", "--radius", "far"], "like 50km"),
        (["--radius", "5km"], "Add --near"),
        (["--mute", " !"], "has no word"),
    ],
)
@pytest.mark.parametrize("command", [["detect", "absent.csv"], ["export", "--db", "absent.db"]])
def test_a_typing_error_is_told_before_anything_is_read(command, option, cure, capsys):
    assert main([*command, *option]) == 1
    assert cure in capsys.readouterr().err


@pytest.mark.parametrize("options", [{"kinds": "sport"}, {"near": (48.8, 2.3)}, {"kind": 3}])
def test_wrong_keywords_are_refused(options):
    with pytest.raises(BurstlineError, match="option"):
        Choice(**options)


def test_a_result_keeps_its_storylines_and_says_what_was_left_out():
    whole = result(EVENTS)
    some = whole.choose(kind="sport")
    assert some.storylines == [line for line in whole.storylines if line.id == "quake"]
    assert "Found 4 events" in some.summary()[0]
    assert some.summary()[-2:] == [
        "Chose 1 of 4 events by --kind sport.",
        "Left out 1 event whose kind is not known.",
    ]


def test_detect_and_a_restored_detector_choose_alike(tmp_path):
    posts = combine(
        chatter(days=2, posts_per_day=600),
        *(burst(at(day=1, hour=hour), 80, hours=1, seed=hour) for hour in (6, 15)),
    ).drop("label")
    first, second = burstline.detect(posts)
    assert list(burstline.detect(posts, mute=first.segments[0])) == [second]

    burstline.Detector(mute=first.segments[0]).save(tmp_path / "saved")
    detector = burstline.Detector.load(tmp_path / "saved")
    told, unchosen = detector.update(posts), detector.unchosen
    assert {one.id: one for one in [*told, *detector.finish()]} == {second.id: second}
    assert first.id in unchosen


def test_export_chooses_and_writes_a_map_and_flat_columns(tmp_path, capsys):
    db, points, table = (str(tmp_path / name) for name in ("live.db", "events.geojson", "events.csv"))
    with Store.open(db) as store, store.transaction():
        for one in [*EVENTS, disaster(id="topic", status=ONGOING, place=None)]:
            events.write_body(store.db, one)
    assert main(["export", "--db", db, "--not-kind", "sport", "-o", points, "-o", table]) == 0
    said = capsys.readouterr().out
    assert FACTS in said
    assert "Disaster. Posts claim 1,127 dead" in said
    assert "GeoJSON leaves out 1 event " in said

    quake, storm = json.loads((tmp_path / "events.geojson").read_bytes())["features"]
    assert quake["geometry"] == {"type": "Point", "coordinates": [33.35, 35.17]}
    assert (quake["properties"]["claimed_dead"], storm["properties"]["country"]) == (1127, "FJ")
    rows = pl.read_csv(table, infer_schema=False).sort("id")
    assert rows.select("id", "kind", "place_country", "claimed_dead", "claimed_missing").rows() == [
        ("ferry", None, None, None, None),
        ("quake", "disaster", "CY", "1127", None),
        ("storm", "disaster", "FJ", None, None),
    ]
    assert [cell and len(json.loads(cell)) for cell in rows["figures"]] == [None, 4, None]

    assert main(["export", "--db", db, "--posts", points]) == 1
    assert "cannot be GeoJSON" in capsys.readouterr().err
