import sys
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream, read_labelled

START = datetime(2024, 3, 1, tzinfo=UTC)


def frame(hours, **columns):
    times = [START + timedelta(hours=hour) for hour in hours]
    return pl.DataFrame({"time": times, "text": [f"post {hour}" for hour in hours], **columns})


def read(source, **options):
    stream = open_stream(source, ReadOptions(**options))
    return pl.concat([pl.DataFrame(schema=SCHEMA), *stream.batches(2)]), " ".join(stream.summary.notes)


def test_batches_selection_and_summary(tmp_path):
    path = tmp_path / "posts [1].parquet"
    frame([2, 0, 1, 1, 3], id=[5, 4, 3, 2, 1], author=list("abcde"), label=list("vwxyz")).write_parquet(path)
    stream = open_stream(path)
    for _ in range(2):
        assert [batch["id"].to_list() for batch in stream.batches(2)] == [["4", "2"], ["3", "5"], ["1"]]
    assert next(stream.batches(2)).schema == SCHEMA
    assert stream.select(pl.Series(["1", "2", "absent"]))["id"].to_list() == ["2", "1"]
    summary = stream.summary
    assert (summary.inputs, summary.posts, summary.notes) == ([str(path)], 5, [])
    assert (summary.first, summary.last) == (START, START + timedelta(hours=3))


def test_ties_in_an_ordered_input_go_by_id():
    assert read(frame([0, 1, 1], id=list("cba")))[0]["id"].to_list() == list("cab")


def test_no_authors():
    summary = open_stream(frame([0, 1], author=["", None])).summary
    assert "each post counts as its own author" in summary.notes[0]


def test_made_ids_never_change():
    value, odd = 0xCBF29CE484222325, 0x9E3779B97F4A7C15
    for byte in "1709251200000000\x1fana\x1fCafé\x1f\x1f".encode():
        value = (value ^ byte) * odd % 2**64
    value = (value ^ value >> 32) * odd % 2**64
    value ^= value >> 32
    assert read(frame([0], author=["ana"], text=["Café"]))[0]["id"].item() == f"p{value:016x}"


def test_identical_rows_without_ids_stay_apart_in_any_order():
    rows = frame([0, 1, 1, 1, 2], id=["x", None, None, None, ""])
    posts, _ = read(rows)
    assert posts["id"].n_unique() == 5
    assert posts.equals(read(rows.reverse())[0])
    assert posts[1:].equals(read(rows, since="2024-03-01 01:00")[0])
    assert rows["id"].null_count() == 3


def test_overlapping_inputs_count_once():
    posts, notes = read([frame([0, 1], id=["a", "b"]), frame([1, 2], id=["b", "c"])])
    assert posts["id"].to_list() == ["a", "b", "c"]
    assert "1 repeated row" in notes


def test_a_file_named_twice_is_read_once(tmp_path):
    frame([0, 1]).write_csv(tmp_path / "posts.csv")
    assert open_stream([tmp_path / "posts.csv", f"{tmp_path}/./posts.csv"]).summary.posts == 2


def test_inputs_that_each_number_their_rows():
    inputs = [frame([0, 1], id=[1, 2]), frame([2, 3, 4], id=[1, 2, 3])]
    posts, notes = read(inputs)
    assert posts["id"].n_unique() == 5
    assert "4 different posts shared an id" in notes
    assert posts.equals(read(inputs[::-1])[0])


@pytest.mark.parametrize("rounded", ["1.28E+18", "1,28E+18", 1.28e18, "1280000000000000000"])
def test_rounded_ids_merge_nothing(rounded):
    posts, _ = read(frame([0, 0, 1], id=[rounded] * 3, author=list("abb")))
    assert posts["id"].n_unique() == 3


def test_since_and_until_are_in_the_chosen_zone():
    posts, notes = read(
        frame(range(5)), since="2024-03-01 02:00", until=START.replace(hour=3), timezone="CET"
    )
    assert posts["text"].to_list() == ["post 1", "post 2"]
    assert "1 post before --since" in notes
    assert "2 posts at or after --until" in notes


def test_narrowing_to_nothing_is_no_error():
    stream = open_stream(frame([0]), ReadOptions(since="2025-01-01"))
    assert (stream.summary.posts, stream.summary.first, list(stream.batches(5))) == (0, None, [])
    assert "No post is left" in stream.summary.notes[-1]


def test_only_other_languages_are_left_out():
    tags = ["en", "en-US", "EN_gb", "eng", "English", "und", "qme", "zxx", None, "fr", "es-MX"]
    posts, notes = read(frame(range(len(tags)), lang=tags), lang="en")
    assert posts["lang"].to_list() == tags[:-2]
    assert "2 posts tagged" in notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"since": "soon"}, "--since 'soon'"),
        ({"since": "2024-03-02", "until": "2024-03-01"}, "not before"),
        ({"date_order": "ydm"}, "--date-order"),
        ({"lang": "English"}, "--lang"),
        ({"encoding": "runes"}, "no encoding"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(BurstlineError, match=message):
        read(frame([0]), **options)


@pytest.mark.parametrize(
    "source", [[], 7, pl.DataFrame(), frame([0], text=[["a"]]), frame([0], text=[b"\xff"])]
)
def test_what_is_no_source(source):
    with pytest.raises(BurstlineError):
        open_stream(source)


@pytest.mark.parametrize("indexed", [False, True])
def test_pandas_needs_no_pyarrow(monkeypatch, indexed):
    pd = pytest.importorskip("pandas")
    times = pd.to_datetime(["2024-03-01 01:00", "2024-03-01 02:00", None]).tz_localize("Europe/Paris")
    rows = pd.DataFrame({"id": [1, 2, None], "time": times, "User": ["a", None, "c"], "text": list("xyz")})
    rows = rows.astype({"User": "category", "text": object})
    monkeypatch.setattr(pl, "from_pandas", None)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    posts, notes = read(rows.set_index("time") if indexed else rows)
    assert posts.equals(read(frame([0, 1], id=["1", "2"], author=["a", None], text=["x", "y"]))[0])
    assert "no time (row 3)" in notes


@pytest.mark.parametrize("form", ["csv", "ndjson", "parquet"])
def test_labels_go_with_the_stream_s_ids(tmp_path, form):
    path = tmp_path / f"posts.{form}"
    getattr(frame([2, 0, 1], Story=[7, None, 8]), f"write_{form}")(path)
    labelled = read_labelled(path, label_column="story")
    assert labelled.drop("label").equals(read(path)[0])
    assert labelled["label"].to_list() == [None, "8", "7"]
    with pytest.raises(BurstlineError, match=r"no column 'label'.*--label-column"):
        read_labelled(path)


@pytest.mark.parametrize(("id_", "kept"), [("1280000000000000123", 1), ("1280000000000000000", 2), ("7", 2)])
def test_only_a_platform_s_id_makes_two_texts_one_post(id_, kept):
    posts, _ = read(frame([0, 0], id=[id_] * 2, author=["a", "a"], text=["Fire at…", "Fire at the mill"]))
    assert len(posts) == kept
    assert "Fire at the mill" in posts["text"]


def test_half_an_emoji_in_pandas():
    pd = pytest.importorskip("pandas")
    rows = pd.DataFrame({"time": ["2024-03-01"], "text": ["fire \ud83d"]}, dtype=object)
    assert read(rows)[0]["text"].item() == "fire \ufffd"
