import io
import json
import random
import time
from datetime import UTC, datetime

import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.cleaning.times import read_times
from burstline.sources.formats.json_files import looks_like_json, read_json
from burstline.sources.formats.json_records import read_frames
from burstline.sources.platforms import adapt_table
from burstline.sources.table import POST_COLUMNS, Override

WHEN, ISO, X_TIME = 1709303400, "2024-03-01T14:30:00.000Z", "Fri Mar 01 14:30:00 +0000 2024"
ID, OLD = "1763572339920994305", "1763572339920994301"
LINK, AT = "https://example.org/flood", "at://did:plc:ann/app.bsky.feed.post/3k"
URLS = {"urls": [{"url": "https://t.co/a", "expanded_url": LINK}]}
LONG = {"full_text": "Rain &amp;lt; wind", "entities": URLS}
V1 = {"id_str": ID, "created_at": X_TIME, "text": "Rain…", "user": {"screen_name": "ann"}}
V2 = {"id": ID, "created_at": ISO, "text": "RT @bo: Ra…", "author_id": "1"}
INCLUDES = {
    "users": [{"id": "1", "username": "ann", "name": "Ann"}, {"id": "2", "username": "bo"}],
    "tweets": [{"id": OLD, "author_id": "2", "text": "Ra", "note_tweet": {"text": "Rain", "entities": URLS}}],
}
RECORD = {"text": "Rain", "createdAt": "2001-01-01T00:00:00Z", "facets": [{"features": [{"uri": LINK}]}]}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k", "record": RECORD}
FRAME = {"did": "did:plc:ann", "time_us": WHEN * 10**6, "kind": "commit", "commit": COMMIT}
PAYLOAD = {"$type": "network.bsky.jetstream.subscribeEvents#commit", "did": "did:plc:ann", "time": ISO}
STATUS = {
    "id": "7",
    "uri": "https://example.org/statuses/7",
    "created_at": ISO,
    "account": {"acct": "ann", "url": "https://example.org/@ann"},
    "quote": {},
    "content": '<p class="quote-inline">RE: x</p><p>Rain &amp;lt;<br>wind</p>'
    f'<p><a href="{LINK}"><span>https://</span><span>example.org/flood</span></a></p>',
}
COMMENT = {"id": "c1", "created_utc": WHEN, "author": "[deleted]", "body": "&gt; Rain", "subreddit": "news"}
FLAT = {"id": int(ID), "time": ISO, "user": {"name": "ann"}, "text": "Rain"}

X_POST = {"id": ID, "author": "ann", "text": "Rain &lt; wind", "links": [LINK]}
X_REPOST = {"id": ID, "author": "ann", "text": "RT @bo: Rain", "repost_of": OLD, "links": [LINK]}
SKEET = {"id": AT, "author": "did:plc:ann", "text": "Rain", "links": [LINK]}
TOOT = {
    "id": STATUS["uri"],
    "local_id": "7",
    "author": "ann@example.org",
    "text": f"Rain &lt;\nwind\n\n{LINK}",
}
CASES = {
    "x-v1": (V1 | {"extended_tweet": LONG}, X_POST | {"url": f"https://x.com/ann/status/{ID}"}),
    "x-v1-repost": (
        V1 | {"retweeted_status": LONG | {"id_str": OLD, "full_text": "Rain", "user": {"screen_name": "bo"}}},
        X_REPOST,
    ),
    "x-v1-search": ({"statuses": [V1 | LONG], "search_metadata": {}}, X_POST),
    "x-v2-page": (
        {"data": [V2 | {"referenced_tweets": [{"type": "retweeted", "id": OLD}]}], "includes": INCLUDES},
        X_REPOST,
    ),
    "x-v2-edit": (
        {"data": V2 | {"edit_history_post_ids": [OLD, ID], "note_post": {"text": "Rain"}}},
        {"id": OLD, "local_id": ID, "edited": int(ID), "text": "Rain"},
    ),
    "zeeschuimer": (
        {
            "source_platform": "twitter.com",
            "data": {
                "core": {"user_results": {"result": {"core": {"screen_name": "ann"}}}},
                "legacy": LONG | {"id_str": ID, "created_at": X_TIME},
            },
        },
        X_POST,
    ),
    "snscrape": (
        {"id": int(ID), "date": ISO, "rawContent": LONG["full_text"], "renderedContent": ""}
        | {"user": {"username": "ann"}, "links": [{"url": LINK, "tcourl": "https://t.co/a"}]},
        X_POST,
    ),
    "jetstream-1": (FRAME, SKEET),
    "jetstream-2": ({"$type": "message", "payload": PAYLOAD | COMMIT}, SKEET),
    "bluesky-feed": (
        {
            "feed": [
                {"post": {"uri": AT, "indexedAt": ISO, "record": RECORD | {"createdAt": "2099-01-01T00:00Z"}}}
            ]
        },
        SKEET,
    ),
    "mastodon": (STATUS, TOOT | {"links": [LINK]}),
    "mastodon-frame": ({"stream": ["public"], "event": "update", "payload": json.dumps(STATUS)}, TOOT),
    "reddit-dump": (COMMENT, {"id": "t1_c1", "author": None, "text": "> Rain"}),
    "reddit-listing": (
        {
            "kind": "Listing",
            "data": {
                "children": [{"kind": "t3", "data": COMMENT | {"title": "Rain", "selftext": "[removed]"}}]
            },
        },
        {"id": "t3_c1", "text": "Rain"},
    ),
    "telegram": (
        {
            "id": 5,
            "type": "public_channel",
            "messages": [
                {"id": 1, "type": "service", "date_unixtime": "1"},
                {
                    "id": 2,
                    "date_unixtime": str(WHEN),
                    "text": ["Ra", {"type": "text_link", "text": "in", "href": LINK}],
                },
            ],
        },
        {"id": "5/2", "text": "Rain", "links": [LINK]},
    ),
    "flat": (FLAT, {"id": ID, "author": "ann", "text": "Rain"}),
    "flat-with-a-list": (FLAT | {"items": [{"a": 1}]}, {"id": ID, "text": "Rain"}),
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read(*blocks, **chosen):
    wanted = {**POST_COLUMNS, **{ours: Override([name]) for ours, name in chosen.items()}}
    tables = list(read_json("posts", iter(block.encode() for block in blocks), wanted))
    skipped = {reason: list(places) for table in tables for reason, places in table.skipped.items()}
    return pl.concat([table.rows for table in tables], how="diagonal_relaxed"), skipped


def times(rows):
    return list(read_times(rows["time"], ReadOptions(), "posts")[0].dt.epoch("s"))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    "write",
    [
        lambda one: lines(one, one),
        lambda one: json.dumps([one, one]),
        lambda one: json.dumps(one, indent=1) * 2,
    ],
    ids=["lines", "array", "indented"],
)
def test_finds_the_post(case, write):
    record, expected = CASES[case]
    assert looks_like_json(write(record).encode())
    rows, skipped = read(write(record))
    assert rows.select(*expected).to_dicts() == [expected] * 2
    assert times(rows) == [WHEN] * 2
    assert not skipped


def test_reads_the_x_archive():
    tweet = LONG | {"id_str": ID, "created_at": X_TIME, "edit_info": {"edit": {"initialTweetId": OLD}}}
    rows, _ = read("window.YTD.tweets.part0 = " + json.dumps([{"tweet": tweet}], indent=2))
    assert rows.select("id", "text").rows() == [(OLD, "Rain &lt; wind")]


def test_a_post_without_a_time_takes_the_one_in_its_id():
    id_ = str((WHEN * 1000 - 1288834974657) << 22)
    assert times(read(lines({"data": {"id": id_, "text": "Rain"}, "matching_rules": []}))[0]) == [WHEN]


@pytest.mark.parametrize("post", [V1, FLAT, FRAME])
def test_notices_are_neither_posts_nor_failures(post):
    notices = [
        {"delete": {"status": {"id_str": OLD}}},
        {"limit": {"track": 3}},
        {"errors": [{"title": "Gone"}]},
    ]
    rows, skipped = read(lines(post, *notices, {"meta": {"result_count": 0}}, post))
    assert list(rows["place"]) == [1, 6]
    assert not skipped


@pytest.mark.parametrize("post", [V1, FLAT])
def test_bad_lines_are_counted_by_reason_across_blocks(post):
    half, deep = post | {"text": "Rain \ud83d \\ud83d 🌊"}, '{"a":' + "[" * 100_000 + "]" * 100_000 + "}\n"
    rows, skipped = read(lines(post) + "\n" + lines(post), lines(half), lines(post) + deep, lines(post)[:30])
    assert list(rows["place"]) == [1, 3, 4, 5]
    assert rows["text"][2] == "Rain \ufffd \\ud83d 🌊"
    assert skipped == {"JSON nested more than 500 deep": [6], "broken JSON": [7]}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("wrap", [list, lambda posts: {"data": posts}], ids=["array", "page"])
def test_a_damaged_document_keeps_its_whole_posts(wrap, indent):
    text = json.dumps(wrap([FLAT | {"id": number} for number in range(4)]), indent=indent)
    rows, skipped = read(text.replace('"id": 1,', '"id": 1 oops')[:-25])
    assert list(rows["id"]) == ["0", "2"]
    assert len(skipped["broken JSON"]) == 2


@pytest.mark.parametrize(
    ("case", "path", "author"),
    [
        ("x-v2-page", "author.name", "Ann"),
        ("jetstream-1", "commit.rkey", "3k"),
        ("reddit-dump", "subreddit", "news"),
    ],
)
def test_a_named_column_beats_the_mapping(case, path, author):
    text = lines(*[CASES[case][0]] * 2)
    assert list(read(text, author=path)[0]["author"]) == [author] * 2
    with pytest.raises(BurstlineError, match="--author-column"):
        read(text, author="no.such")


def test_frames_give_posts_and_deletions():
    frames = [
        FRAME,
        FRAME | {"commit": COMMIT | {"operation": "delete", "record": None}},
        FRAME | {"commit": COMMIT | {"collection": "app.bsky.feed.like"}},
        {
            "did": "did:plc:bo",
            "time_us": 1,
            "kind": "account",
            "account": {"active": False, "status": "deleted"},
        },
        {"$type": "error", "error": "ConsumerTooSlow"},
        {"stream": ["public"], "event": "delete", "payload": "7"},
        FLAT,
    ]
    table, gone = read_frames([*lines(*frames).encode().splitlines(), b"{\xff"])
    assert list(table.rows["id"]) == [AT, ID]
    assert (gone.ids, gone.local_ids, gone.authors) == ([AT], ["7"], ["did:plc:bo"])
    assert {reason: list(places) for reason, places in table.skipped.items()} == {"broken JSON": [8]}


@pytest.mark.parametrize(
    ("csv", "expected"),
    [
        (
            "id,author_id,author.username,created_at,text,referenced_tweets.retweeted.id,retweeted_username\n"
            f"{ID},1,ann,{ISO},Rain\\n&amp; wind,{OLD},bo",
            {"author": "ann", "text": "RT @bo: Rain\n& wind", "repost_of": OLD},
        ),
        (
            "id,conversation_id,date,time,timezone,username,tweet,urls\n"
            f"1,1,2024-03-01,09:30:00,-0500,ann,Rain,['{LINK}']",
            {"author": "ann", "text": "Rain", "links": [LINK]},
        ),
        (
            f"uri,timestamp_utc,user_did,text,original_text,user_langs\n{AT},{WHEN},did:plc:ann,More,Rain,en|fr",
            {"id": AT, "text": "Rain", "lang": "en"},
        ),
    ],
    ids=["twarc-csv", "twint", "twitwi"],
)
def test_adapts_tables(csv, expected):
    frame = pl.read_csv(io.StringIO(csv), infer_schema=False)
    adapter = adapt_table(frame.columns)
    rows = adapter.apply(frame.select(adapter.columns).with_row_index("place"))
    assert rows.select(*expected).to_dicts() == [expected]
    assert times(rows) == [WHEN]


def test_leaves_a_plain_table_alone():
    assert adapt_table(["id", "created_at", "author_id", "text"]) is None


def swap_a_value(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        value = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = swap_a_value(value[key], rng)
        return value
    return rng.choice([None, True, -1, 10**30, 1.5, "", "x", "\ud83d", [], [1], [{}], {}, {"a": []}])


@pytest.mark.parametrize("case", CASES)
def test_a_mutated_record_never_loses_its_neighbours(case):
    rng = random.Random(case)
    record, expected = CASES[case]
    for _ in range(60):
        bad = json.dumps(swap_a_value(record, rng))
        at = rng.randrange(len(bad))
        bad = rng.choice([bad, bad, bad[:at], bad[:at] + rng.choice('{}[]",\\') + bad[at + 1 :]])
        rows, _ = read(lines(record) + bad + "\n" + lines(record))
        assert rows.filter(pl.col("place") != 2)["text"].to_list() == [expected["text"]] * 2, bad
        try:
            read(f"[{bad},{json.dumps(record)}]")
        except BurstlineError as error:
            assert "column" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("name", "count", "last"),
    [
        ("bluesky-jetstream-array.json", 9, "2025-12-08 12:28:10"),
        ("mastodon-statuses.json", 1040, "2023-10-20 15:50:42"),
        ("reddit-comments-page.json", 100, "2021-08-26 14:48:12"),
        ("snscrape.json", 100, "2020-06-30 21:17:52"),
        ("telegram-export.json", 6, "2026-06-19 11:26:50"),
        ("twarc2-flattened.jsonl", 100, "2021-04-08 19:31:31"),
        ("twarc2-pages.jsonl", 100, "2021-09-22 16:25:51"),
        ("twarc2-stream-with-error.jsonl", 7, "2021-04-01 15:54:16"),
        ("x-archive-tweets.js", 1758, "2016-03-03 04:23:56"),
        ("zeeschuimer-x.ndjson", 104, "2023-10-11 05:58:48"),
    ],
)
def test_reads_real_exports(shared, name, count, last):
    rows, _ = read((shared / "data" / "formats" / name).read_text(encoding="utf-8"))
    assert rows["id"].n_unique() == count
    assert times(rows)[-1] == datetime.fromisoformat(last).replace(tzinfo=UTC).timestamp()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's zone")
def test_the_zone_of_the_machine_changes_no_time(monkeypatch):
    view = {"uri": AT, "indexedAt": "2024-03-01T14:31:00Z", "record": RECORD | {"createdAt": ISO[:-1]}}
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "WEST8")
            time.tzset()
            assert times(read(lines(view))[0]) == [WHEN]
    finally:
        time.tzset()
