import io
import json
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from polars.testing import assert_frame_equal

from burstline import read_posts
from burstline.cli import main
from burstline.output import files
from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream, spool
from burstline.sources.formats import blocks
from burstline.sources.live.pump import FrameReader
from burstline.store import Store
from burstline.store import posts as stored
from burstline.store.carried import of_posts
from tests.sources.platforms.test_platforms import COMMENT, ISO, RECORD, STATUS, V1, V2, WHEN

POSTS = pl.DataFrame({"id": ["a", "b"], "time": [WHEN, WHEN + 1], "text": ["Rain", "Wind"]})
TYPED = pl.DataFrame(
    {
        "small": pl.Series([1, None], dtype=pl.Int8),
        "long": pl.Series([2**64 - 1, 0], dtype=pl.UInt64),
        "ratio": [0.1, float("inf")],
        "code": ["12", "=1"],
        "flag": [True, None],
        "born": [date(2001, 2, 3), None],
        "seen": [datetime(2024, 3, 1, 1, 2, 3, 4), None],
        "zoned": pl.Series([datetime(2024, 3, 1), None]).dt.replace_time_zone("Asia/Tokyo"),
        "clock": [time(1, 2, 3), None],
        "wait": [timedelta(1, 2), None],
        "price": [Decimal("1.50"), None],
        "party": pl.Series(["=red", None], dtype=pl.Categorical),
        "size": pl.Series(["big", "small"], dtype=pl.Enum(["small", "big"])),
        "raw": [b"\xff", None],
        "tags": [["a", None], []],
        "media": [[{"at": date(2024, 3, 1), "raw": b"a"}], None],
        "pair": pl.Series([[1.0, 2.0], None], dtype=pl.Array(pl.Float32, 2)),
        "nothing": [None, None],
        **{name: [1, 2] for name in ("*", "^.*$", "+0", "place", "edited", "input", "chosen", "=1+1")},
    }
)


def carried(source, **options):
    return read_posts(source, **options).drop(SCHEMA.names())


def lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.fixture
def little_memory(monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 100)
    monkeypatch.setattr(spool, "PIECE", 5)
    monkeypatch.setattr(blocks, "BLOCK", 200)


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["12", "", "-3", " 0 "], [12, None, -3, 0]),
        (["1", "2.50", "1e-05", "0.30000000000000004"], [1.0, 2.5, 1e-5, 0.1 + 0.2]),
        (["TRUE", "false", ""], [True, False, None]),
        *(
            (["1", kept], ["1", kept])
            for kept in (
                "007",
                "+44",
                "1763572339920994305",
                "12e45",
                "1e+999",
                "0.12345678901234567890",
                "NA",
            )
        ),
    ],
)
def test_text_becomes_numbers_where_that_loses_nothing(tmp_path, written, read):
    rows = (f"{WHEN + n},Rain,{value}\n" for n, value in enumerate(written))
    (tmp_path / "a.csv").write_text("time,text,value\n" + "".join(rows))
    assert repr(carried(tmp_path)["value"].to_list()) == repr(read)


def test_the_whole_input_settles_a_type(tmp_path, little_memory):
    rows = [f"{WHEN - n},Rain,{n},{n},{n}\n" for n in range(60)]
    (tmp_path / "a.csv").write_text("".join(["time,text,a,b,c\n", *rows, f"{WHEN + 1},Rain,,0.5,007\n"]))
    late = {"time": WHEN + 2, "text": "Rain", "a": 1, "d": [1]}
    lines(tmp_path / "b.jsonl", [late])
    found = carried(tmp_path)
    assert found.dtypes == [pl.Int64, pl.Float64, pl.String, pl.List(pl.Int64)]
    assert found[[0, 60, 61]].rows() == [
        (59, 59.0, "59", None),
        (None, 0.5, "007", None),
        (1, None, None, [1]),
    ]


def test_a_spreadsheet_s_habits_do_not_spoil_numbers(tmp_path):
    rows = ["time;text;likes ;views", "(UTC);;(count);", f"{WHEN};Rain;3;1.200", f"{WHEN + 1};Wind;4;950"]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    assert carried(tmp_path).to_dict(as_series=False) == {"likes": [3, 4], "views": ["1.200", "950"]}


def test_a_long_number_is_not_rounded_to_join_floats():
    frames = [POSTS[:1].with_columns(n=2**60 + 1), POSTS[1:].with_columns(n=0.5)]
    assert carried(frames)["n"].to_list() == [str(2**60 + 1), "0.5"]


@pytest.mark.parametrize("whole", [False, True])
def test_json_keeps_its_types_and_its_late_keys(tmp_path, whole):
    first = {"n": 1, "code": "12", "on": True, "user": {"name": "ann", "fans": 3}, "tags": ["a"], "odd": 1}
    records = [{"time": WHEN + n, "text": "Rain"} | first for n in range(1100)]
    records[-1] |= {"n": 0.5, "odd": {"a": 1}, "late": [{"a": 1}], "map": dict.fromkeys(map(str, range(101)))}
    path = lines(tmp_path / "a.json", [records] if whole else records)
    found = carried(path, author_column="user.name")
    assert json.loads(found["map"][-1]) == records[-1]["map"]
    assert found.drop("map").row(-1, named=True) == {
        **{"n": 0.5, "code": "12", "on": True, "user.fans": 3, "tags": ["a"]},
        **{"odd.a": 1, "odd": None, "late": '[{"a":1}]'},
    }


def test_any_mixture_of_json_values_can_be_read_written_and_stored(tmp_path, little_memory):
    values = [None, True, 1, 2**63, 2**70, 10**50, 0.5, "", "a", "\ud83d", {}, [], [None]]
    values += [[value] for value in values] + [{"k": value} for value in values] + [[1, 0.5], [1, "a"]]
    rng, reader = random.Random(1), FrameReader("Standard input", ReadOptions())
    names = ["", "*", "\0", "a.k", *"abcdefghijklmnopqrstuvwxyz"]
    with Store.open(tmp_path / "live.db") as store:
        for turn in range(4):
            pools = {name: rng.sample(values, 2) for name in names}
            records = [
                {"id": f"{turn}-{n}", "time": WHEN, "text": "Rain"}
                | {name: rng.choice(pool) for name, pool in pools.items()}
                for n in range(3)
            ]
            path = lines(tmp_path / "a.jsonl", records)
            posts = read_posts(path)
            for form in files.FORMATS:
                files.write(posts, tmp_path / f"out{form}")
            stored.add(store.db, reader.read(path.read_bytes().splitlines())[0], 3 * turn, (None, None))
            assert len(of_posts(store.db, posts["id"])) == 3


def test_a_workbook_keeps_its_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["time", "text", "n", "ratio", "code", "on", "born"])
        sheet.write_row(4, 1, [ISO, "Rain", 12, 1 / 3, "007", True, datetime(2001, 2, 3)])
    assert repr(carried(tmp_path).rows()) == repr([(12, 1 / 3, "007", True, datetime(2001, 2, 3))])


def test_pandas_keeps_its_types():
    frame = pd.DataFrame(POSTS.to_dict(as_series=False)).assign(
        n=pd.array([2**60 + 1, None], "Int64"),
        on=[True, False],
        party=pd.Categorical(["red", None]),
        seen=pd.to_datetime(["2024-03-01", None]).tz_localize("Asia/Tokyo"),
        wait=pd.to_timedelta(["1h", None]),
        vector=[np.array([1, 2]), np.array([3])],
        odd=[1, {"a": 1}],
        half=pd.Series(["\ud83d", np.nan], dtype=object),
    )
    found = carried(frame)
    assert found.schema["seen"].time_zone == "Asia/Tokyo"
    assert found.schema["party"] == pl.Categorical
    assert found.rows() == [
        (2**60 + 1, True, "red", datetime(2024, 2, 29, 15, tzinfo=UTC), timedelta(hours=1), [1, 2], "1", "�"),
        (None, False, None, None, None, [3], '{"a":1}', None),
    ]


def test_every_type_and_name_passes_through_files_and_the_store(tmp_path, monkeypatch, little_memory):
    monkeypatch.chdir(tmp_path)
    posts = POSTS.hstack(TYPED)
    assert_frame_equal(carried([posts[1:], posts]), TYPED)
    posts.write_parquet("in.parquet")
    for name in ("out.parquet", "out.jsonl", "out.csv"):
        assert main(["convert", "in.parquet", "-o", name]) == 0
    assert_frame_equal(carried("out.parquet"), TYPED)
    row = carried("out.jsonl").row(0, named=True)
    assert (row["seen"], row["zoned"]) == ("2024-03-01T01:02:03.000004", "2024-03-01T00:00:00+09:00")
    assert (row["raw"], row["wait"], row["long"], row["*"]) == ("ff", "P1DT2S", 2**64 - 1, 1)
    table = pl.read_csv("out.csv", infer_schema=False)
    assert (table["code"][1], table["party"][0], table.columns[-1]) == ("'=1", "'=red", "'=1+1")
    assert table["media"][0] == '[{"at":"2024-03-01","raw":"61"}]'

    assert main(["watch", "in.parquet", "--db", "live.db"]) == 0
    with Store.read("live.db") as opened:
        assert_frame_equal(of_posts(opened.db, POSTS["id"]).sort("id")[:, 1:], TYPED)


def test_a_name_that_is_taken_gets_a_prefix(tmp_path):
    header = "time,body,text,Event ID,input_text,note,note,,date"
    (tmp_path / "a.csv").write_text(f"{header}\n{WHEN},Rain,1,2,3,4,5,6,7\n")
    assert carried(tmp_path, text_column="body").to_dicts() == [
        {"input_input_text": 1, "input_Event ID": 2, "input_text": 3, "note": 4, "input_note": 5, "date": 7}
    ]


COUNTED = {
    "x-v1": V1 | {"favorite_count": 1, "retweet_count": "2", "reply_count": 3},
    "x-v2": V2 | {"public_metrics": {"like_count": 1, "retweet_count": 2, "reply_count": 3}},
    "bluesky": {"uri": "at://a/app.bsky.feed.post/3k", "record": RECORD}
    | {"likeCount": 1, "repostCount": 2, "replyCount": 3},
    "mastodon": STATUS | {"favourites_count": 1, "reblogs_count": 2, "replies_count": 3},
    "reddit": COMMENT | {"score": 1, "num_crossposts": 2, "num_comments": 3, "likes": None, "replies": ""},
    "snscrape": {"id": 1, "date": ISO, "rawContent": "Rain", "renderedContent": "Rain"}
    | {"likeCount": 1, "retweetCount": 2, "replyCount": 3, "quotedTweet": {"rawContent": "Wind"}},
}


@pytest.mark.parametrize("platform", COUNTED)
def test_each_platform_s_counts_have_the_same_names(tmp_path, platform):
    found = carried(lines(tmp_path / "a.jsonl", [COUNTED[platform]] * 2))
    assert found["likes", "reposts", "replies"].rows() == [(1, 2, 3)]
    assert "Wind" not in found.row(0)


def test_counts_in_a_platform_s_table_and_in_telegram(tmp_path):
    pl.DataFrame([COMMENT | {"score": -4, "place": "Elwin", "replies": "none"}]).write_csv(tmp_path / "a.csv")
    assert carried(tmp_path / "a.csv")["likes", "place", "input_replies"].rows() == [(-4, "Elwin", "none")]
    message = {"id": 1, "date": ISO, "text": "Rain", "reactions": [{"count": 2}, {"count": 3}]}
    chat = {"id": 1, "type": "public_channel", "messages": [message]}
    assert carried(lines(tmp_path / "a.json", [chat])).to_dicts() == [{"likes": 5}]


def test_an_odd_count_does_not_cost_the_post(tmp_path):
    records = [V1 | {"id_str": str(n), "favorite_count": count} for n, count in enumerate([7, "100+", {}])]
    assert carried(lines(tmp_path / "a.jsonl", records))["likes"].to_list() == [7, None, None]


def test_columns_are_read_only_when_asked_for(tmp_path):
    POSTS.with_columns(likes=pl.Series([3, 4]), party=pl.lit("red")).write_csv(tmp_path / "a.csv")
    stream = open_stream(tmp_path)
    POSTS.write_csv(tmp_path / "added later.csv")
    assert [part.schema for part in stream._parts] == [SCHEMA]
    assert [part.width for part in stream.again.read(["likes"])] == [len(SCHEMA) + 1]
    assert stream.carried_column("likes").rows() == [("a", 3), ("b", 4)]
    assert stream.carried_column("region") is None
    assert read_posts(tmp_path, columns=False).schema == SCHEMA


def test_a_pipe_s_columns_are_read_at_once(monkeypatch):
    piped = io.BytesIO(POSTS.with_columns(likes=3).write_csv().encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(piped)))
    stream = open_stream("-")
    assert stream.carried(pl.Series(["b"])).rows() == [("b", 3)]
    assert next(stream.batches(2)).schema == SCHEMA
