import json
import re

import polars as pl
import pytest

import burstline
from burstline import cli
from burstline.evaluation.simulate import at, chatter, combine, event


@pytest.fixture(scope="module")
def posts():
    return combine(chatter(days=2, posts_per_day=600), event(at(day=1, hour=9), 120, hours=2)).drop("label")


def run(*words):
    assert cli.main(list(map(str, words))) == 0


def test_an_input_without_authors_shows_no_count_of_them(posts, tmp_path, capsys):
    posts.drop("author").write_csv(source := tmp_path / "posts.csv")
    found = burstline.detect(source)
    run("detect", source)
    run("detect", source, "--details")
    run("explain", found[0].segments[0], source)
    run("watch", source, "--db", tmp_path / "live.db")
    run("export", "--db", tmp_path / "live.db", "--details")
    shown = "".join(capsys.readouterr()) + repr(found) + found._repr_html_()
    assert shown.count("posts against") >= 6
    assert not re.findall(r"\d (?:independent )?authors?", shown)


@pytest.mark.parametrize("method", ["fused", "first-story", "twevent"])
def test_every_method_tells_whether_an_event_has_authors(posts, method):
    options = {"method": method} | ({"min_size": 3} if method == "first-story" else {})
    for source, anonymous in ((posts, False), (posts.drop("author"), True)):
        assert {event.anonymous for event in burstline.detect(source, **options)} == {anonymous}


def test_a_store_gives_the_engagement_of_a_file_until_an_account_is_deleted(posts, tmp_path):
    source, db, table = tmp_path / "posts.jsonl", tmp_path / "live.db", tmp_path / "table.parquet"
    posts.with_columns(likes=2).write_ndjson(source)
    run("detect", source, "--engagement", table)
    wanted = pl.read_parquet(table)
    run("watch", source, "--db", db)
    run("export", "--db", db, "--engagement", table)
    assert pl.read_parquet(table).equals(wanted)
    assert wanted["likes"][0] > 100

    gone = wanted["top_authors"][0][0]
    notice = {"did": gone, "time_us": 1, "kind": "account", "account": {"active": False, "status": "deleted"}}
    (tmp_path / "notices.jsonl").write_text(json.dumps(notice) + "\n")
    run("watch", tmp_path / "notices.jsonl", "--db", db)
    run("export", "--db", db, "--engagement", table)
    assert gone not in pl.read_parquet(table)["top_authors"][0]
