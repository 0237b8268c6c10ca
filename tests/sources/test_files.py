import bz2
import gzip
import json
import random
from datetime import UTC, datetime

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream
from burstline.sources.formats import blocks, delimited
from burstline.sources.formats.blocks import zstd

CSV = """id,time,author,text
1280000000000000001,2024-03-01T10:00:00Z,ana,"Café fire, ""big"" one"
1280000000000000002,2024-03-02T11:30:00Z,bo,"two
lines"
1280000000000000003,2024-03-14T15:00:00Z,cy,all clear
"""
POSTS = [
    ("1280000000000000001", datetime(2024, 3, 1, 10, tzinfo=UTC), "ana", 'Café fire, "big" one', None, None),
    ("1280000000000000002", datetime(2024, 3, 2, 11, 30, tzinfo=UTC), "bo", "two\nlines", None, None),
    ("1280000000000000003", datetime(2024, 3, 14, 15, tzinfo=UTC), "cy", "all clear", None, None),
]
JSONL = "".join(
    json.dumps({"id": int(id_), "time": time.isoformat(), "author": author, "text": text}) + "\n"
    for id_, time, author, text, *_ in POSTS
)


def separated(separator):
    return CSV.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "posts [1]"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        stream = open_stream(path, ReadOptions(**options))
        posts = pl.concat(stream.batches(100))
        assert posts.schema == SCHEMA
        return posts[:, :6].rows(), " ".join(stream.summary.notes)

    return read


SAME = {
    "csv": CSV,
    "gzip": gzip.compress(CSV.encode(), mtime=0),
    "bz2": bz2.compress(JSONL.encode()),
    "zstd": zstd.compress(CSV.encode()),
    "jsonl": JSONL,
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "spaced": separated(", "),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "jsonl-utf-16": JSONL.encode("utf-16"),
    "names": CSV.replace("id,time,author,text", "Tweet ID, Created At ,USERNAME,Full_Text"),
    "title": "Posts, by time\n\nsep=,\n" + CSV,
    "empty-rows": CSV.replace('one"\n', 'one"\n\n  \n') + ",,,\n\n",
    "bare-separators": CSV + ",,,\n",
    "jsonl-empty-lines": JSONL.replace("\n", "\n \n"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_posts(read, form):
    assert read(SAME[form]) == (POSTS, "")


def test_a_code_page_is_named_not_guessed(read):
    with pytest.raises(BurstlineError, match=r"line 2.*--encoding"):
        read(CSV.encode("cp1252"))
    assert read(CSV.encode("cp1252"), encoding="cp1252") == (POSTS, "")


def test_a_stray_byte_costs_one_character(read):
    with pytest.raises(BurstlineError, match=r"line 5.*--encoding utf-8"):
        read(damaged := CSV.encode().replace(b"all", b"\xffll"))
    posts, notes = read(damaged, encoding="utf-8")
    assert [post[3] for post in posts] == [POSTS[0][3], POSTS[1][3], "\ufffdll clear"]
    assert "1 unreadable character" in notes


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("9,yesterday,di,hello", "unreadable time such as 'yesterday'"),
        ("9,,di,hello", "no time"),
        ("9,2024-03-05,di,one,too many", "number of fields"),
        ("9,2024-03-05", "number of fields"),
        ('9,2024-03-05,di,"never, closed', "broken quotes"),
    ],
)
def test_a_broken_row_is_skipped_and_counted(read, row, reason):
    posts, notes = read(CSV.replace('lines"\n', f'lines"\n{row}\n'))
    assert posts == POSTS
    assert reason in notes
    assert "skipped 1 row" in notes
    assert "(line 5)" in notes


@pytest.mark.parametrize("whole", [CSV + '9,2024-03-05,di,"Café', JSONL + '{"id": 9, "text": "Café'])
def test_a_cut_off_last_line_loses_nothing_else(read, whole):
    posts, notes = read(whole.encode()[:-1])
    assert posts == POSTS
    assert "skipped 1 row" in notes


def test_quotation_marks_in_a_file_that_never_quotes(read):
    texts = ['"Run', 'a 5" nail', "plain", '"Stop" she said']
    posts, _ = read("time\ttext\n" + "".join(f"2024-03-0{n + 1}\t{text}\n" for n, text in enumerate(texts)))
    assert [post[3] for post in posts] == texts


@pytest.mark.parametrize("half", [r"\ud83d", r"\ude00"])
def test_half_an_emoji(read, half):
    posts, _ = read(JSONL.replace("all clear", rf"all {half} clear \ud83d\ude00"))
    assert posts[2][3] == "all \ufffd clear 😀"


@pytest.mark.parametrize("seed", range(6))
def test_blocks_and_bad_rows_change_no_other_row(read, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK", 1500)
    monkeypatch.setattr(delimited, "_SMALL", 100)
    rng, content, texts, bad = random.Random(seed), "id,time,text\n", [], []
    for number in range(150):
        if number % 40 == 39:
            bad.append(content.count("\n") + 1)
            content += rng.choice(["x,2024-03-01,a,b\n", "x,2024-03-01\n", 'x,2024-03-01,"a" b,c\n'])
        texts.append("".join(rng.choices('ab é,"\n\\', k=rng.randint(0, 12))))
        row = pl.DataFrame({"id": f"{number:03}", "time": "2024-03-01", "text": texts[-1] or None})
        content += row.write_csv(include_header=False)
    posts, notes = read(content.replace("\n", "\r\n") if seed % 2 else content)
    assert [post[3] for post in posts] == texts
    assert f"(lines {', '.join(map(str, bad))})" in notes


def test_date_and_time_in_two_columns(read):
    posts, notes = read("Date,Time,Text\n14/03/2024,15:00,hello\n")
    assert posts[0][1] == POSTS[2][1]
    assert "taken as UTC" in notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CSV.encode("utf-16-le"), "--encoding utf-16-le"),
        ("20/06/2023, 09:41 - ida: hello", "chat log"),
        ('// saved today\n[{"text": "hello"}]', "a line above its JSON"),
        ("time,text\n", "holds no posts"),
        ("time;words\n2024-03-01;hello\n", "no text column .it has 'time', 'words'"),
        ('{"text": "hello"}\n', "no time column"),
        ("time,text\nsoon,hello\n", "Most of .* cannot be read"),
        (gzip.compress(CSV.encode(), mtime=0)[:10] + b"\xff" * 40, "damaged archive"),
        (b"PK\x03\x04 and no more", "damaged workbook"),
        (b"PAR1 and no more", "damaged"),
    ],
)
def test_errors_name_the_cause(read, content, message):
    with pytest.raises(BurstlineError, match=message):
        read(content)


def test_paths_that_are_no_file(tmp_path):
    with pytest.raises(BurstlineError, match="no file"):
        open_stream(tmp_path / "missing.csv")
    with pytest.raises(BurstlineError, match="folder"):
        open_stream(tmp_path)


@pytest.mark.parametrize("content", [CSV, JSONL], ids=["csv", "jsonl"])
def test_mutated_files_give_posts_or_one_line(read, content):
    rng = random.Random(1)
    outcomes = []
    for _ in range(150):
        data = bytearray(content.encode())
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randint(0, 3)] = bytes(
                rng.choices(b'",\n\r\0\xff{}[\\:9-', k=rng.randint(0, 2))
            )
        try:
            outcomes.append(len(read(bytes(data))[0]))
        except BurstlineError as error:
            outcomes.append(str(error))
    assert all(outcome.isprintable() for outcome in outcomes if isinstance(outcome, str))
    assert {2, 3} <= set(outcomes)
