import gzip
import io
import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
import xlsxwriter

from burstline import BurstlineError, read_posts
from burstline.cli import main
from burstline.sources import blocks, open_stream, spool

START = datetime(2024, 3, 1, tzinfo=UTC)
POSTS = pl.DataFrame(
    {
        "id": [f"n{n}" for n in range(300)],
        "time": [START + timedelta(hours=n // 2 * 3) for n in range(300)],
        "author": [f"a{n % 7}" for n in range(300)],
        "text": [f'Café "{n}",\nagain' for n in range(300)],
    }
)


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 100)
    monkeypatch.setattr(spool, "PIECE", 5)
    monkeypatch.setattr(blocks, "BLOCK", 997)


def test_input_on_disk_equals_input_in_memory(tmp_path, request):
    clash = POSTS[-1].with_columns(id=pl.lit("n0"))
    pl.concat([POSTS[:200], clash]).sample(fraction=1, shuffle=True, seed=1).write_csv(tmp_path / "a.csv")
    POSTS[150:].write_parquet(tmp_path / "b.parquet")
    expected, summary = read_posts(tmp_path), open_stream(tmp_path).summary
    request.getfixturevalue("little_memory")
    stream = open_stream(tmp_path / "*")
    assert isinstance(stream._parts, spool.Spool)
    assert (stream.summary, len(expected)) == (summary, 301)
    for _ in range(2):
        assert [len(batch) for batch in stream.batches(140)] == [140, 140, 21]
        assert pl.concat(stream.batches(140)).equals(expected)
    assert stream.select(pl.Series(["n299", "n1"]))["id"].to_list() == ["n1", "n299"]


def test_a_late_date_settles_the_earlier_ones(tmp_path, little_memory):
    POSTS.write_csv(tmp_path / "a.csv", datetime_format="%m/%d/%Y %H:%M", line_terminator="\r\n")
    assert read_posts(tmp_path).equals(read_posts(POSTS))


def test_standard_input_that_is_cut_short(monkeypatch):
    packed = gzip.compress(POSTS.write_ndjson().encode())[:-200]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(packed))))
    summary = open_stream("-").summary
    assert 200 < summary.posts < 300
    assert "cut short" in " ".join(summary.notes)


def test_a_long_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "LONGEST_LINE", 100)
    (tmp_path / "a.csv").write_text("x" * 200)
    with pytest.raises(BurstlineError, match="a line of over"):
        read_posts(tmp_path)


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write(0, 0, "About")
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [["Title"], [], ["ID", "Date", "Text"], [1, 45352.5, "a"], [2, "", "b"]]
        ):
            sheet.write_row(number, 0, row)
        sheet.write_datetime(4, 1, datetime(2024, 3, 2, 1, 7), book.add_format({"num_format": "d/m/yy h:mm"}))
    return file.getvalue()


def test_excel_dates_and_serial_numbers(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook())
    assert read_posts(tmp_path)["id", "time"].rows() == [
        ("1", START.replace(hour=12)),
        ("2", START.replace(day=2, hour=1, minute=7)),
    ]


def test_overrides_reach_nested_fields():
    nested = POSTS.select("id", "time", text=pl.lit("no"), post=pl.struct(words="text", by="author"))
    assert read_posts(nested, text_column="post.words", author_column="post.by").equals(read_posts(POSTS))
    with pytest.raises(BurstlineError, match="--author-column"):
        read_posts(nested, author_column="post.who")


@pytest.mark.parametrize("year", [1970, 2099, 9999])
def test_a_stray_date_is_skipped_or_stops_a_strict_run(year):
    rows = pl.concat([POSTS, POSTS[0].with_columns(id=pl.lit("x"), time=START.replace(year=year))])
    summary = open_stream(rows).summary
    assert (summary.posts, summary.first, summary.last.year) == (300, START, 2024)
    assert "(row 301)" in summary.notes[0]
    with pytest.raises(BurstlineError, match=r"row 301.*--strict"):
        read_posts(rows, strict=True)


@pytest.mark.parametrize("form", ["parquet", "jsonl", "csv"])
def test_converted_posts_read_back(tmp_path, form):
    rows = POSTS.with_columns(reply_to=pl.lit("n0"), links=["https://example.org/a", "https://example.org/b"])
    rows.write_parquet(source := tmp_path / "a.parquet")
    assert main(["convert", str(source), "-o", output := str(tmp_path / f"b.{form}")]) == 0
    assert read_posts(output).equals(read_posts(rows))
    assert main(["convert", str(tmp_path / "*"), "-o", output]) == 1


@pytest.mark.parametrize("form", ["gzip", "zstd", "parquet", "xlsx"])
def test_mutated_binary_files_give_posts_or_one_line(tmp_path, form):
    POSTS.write_parquet(parquet := io.BytesIO())
    text = POSTS.write_csv().encode()
    packed = {"gzip": gzip.compress(text, mtime=0), "zstd": blocks.zstd.compress(text)}
    whole = {**packed, "parquet": parquet.getvalue(), "xlsx": workbook()}[form]
    rng, errors = random.Random(1), []
    for _ in range(40):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.randrange(256)
        (tmp_path / "a").write_bytes(data)
        try:
            read_posts(tmp_path / "a")
        except BurstlineError as error:
            errors.append(str(error))
    assert errors
    assert all(error.isprintable() for error in errors)
