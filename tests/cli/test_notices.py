"""Deletions and edits in saved files, as every command must honour them."""

import json

import polars as pl
import pytest

import burstline
from burstline.cli import main
from burstline.sources import spool
from burstline.sources.formats import blocks
from tests.output.reports import contents
from tests.servers.jetstream import account_deleted, commit, frame

START, ISO = 1_709_303_400, "2024-03-01T14:{:02}:{:02}Z"
SECRET, NEW, COUNT = "Ferry aground off Port Elwin plugh", "Ferry aground off Port Elwin, all safe", 40
METHOD = "--method", "first-story", "--min-size", 10


def bluesky(n, text, operation="create"):
    return commit((START + n + 900 * (operation != "create")) * 10**6, f"user{n}", f"key{n}", text, operation)


def bluesky_2(*args):
    return json.loads(frame(bluesky(*args), 2, 1))


def mastodon(n, text, event="update", **more):
    status = {"id": f"70{n}", "uri": f"https://example.org/statuses/{n}", "created_at": ISO.format(30, n)}
    status |= {"account": {"acct": f"user{n}@example.org"}, "content": f"<p>{text}</p>", **more}
    return {"stream": ["public"], "event": event, "payload": json.dumps(status)}


def x_id(n):
    return str(1763572339920994301 + n)


def x_1(n, text):
    user = {"screen_name": f"user{n}", "id_str": f"50{n}"}
    return {
        "id_str": x_id(n),
        "created_at": f"Fri Mar 01 14:30:{n:02} +0000 2024",
        "text": text,
        "user": user,
    }


def x_2(n, text, own=None):
    post = {"id": x_id(own or n), "created_at": ISO.format(30, n), "text": text, "author_id": f"50{n}"}
    users = [{"id": f"50{n}", "username": f"user{n}"}]
    return {"data": post | {"edit_history_tweet_ids": [x_id(n)]}, "includes": {"users": users}}


def reddit(n, text, **more):
    post = {"id": f"c{n}", "created_utc": START + n, "author": f"user{n}", "body": text, "subreddit": "news"}
    return post | {"edited": False, **more}


DELETIONS = {
    "bluesky": (bluesky, bluesky(0, None, "delete")),
    "bluesky-2": (bluesky_2, bluesky_2(0, None, "delete")),
    "bluesky-account": (bluesky, account_deleted((START + 900) * 10**6, "user0")),
    "mastodon": (mastodon, {"stream": ["public"], "event": "delete", "payload": "700"}),
    "x-1": (x_1, {"delete": {"status": {"id_str": x_id(0)}}}),
    "x-1-account": (x_1, {"user_suspend": {"id": 500, "timestamp_ms": "1709309999000"}}),
    "x-2": (x_2, {"data": {"delete": {"tweet": {"id": x_id(0)}, "event_at": ISO.format(59, 0)}}}),
    "x-2-account": (x_2, {"data": {"user_protect": {"user": {"id": "500"}, "event_at": ISO.format(59, 0)}}}),
    "x-batch": (
        x_2,
        {"id": x_id(0), "action": "delete", "created_at": ISO.format(30, 0), "reason": "deleted"},
    ),
}
EDITS = {
    "bluesky": (bluesky, bluesky(0, NEW, "update")),
    "mastodon": (mastodon, mastodon(0, NEW, "status.update", edited_at=ISO.format(59, 0))),
    "mastodon-copy": (mastodon, mastodon(0, NEW, edited_at=ISO.format(59, 0))),
    "x-2": (x_2, x_2(0, NEW, own=99)),
    "reddit": (reddit, reddit(0, NEW, edited=START + 900)),
}
ALL = DELETIONS | {f"{name}-edit": case for name, case in EDITS.items()}
ALL["reddit-later-copy"] = reddit, reddit(0, "[deleted]", author="[deleted]")


def posts_of(make):
    return [make(n, f"Ferry aground off Port Elwin {n}" if n else SECRET) for n in range(COUNT)]


def with_a_past(make):
    """Words weigh by their rarity, so a thread needs other talk before it."""
    return [*(bluesky(-n, f"lantern{n} meadow{n}") for n in range(1, 400)), *posts_of(make)]


def write(path, records, mode="w"):
    with path.open(mode) as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def run(*words):
    assert main(list(map(str, words))) == 0


def exported(db):
    run("export", "--db", db, "-o", db.with_name("events.jsonl"), "--posts", db.with_name("evidence.jsonl"))
    return json.loads(db.with_name("events.jsonl").read_text()), pl.read_ndjson(
        db.with_name("evidence.jsonl")
    )


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("place", ["before", "after", "another file", "on disk"])
def test_a_notice_counts_wherever_it_stands(tmp_path, monkeypatch, name, place):
    make, notice = ALL[name]
    posts = posts_of(make)
    expected = burstline.read_posts(write(tmp_path / "a.jsonl", posts))
    if place == "another file":
        write(tmp_path / "b.jsonl", [notice])
    else:
        write(tmp_path / "a.jsonl", [notice, *posts] if place == "before" else [*posts, notice])
    if place == "on disk":
        monkeypatch.setattr(spool, "IN_MEMORY", 0)
        monkeypatch.setattr(spool, "PIECE", 2)
        monkeypatch.setattr(blocks, "BLOCK", 2000)
    read = burstline.read_posts(tmp_path, strict=True)
    if name in DELETIONS:
        assert read.equals(expected[1:])
    else:
        assert read["text"].to_list() == [NEW if name.endswith("edit") else "", *expected["text"][1:]]
        assert read.select("id", "time").equals(expected.select("id", "time"))


def test_no_output_holds_a_deleted_post(tmp_path, capsys):
    source, out = write(tmp_path / "a.jsonl", with_a_past(bluesky)), tmp_path / "out"
    out.mkdir()

    def leaks():
        run("detect", source, *METHOD, "-o", out / "r.html", "-o", out / "e.csv", "--posts", out / "p.csv")
        run("convert", source, "-o", out / "all.csv")
        return sum("plugh" in contents(path) for path in out.iterdir())

    assert leaks() == 4
    write(source, [DELETIONS["bluesky"][1]], "a")
    assert leaks() == 0
    assert "Left out 1 post that the input reports as deleted." in capsys.readouterr().out
    run("watch", source, *METHOD, "--db", out / "live.db")
    assert exported(out / "live.db")[0]["posts"] == COUNT - 1
    assert leaks() == 0


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("way", ["appended", "own file", "piped"])
def test_a_later_notice_reaches_the_store(tmp_path, monkeypatch, name, way):
    make, notice = ALL[name]
    source, db = write(tmp_path / "a.jsonl", with_a_past(make)), tmp_path / "live.db"

    def watch(path):
        with path.open() as file:
            monkeypatch.setattr("sys.stdin", file)
            run("watch", "-" if way == "piped" else path, *METHOD, "--db", db)

    watch(source)
    assert exported(db)[0]["first_post"] == SECRET
    watch(write(source if way == "appended" else tmp_path / "b.jsonl", [notice], "a"))
    event, evidence = exported(db)
    now = NEW if name.endswith("edit") else ""
    assert (event["first_post"], evidence["text"][0], event["posts"]) == (now, now, COUNT)
    assert b"plugh" not in db.read_bytes()


def test_an_account_that_came_back_keeps_its_posts(tmp_path):
    gone = account_deleted((START + 900) * 10**6, "user0")
    back = gone | {"time_us": gone["time_us"] + 1, "account": {"active": True}}
    assert len(burstline.read_posts(write(tmp_path / "a.jsonl", [back, *posts_of(bluesky), gone]))) == COUNT


def test_reposts_and_earlier_versions_go_with_a_post(tmp_path):
    repost = x_1(1, "RT") | {"retweeted_status": x_1(0, SECRET)}
    notices = [{"delete": {"status": {"id_str": x_id(n)}}} for n in (0, 99)]
    records = [x_1(0, SECRET), repost, x_2(2, SECRET), x_2(2, NEW, own=99), x_1(3, "Stays"), *notices]
    assert burstline.read_posts(write(tmp_path / "a.jsonl", records))["text"].to_list() == ["Stays"]


def test_an_edit_is_no_post_and_all_posts_may_go(tmp_path):
    records = [bluesky(0, SECRET), bluesky(0, None, "delete"), bluesky(1, NEW, "update")]
    summary = " ".join(burstline.detect(write(tmp_path / "a.jsonl", records)).summary())
    assert "Left out 1 post" in summary
    assert "Left out 1 edit" in summary
