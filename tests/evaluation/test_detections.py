import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.evaluation.detections import read_detections
from burstline.evaluation.simulate import at

EXPECTED = [(["1", "2"], at(hour=8), 1), (["3"], None, 0)]


def test_reads_json_lines_as_an_editor_saves_them(tmp_path):
    path = tmp_path / "events.JSONL"
    path.write_bytes(
        b'\xef\xbb\xbf{"post_ids": ["1", "2"], "detected_at": "2024-03-04T09:00:00+01:00", "absorbed": ["a"]}'
        b'\r\n\r\n{"post_ids": [3], "headline": "one\xe2\x80\xa8line"}'
    )
    assert read_detections(path).rows() == EXPECTED


@pytest.mark.parametrize("time", [at(hour=8), "2024-03-04T09:00:00+01:00"])
def test_reads_parquet(tmp_path, time):
    events = {"post_ids": [["1", "2"], ["3"]], "detected_at": [time, None], "absorbed": [["a"], None]}
    pl.DataFrame(events).write_parquet(tmp_path / "events.parquet")
    assert read_detections(tmp_path / "events.parquet").rows() == EXPECTED


def test_an_empty_file_is_a_run_that_found_nothing(tmp_path):
    (tmp_path / "events.jsonl").touch()
    assert read_detections(tmp_path / "events.jsonl").is_empty()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("events.csv", b"id\n1", "leaves out the post_ids"),
        ("events.txt", b"", "not a kind of events file"),
        ("events.jsonl", None, "No such file"),
        ("events.parquet", b"text", "not Parquet"),
        ("events.jsonl", "{}".encode("utf-16"), "not UTF-8"),
        ("events.jsonl", b'{"post_ids": []}\n{"post_', "Line 2"),
        ("events.jsonl", b'{"post_ids": []}\n{"id": "a"}', "Event 2 .*post_ids"),
        ("events.jsonl", b'{"post_ids": [], "detected_at": "2024-03-04T09:00:00"}', "timezone.*detected_at"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BurstlineError, match=message):
        read_detections(tmp_path / name)
