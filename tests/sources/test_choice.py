import io
import json
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from burstline import BurstlineError, Detector, detect, read_posts
from burstline.run.online.updates import Updates
from burstline.settings import ReadOptions
from burstline.sources import open_stream
from burstline.sources.live.pump import FrameReader

TIMES = [datetime(2023, 6, 20 + n, 9 + n, 41, tzinfo=UTC) for n in range(4)]
ISO = [time.isoformat() for time in TIMES]
UNIX = [int(time.timestamp()) for time in TIMES]
WHO = ["ida", "jon", "kit", "lea"]
TEXTS = [
    "The mill is on fire again",
    "Trams have stopped, it seems",
    "Hail on the ring road",
    "No water at school",
]
POSTS = list(zip(TIMES, WHO, TEXTS, strict=True))
PLAIN = {"time": ISO, "author": WHO, "text": TEXTS}
RECORDS = pl.DataFrame(PLAIN).to_dicts()
DAYS, CLOCKS = [time[:10] for time in ISO], [time[11:16] for time in ISO]


def spelt(layout, ahead=0):
    return [time.replace(hour=time.hour + ahead).strftime(layout) for time in TIMES]


def posts(rows):
    return rows.select("time", "author", "text").rows()


def written(tmp_path, content, name="posts"):
    (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return tmp_path / name


WHEN, WHAT = {"time": ISO, "author": WHO}, {"author": WHO, "text": TEXTS}
TABLES = {
    "title alone": WHEN | {"title": TEXTS, "body": ["", "[removed]", "NA", ""]},
    "empty text": WHEN | {"message": [""] * 4, "Photo Caption": TEXTS},
    "parent's title": WHEN | {"title": ["Town news today"] * 4, "text": TEXTS},
    "parent's text": WHEN | {"post_text": ["Town news today"] * 4, "commentText": TEXTS},
    "cut text": WHEN | {"text": [text[:9] + "..." for text in TEXTS], "content": TEXTS},
    "some in full": WHEN | {"text": ["The mill…", *TEXTS[1:]], "extended.full_text": [TEXTS[0], *[None] * 3]},
    "a profile": PLAIN | {"description": [f"I am {name}, and I live here" for name in WHO]},
    "local clock": WHAT | {"time": spelt("%F %T", -7), "created": UNIX},
    "time of scraping": WHAT | {"time": spelt("%F %T"), "scraped_at": [UNIX[-1] + 900] * 4},
    "a clock named UTC": WHAT | {"date": spelt("%F %T", 2), "date_utc": spelt("%F %T")},
    "a clock beside the date": WHAT | {"date": DAYS, "heure": CLOCKS},
    "a name": {"time": ISO, "name": WHO, "text": TEXTS},
    "replies to a title": WHEN | {"title": ["Town news today"] * 4, "reply": TEXTS},
    "date and hour": WHAT | {"date": DAYS, "hour": CLOCKS},
    "offset": WHAT | {"day": DAYS, "time": spelt("%I:%M %p", 2), "tz": ["+02:00"] * 4},
    "region": WHAT | {"time": spelt("%F %T", 9), "Time Zone": ["Asia/Tokyo"] * 4},
    "relative time": WHAT | {"time": ["an hour ago"] * 4, "publishTime": UNIX},
    "other names": {"User Created": [ISO[0]] * 4, "Posted (UTC)": ISO, "Sender Name": WHO, "Msg": TEXTS},
    "other language": {"numero": [5, 6, 7, 8], "fecha": DAYS, "hora": CLOCKS, "quien": WHO, "texto": TEXTS},
    "two author keys": PLAIN | {"author": [*WHO[:3], None], "user": [None] * 3 + WHO[3:]},
}


@pytest.mark.parametrize("case", TABLES)
def test_every_way_in_makes_the_same_choice(tmp_path, case):
    frame, options = pl.DataFrame(TABLES[case]), ReadOptions()
    lines = frame.write_ndjson()
    files = written(tmp_path, frame.write_csv(), "a.csv"), written(tmp_path, lines)
    for source in (*files, frame, pd.DataFrame(TABLES[case])):
        assert posts(read_posts(source)) == POSTS
    assert posts(Updates(options).read(frame.to_dicts())) == POSTS
    assert posts(FrameReader("Pipe", options).read(lines.encode().splitlines())[0]) == POSTS


def test_later_batches_keep_the_choice_even_after_saving():
    frame = pl.DataFrame(TABLES["parent's title"])
    reader, lines = FrameReader("Pipe", ReadOptions()), frame.write_ndjson().encode().splitlines()
    assert [*reader.read(lines[:3])[0]["text"], *reader.read(lines[3:])[0]["text"]] == TEXTS
    detector, saved = Detector(), io.BytesIO()
    detector.update(frame[:3])
    detector.save(saved)
    assert posts(Detector.load(saved)._updates.read(frame[3:])) == POSTS[3:]


def test_a_title_joins_its_body_and_the_summary_says_so():
    frame = pl.DataFrame(WHEN | {"title": TEXTS, "selftext": ["Two engines are here", None, "", TEXTS[3]]})
    assert read_posts(frame)["text"].to_list() == [f"{TEXTS[0]}\n\nTwo engines are here", *TEXTS[1:]]
    assert detect(frame).summary()[1] == "Columns: time 'time', text 'title' + 'selftext', author 'author'."


@pytest.mark.parametrize("ids", [["a" * 12] * 4, ["a" * 12] * 2 + ["b" * 12] * 2])
def test_a_parent_s_id_drops_no_post(ids):
    frame = pl.DataFrame({"id": ids, "time": DAYS[0], "author": "ida", "text": TEXTS})
    assert sorted(read_posts(frame)["text"]) == sorted(TEXTS)


def test_a_missing_value_is_no_author():
    frame = pl.DataFrame(PLAIN | {"author": ["NA", "nan", "[deleted]", "Nan"]})
    assert read_posts(frame)["author"].to_list() == [None, None, None, "Nan"]


def test_without_a_header_content_decides_or_numbers_do(tmp_path):
    path = written(tmp_path, pl.DataFrame({"id": UNIX[::-1]} | PLAIN).write_csv(include_header=False))
    assert posts(read_posts(path)) == POSTS
    assert read_posts(path, text_column="3", author_column="1")["text"].to_list() == WHO


@pytest.mark.parametrize(
    ("columns", "note"),
    [({"text": ["", "", "", "a"]}, "--text-column"), ({"time": spelt("2150-%m-%d")}, "into the future")],
)
def test_an_unlikely_result_is_pointed_out(columns, note):
    assert note in " ".join(open_stream(pl.DataFrame(PLAIN | columns)).summary.notes)


def test_an_error_lists_the_columns_that_look_right():
    frame = pl.DataFrame({f"n{n}": [n] * 4 for n in range(20)} | WHAT | {"edited_time": ISO})
    with pytest.raises(BurstlineError, match=r"\(perhaps 'edited_time'\). Give --time-column"):
        read_posts(frame)


@pytest.mark.parametrize(
    "document",
    [
        {"result": {"clips": RECORDS, "next": 4}, "error": {"code": "ok"}},
        {"people": [{"name": name} for name in WHO], "messages": RECORDS},
        RECORDS[0] | {"comments": [RECORDS[1] | {"replies": {"data": RECORDS[2:]}}]},
        PLAIN,
        *(pd.DataFrame(PLAIN).to_json(orient=orient) for orient in ("columns", "index", "split", "table")),
    ],
)
def test_posts_are_found_in_json(tmp_path, document):
    assert posts(read_posts(written(tmp_path, document))) == POSTS


def test_metadata_does_not_stop_or_join_its_folder(tmp_path):
    written(
        tmp_path, [{"id": "R1", "created": UNIX[0], "about": "All about the town and more"}], "rooms.json"
    )
    written(tmp_path, [{}, 1, 2], "counts.json")
    written(tmp_path, RECORDS, "day.json")
    assert posts(read_posts(tmp_path)) == POSTS
    assert "Passed over 2 files" in open_stream(tmp_path).summary.notes[0]


def test_two_stray_quotes_swallow_no_rows(tmp_path):
    texts = ['"So it begins', "plain", 'a nail of 5"', "last"]
    lines = [f"{time}\t{text}\n" for time, text in zip(ISO, texts, strict=True)]
    assert read_posts(written(tmp_path, "time\ttext\n" + "".join(lines)))["text"].to_list() == texts


def test_a_post_that_holds_a_row_stays_one_post(tmp_path):
    frame = pl.DataFrame(PLAIN | {"text": [f"Look\n{ISO[1]},mayor,I resign", *TEXTS[1:]]})
    assert (
        posts(read_posts(written(tmp_path, frame.write_csv())))
        == frame.with_columns(time=pl.Series(TIMES)).rows()
    )


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_the_tables_of_r(tmp_path, gap):
    rows = [f'"{n}"{gap}"{ISO[n]}"{gap}"Say \\"{n}\\", then"\n' for n in range(4)]
    path = written(tmp_path, f'"time"{gap}"text"\n' + "".join(rows))
    assert read_posts(path)["text"].to_list() == [f'Say "{n}", then' for n in range(4)]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Hot <U+0001F525> caf<U+00E9>", "Hot 🔥 café"),
        ("<f0><U+009F><U+0094><U+00A5> <ed><U+00A0><U+00BD><ed><U+00B4><U+00A5>", "🔥 🔥"),
        ("<p>Fire &amp; <b>smoke</b></p><p>Run</p>", "Fire & smoke\n\nRun"),
        ("It&#39;s late<br>Go<p>Now", "It's late\nGo\n\nNow"),
        (repr("It's a café".encode()), "It's a café"),
        ("Itâ€™s the cafÃ©", "It’s the café"),
        *(
            (text, text)
            for text in ("Use <br> here", "<script>x</script></p>", "a < b <3 <de>", "SÃO &amp; É…")
        ),
    ],
)
def test_spoilt_text_becomes_what_was_meant(text, meant):
    assert read_posts(pl.DataFrame({"time": ISO[:1], "text": [text]}))["text"].item() == meant


def test_dates_that_a_spreadsheet_half_swapped_are_pointed_out(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "m/d/yy"}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["date", "text"], [datetime(2023, 12, 6), "a"], ["13/06/2023", "b"]]):
            sheet.write_row(at, 0, row)
    assert "swapped" in open_stream(tmp_path).summary.notes[0]


def account(*texts):
    def chat(number, text):
        messages = [
            {"id": n, "date_unixtime": str(UNIX[n]), "text": text if n == 1 else "ok"} for n in range(3)
        ]
        return {"name": "[Town]", "type": "private_group", "id": number, "messages": messages}

    return json.dumps({"chats": {"list": [chat(n, text) for n, text in enumerate(texts, 1)]}}, indent=1)


def test_damage_in_a_telegram_account_stays_within_its_message(tmp_path):
    export = account("a BYTE", "b BROKEN", "c").replace("BYTE", r"\x01").replace("BROKEN", r"\q")
    stream = open_stream(written(tmp_path, export))
    found = dict(pl.concat(stream.batches(9))["id", "text"].rows())
    assert (len(found), found["1/1"], found["2/2"], found["3/1"]) == (8, "a \x01", "ok", "c")
    assert "skipped 1 row" in stream.summary.notes[0]


def test_a_rich_telegram_message(tmp_path):
    def plain(text):
        return {"type": "plain", "text": text}

    link = {"type": "text_link", "href": "https://example.org/a", "text": plain("map")}
    blocks = [
        {"type": "heading", "text": plain("Flood")},
        {
            "type": "list",
            "items": [{"content": "text", "text": {"type": "concat", "text": [plain("A "), link]}}],
        },
    ]
    message = {"id": 1, "date_unixtime": str(UNIX[0]), "rich_message": {"blocks": blocks}}
    found = read_posts(written(tmp_path, {"id": 1, "type": "public_channel", "messages": [message]}))
    assert found["text", "links"].row(0) == ("Flood\nA map", ["https://example.org/a"])


def test_what_a_moderator_removed_is_no_text():
    row = {"id": "a", "created_utc": UNIX[0], "title": "Fire", "selftext": "[ Removed by moderator ]"}
    assert read_posts(pl.DataFrame([row]))["text"].item() == "Fire"
