import csv
import errno
import json
import os

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.output import files
from burstline.output.paths import check_paths
from tests.output.reports import contents
from tests.output.samples import NOON, development, event, result

FORMATS = ["jsonl", "csv", "parquet"]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("timezone", "start"),
    [("UTC", "2024-05-01T12:00:00+00:00"), ("Asia/Kolkata", "2024-05-01T17:30:00+05:30")],
)
def test_times_are_iso_8601_with_an_offset(tmp_path, timezone, start):
    found = result([event(timezone)], timezone)
    found.write(tmp_path / "e.jsonl")
    found.write(tmp_path / "e.csv")
    assert json.loads((tmp_path / "e.jsonl").read_bytes())["start"] == start
    assert read_csv(tmp_path / "e.csv")[0]["start"] == start


def test_jsonl_has_an_object_a_line_with_text_and_ids_intact(tmp_path):
    headline = '=火事 🔥\n"now"'
    result([event(headline=headline), event(id="other")]).write(tmp_path / "e.JSONL")
    first, second = map(json.loads, (tmp_path / "e.JSONL").read_bytes().splitlines())
    assert (first["headline"], first["post_ids"], second["id"]) == (headline, ["1", "2", "3"], "other")


def test_parquet_reads_back_as_the_frame(tmp_path):
    found = result([event("Europe/Paris")], "Europe/Paris")
    found.write(tmp_path / "e.parquet")
    assert pl.read_parquet(tmp_path / "e.parquet").equals(found.to_frame())


def test_csv_joins_lists_and_leaves_out_post_ids(tmp_path):
    result([event(headline='a, "b"\nc')]).write(tmp_path / "e.csv")
    (row,) = read_csv(tmp_path / "e.csv")
    assert (row["segments"], row["headline"]) == ("port elwin | ferry", 'a, "b"\nc')
    assert "post_ids" not in row


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1", "\r=1", "  =1"])
def test_csv_cells_are_never_formulas(tmp_path, text):
    result([event(headline=text, segments=[text], first_post_id="-100")]).write(tmp_path / "e.csv")
    (row,) = read_csv(tmp_path / "e.csv")
    assert (row["headline"], row["segments"], row["first_post_id"]) == ("'" + text, "'" + text, "-100")


def test_csv_holds_a_nested_record_as_columns(tmp_path):
    files.write(pl.DataFrame({"id": ["a", "b"], "page": [{"title": "Ferry"}, None]}), tmp_path / "e.csv")
    assert [row["page_title"] for row in read_csv(tmp_path / "e.csv")] == ["Ferry", ""]


def test_no_events_still_give_readable_files(tmp_path):
    for extension in FORMATS:
        result([]).write(tmp_path / f"e.{extension}")
    assert (tmp_path / "e.jsonl").read_bytes() == b""
    assert (tmp_path / "e.csv").read_text().startswith("id,start,end,")
    assert pl.read_parquet(tmp_path / "e.parquet").is_empty()


@pytest.mark.parametrize("extension", FORMATS)
def test_bytes_do_not_depend_on_how_a_frame_is_chunked(tmp_path, extension):
    whole = pl.DataFrame({"n": range(3000)})
    files.write(whole, tmp_path / f"a.{extension}")
    files.write(pl.concat(whole.iter_slices(700), rechunk=False), tmp_path / f"b.{extension}")
    assert (tmp_path / f"a.{extension}").read_bytes() == (tmp_path / f"b.{extension}").read_bytes()


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "e.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BurstlineError, match=r"e\.csv: No space left"):
        result([event()]).write(path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_has_ordinary_permissions_and_an_old_one_keeps_its_own(tmp_path):
    (tmp_path / "ordinary").touch()
    (tmp_path / "old.csv").touch(0o600)
    for name in ("new.csv", "old.csv"):
        result([event()]).write(tmp_path / name)
    assert (tmp_path / "new.csv").stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert (tmp_path / "old.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["e.txt"], r"End its name in \.jsonl"),
        (["absent/e.csv"], "no folder absent"),
        (["folder.csv"], "not an ordinary file"),
        (["./posts.csv"], "also an input"),
        (["link.csv"], "also an input"),
        (["e.csv", "folder.csv/../e.csv"], "twice"),
    ],
)
def test_bad_output_paths_are_refused(tmp_path, monkeypatch, outputs, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "posts.csv").touch()
    (tmp_path / "link.csv").symlink_to("posts.csv")
    with pytest.raises(BurstlineError, match=cause):
        check_paths(outputs, ["posts.csv"])


def test_a_file_that_another_program_holds_is_named_with_that_cure(tmp_path, monkeypatch):
    def held(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "replace", held)
    with pytest.raises(BurstlineError, match="Close it in other programs"):
        result([event()]).write(tmp_path / "e.csv")
    assert not list(tmp_path.iterdir())


def test_developments_and_the_peak_are_in_every_format(tmp_path):
    part = development(headline="=1+1 </script>", post_ids=["2"])
    found = result([event(developments=[part], peak=NOON), event(id="plain")], "Asia/Kolkata")
    for extension in (*FORMATS, "html"):
        found.write(tmp_path / f"e.{extension}")
    start, end = "2024-05-01T17:40:00+05:30", "2024-05-01T17:50:00+05:30"
    record = {
        "start": start,
        "end": end,
        "detected_at": end,
        "score": 2.0,
        "headline": part.headline,
        "headline_post_id": None,
        "posts": 2,
    }

    ferry, plain = map(json.loads, (tmp_path / "e.jsonl").read_text().splitlines())
    assert (ferry["developments"], plain["developments"]) == ([record | {"post_ids": ["2"]}], [])
    assert (ferry["peak"], plain["peak"]) == ("2024-05-01T17:30:00+05:30", None)
    cells = read_csv(tmp_path / "e.csv")
    assert (json.loads(cells[0]["developments"]), cells[1]["developments"]) == ([record], "")
    assert cells[0]["peak"] == ferry["peak"]
    [stored] = pl.read_parquet(tmp_path / "e.parquet").row(0, named=True)["developments"]
    assert (stored["start"], stored["post_ids"]) == (part.start, ["2"])
    page = contents(tmp_path / "e.html")
    assert ("=1+1 </script>" in page, "post_ids" in page) == (True, False)
