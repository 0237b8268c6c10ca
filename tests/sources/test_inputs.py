import gzip
import io
import json
import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
import xlsxwriter

from burstline import BurstlineError, read_posts
from burstline.cli import main
from burstline.sources import open_stream, spool
from burstline.sources.formats import blocks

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
    posts = read_posts(nested, text_column="post.words", author_column="post.by")
    assert posts.equals(read_posts(POSTS).with_columns(input_text=pl.lit("no")))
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


@pytest.mark.parametrize("written", ["1.2812345678901235e18", "1.28E+18"])
@pytest.mark.parametrize(
    "form",
    [
        '{{"id": {}, "time": 1709303400, "text": "a"}}\n{{"id": {}, "time": 1709303401, "text": "b"}}',
        '{{"id":{},"date":1709303400,"rawContent":"a","renderedContent":"a"}}\n{{"id":{},"date":1709303401}}',
        "id,time,text\n{},1709303400,a\n{},1709303401,b",
    ],
    ids=["lines", "snscrape", "csv"],
)
def test_an_id_that_went_through_a_float_is_made_anew(tmp_path, form, written):
    (tmp_path / "a").write_text(form.format(written, 1281234567890123500))
    made, whole = read_posts(tmp_path)["id"]
    assert (made[0], whole) == ("p", "1281234567890123500")
    assert "made anew" in " ".join(open_stream(tmp_path).summary.notes)


@pytest.mark.parametrize(("id_", "rounded"), [(1.28e18, True), (12.0, False)])
def test_a_column_of_floats_says_when_it_has_lost_ids(id_, rounded):
    rows = POSTS[:2].with_columns(id=pl.Series([id_, float("nan")]))
    assert any("made anew" in note for note in open_stream(rows).summary.notes) == rounded


@pytest.mark.parametrize("opening", ["window.YTD.tweets.part0 = ", ""])
def test_each_archive_of_x_is_by_one_account(tmp_path, opening):
    tweet = {"created_at": "Fri Mar 01 14:30:00 +0000 2024", "full_text": "Rain", "entities": {}}
    for folder, ids in (("ann", [100, 99]), ("ann again", [101, 100, 99]), ("bo", [7, 8])):
        (tmp_path / folder).mkdir()
        entries = [{"tweet": tweet | {"id_str": str(id_)}} for id_ in ids]
        (tmp_path / folder / "tweets.js").write_text(opening + json.dumps(entries))
    authors = read_posts(tmp_path)["author"].to_list()
    assert sorted(authors) == ["archive-7"] * 2 + ["archive-99"] * 3


def test_links_may_have_bars_between_or_be_empty():
    rows = POSTS[:2].with_columns(links=pl.Series(["https://example.org/a|https://example.org/b", ""]))
    assert read_posts(rows)["links"].to_list() == [["https://example.org/a", "https://example.org/b"], None]
