import csv
import io
import json
import re
import signal
import socket
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from itertools import islice
from xml.etree import ElementTree

import httpx
import msgspec
import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families

from burstline.cli import main
from burstline.errors import BurstlineError
from burstline.evaluation.simulate import simulate
from burstline.run.watch.status import Heartbeat
from burstline.sources.platforms import Deletions
from burstline.store import Store, deletions, events
from burstline.web import access, server
from tests.output.samples import FACTS, NOON, development, disaster, event
from tests.web.serving import TOKEN, serving

DAY = timedelta(days=1)


def listed(client, **query):
    return [found["id"] for found in client.get("/api/events", params=query).json()["events"]]


def messages(response):
    for line in response.iter_lines():
        if line.startswith("event: "):
            kind = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield kind, json.loads(line.removeprefix("data: "))


def test_events_are_sorted_searched_and_filtered(store, client):
    later = {"start": NOON + DAY, "end": NOON + DAY, "segments": []}
    events.write(store.db, event(id="quake", score=0.5, headline="Séisme à Nice (4.1) 東京地震", **later))
    events.write(store.db, event(id="topic", status="ongoing"))
    assert listed(client) == ["ferry", "quake"]
    assert listed(client, sort="time") == ["quake", "ferry"]
    assert listed(client, status="ongoing") == ["topic"]
    for words in ("nice SEISME", "(4.1", "地震"):
        assert listed(client, q=words) == ["quake"]
    assert listed(client, q="nice ferry") == listed(client, q="f.*y") == []
    assert listed(client, since="2024-05-02") == ["quake"]
    assert listed(client, since="2024-05-01T14:10:00 02:00", until="2024-05-02T12:00Z") == ["ferry"]


def test_pages_hold_each_event_once_however_many_tie(store, client):
    for n in range(20):
        events.write(store.db, event(id=f"e{n:02}", score=n % 3))
    whole = listed(client)
    assert len(whole) == 21
    assert [name for at in range(0, 28, 4) for name in listed(client, limit=4, offset=at)] == whole
    assert client.get("/api/events?limit=1").json()["total"] == 21


@pytest.mark.parametrize(
    "query",
    ["limit=0", "limit=1001", "offset=-1", "offset=" + "9" * 30, "sort=size", "since=soon", "query=a"],
)
def test_a_bad_parameter_is_named(client, query):
    answer = client.get(f"/api/events?{query}")
    assert answer.status_code == 400
    assert query.partition("=")[0] in answer.json()["error"]


def test_an_event_comes_with_its_evidence_and_storyline(store, client):
    events.write(store.db, event(id="rescue", storyline="ferry", start=NOON + timedelta(minutes=5)))
    events.write(store.db, event(id="inquiry", storyline="ferry", start=NOON + timedelta(minutes=9)))
    detail = client.get("/api/events/ferry").json()
    assert detail["first"]["id"] == "1"
    assert sum(detail["series"]["observed"]) == 3
    assert any(detail["series"]["expected"])
    assert [other["id"] for other in detail["later"]] == ["rescue", "inquiry"]
    assert [other["id"] for other in client.get("/api/events/inquiry").json()["earlier"]] == [
        "ferry",
        "rescue",
    ]
    rows = csv.DictReader(io.StringIO(client.get(detail["download"]).text))
    assert [row["text"] for row in rows][1:] == ["The ferry is aground", "'=1+1 ferry"]
    page = client.get("/api/events/ferry/posts?limit=1&offset=1").json()
    assert ([post["id"] for post in page["posts"]], page["total"]) == (["2"], 3)
    assert sum(client.get("/api/summary").json()["volume"]["counts"]) == 4


def test_storylines_are_ranked_and_can_be_fetched(store, client):
    events.write(store.db, event(id="rescue", storyline="ferry", start=NOON + timedelta(minutes=5)))
    events.write(store.db, event(id="fire", score=1.5, segments=["mill fire"]))
    listed = client.get("/api/storylines").json()
    lines = [(line["name"], line["event_ids"]) for line in listed["storylines"]]
    assert lines == [("port elwin, ferry", ["ferry", "rescue"]), ("mill fire", ["fire"])]
    page = client.get("/api/storylines?limit=1&offset=1").json()
    assert page == {"storylines": [client.get("/api/storylines/fire").json()], "total": 2}
    assert client.get("/api/events?storyline=ferry").json()["total"] == 2
    assert client.get("/api/storylines/rescue").status_code == 404


def test_a_storyline_is_not_named_by_deleted_posts(store, client):
    deletions.honour(store.db, Deletions(ids=["1"]), 4)
    assert client.get("/api/storylines/ferry").json()["name"] == "ferry"


def test_absorbed_and_withdrawn_events_leave_the_list(store, client):
    events.write(store.db, event(id="wreck", absorbed=["ferry"]))
    assert listed(client) == ["wreck"]
    assert client.get("/api/events/ferry").json()["event"]["id"] == "wreck"
    events.remove(store.db, "wreck")
    assert listed(client) == []
    assert client.get("/api/events/wreck").status_code == 404
    events.write(store.db, event(id="wreck"))
    assert listed(client) == ["wreck"]


def test_a_deleted_post_is_neither_shown_nor_found(store, client):
    assert listed(client, q="elwin") == ["ferry"]
    deletions.honour(store.db, Deletions(ids=["1"]), 0)
    assert listed(client, q="elwin") == []
    for address in (
        "/api/events/ferry",
        "/api/events/ferry/posts",
        "/api/events/ferry/posts.csv",
        "/feed.atom",
    ):
        text = client.get(address).text.lower()
        assert "aground" in text or "1+1" in text
        assert "elwin" not in text


def test_the_stream_tells_of_changes_and_of_what_a_reader_missed(store, client):
    before = events.revision(store.db)
    with client.stream("GET", "/api/stream") as response:
        news = messages(response)
        assert next(news)[0] == "summary"
        with store.transaction():
            events.write(store.db, event(id="wreck", absorbed=["ferry"]))
        changes = [next(news), next(news)]
    assert [(kind, data["id"]) for kind, data in changes] == [("event", "wreck"), ("gone", "ferry")]
    with client.stream("GET", "/api/stream", headers={"Last-Event-ID": str(before)}) as response:
        assert next(messages(response)) == changes[0]
    with client.stream("GET", "/api/stream", headers={"Last-Event-ID": str(before + 99)}) as response:
        assert next(messages(response)) == ("missed", {})


def test_the_feed_keeps_posts_as_text(store, client):
    events.write(store.db, event(id="new", headline="<b>Fire</b>\x00\uffff ]]>", detected_at=NOON + DAY))
    entries = ElementTree.fromstring(client.get("/feed.atom").content).findall("{*}entry")
    assert [entry.findtext("{*}title") for entry in entries] == ["<b>Fire</b> ]]>", event().headline]
    assert entries[0].find("{*}link").get("href").endswith("/#/event/new")


@pytest.mark.parametrize(
    ("changes", "state", "status"),
    [
        ({}, "ready", 200),
        ({"warming_up": True}, "warming-up", 200),
        ({"quiet_since": NOON}, "stalled", 503),
        ({"quiet_since": NOON, "is_replay": True}, "ready", 200),
        ({"at": NOON}, "stalled", 503),
        ({"dropping": True}, "dropping", 503),
        ({"dropping": True, "state": "finished"}, "stopped", 503),
        ({"state": "stopped"}, "stopped", 503),
        ({"state": "finished", "at": NOON}, "stopped", 200),
    ],
)
def test_health_follows_the_source(store, client, changes, state, status):
    now = datetime.now(UTC)
    beat = Heartbeat("bluesky", False, "running", now, now, now, 1.0, False, 2.0, 4, 0, 0, 2, 1)
    store.set("heartbeat", msgspec.structs.replace(beat, **changes))
    answer = client.get("/healthz")
    assert (answer.json()["state"], answer.status_code) == (state, status)
    families = text_string_to_metric_families(client.get("/metrics").text)
    readings = {family.name: family.samples[0].value for family in families}
    assert (readings["burstline_healthy"], readings["burstline_posts"]) == (status == 200, 4)


def test_without_a_token_only_loopback_names_are_answered(client):
    for host in ("localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8150"):
        assert client.get("/api/events", headers={"Host": host}).status_code == 200
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:80", ""):
        assert client.get("/api/events", headers={"Host": host}).status_code == 403
    assert client.post("/api/events").status_code == 405
    headers = client.get("/").headers
    assert "script-src 'sha256-" in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


def test_a_token_is_needed_everywhere_once_it_is_set(store):
    with serving(store, TOKEN) as client:
        for address in ("/", "/api/events", "/api/stream", "/feed.atom", "/metrics"):
            assert client.get(address).status_code == 401
        for wrong in ("Bearer wrong", "Basic a", TOKEN):
            assert client.get("/", headers={"Authorization": wrong}).status_code == 401
        assert client.get("/", auth=("anyone", TOKEN)).status_code == 200
        proxied = {"Authorization": f"Bearer {TOKEN}", "Host": "news.example"}
        assert client.get("/", headers=proxied).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "news.example"])
def test_other_addresses_need_a_long_token(monkeypatch, host):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it tried to listen"))
    with pytest.raises(BurstlineError, match="other computers"):
        server.listen(host, 0)
    monkeypatch.setenv("BURSTLINE_TOKEN", "short")
    with pytest.raises(BurstlineError, match="guess"):
        server.listen(host, 0)
    monkeypatch.setenv("BURSTLINE_TOKEN", TOKEN)
    assert access.token_for(host) == TOKEN


def test_a_refused_start_leaves_no_store_and_removes_none(tmp_path, capsys):
    db = str(tmp_path / "live.db")
    assert main(["watch", str(tmp_path / "mistyped.csv"), "--db", db]) == 1
    with server.listen("127.0.0.1", 0) as taken:
        assert main(["watch", "-", "--db", db, "--serve", "--port", str(taken.getsockname()[1])]) == 1
    assert "another --port" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []
    with Store.open(db):
        pass
    assert main(["watch", str(tmp_path / "mistyped.csv"), "--db", db]) == 1
    assert (tmp_path / "live.db").exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_watch_serves_what_it_finds_until_it_ends(tmp_path, ending):
    simulate(seed=2, days=3).select(pl.exclude("label")).write_parquet(tmp_path / "posts.parquet")
    words = ["watch", "posts.parquet", "--db", "live.db", "--serve", "--port", "0"]
    command = [sys.executable, "-m", "burstline", *words]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            log = ""
            while "Still serving" not in log:
                log += (line := process.stderr.readline())
                assert line, log
            address = re.search(r"http://\S+", log)[0]
            with httpx.stream("GET", f"{address}api/stream", trust_env=False, timeout=60) as response:
                news = messages(response)
                _, summary = next(news)
                assert summary["events"] > 0
                assert summary["inputs"] == ["posts.parquet"]
                process.send_signal(ending)
                assert list(news) == []  # the server has hung up
            assert "Traceback" not in process.communicate(timeout=30)[1]
            assert process.returncode == (0 if ending == signal.SIGINT else -ending)
        finally:
            process.kill()


def test_developments_are_served_without_their_ids_and_can_be_searched(store, client):
    events.write(store.db, event(developments=[development(headline="Tugs refloat her")], peak=NOON))
    [listed] = client.get("/api/events", params={"q": "tugs"}).json()["events"]
    assert listed == client.get("/api/events/ferry").json()["event"]
    [part] = listed["developments"]
    assert (listed["peak"], part["start"]) == ("2024-05-01T12:00:00+00:00", "2024-05-01T12:10:00+00:00")
    assert "post_ids" not in part


def test_lists_and_the_feed_take_a_choice(store, client):
    events.write(store.db, disaster())
    assert listed(client, kind="disaster,crime") == listed(client, near="Larnaca", radius="50") == ["quake"]
    assert listed(client, country=["FR", "Cyprus"]) == listed(client, mute="ferry") == ["quake"]
    assert listed(client, not_kind="disaster") == listed(client, only="port elwin", kind="") == ["ferry"]
    lines = client.get("/api/storylines?country=CY").json()
    assert ([line["id"] for line in lines["storylines"]], lines["total"]) == (["quake"], 1)

    whole, some = (
        ElementTree.fromstring(client.get(f"/feed.atom{q}").content) for q in ("", "?kind=disaster")
    )
    [entry] = some.findall("{*}entry")
    assert FACTS in entry.findtext("{*}summary")
    assert whole.findtext("{*}id") != some.findtext("{*}id")
    assert some.find("{*}link[@rel='self']").get("href").endswith("/feed.atom?kind=disaster")
    for address in ("/api/events", "/api/storylines", "/api/stream", "/feed.atom"):
        answer = client.get(address, params={"radius": "5"})
        assert (answer.status_code, "Add near PLACE" in answer.json()["error"]) == (400, True)


def test_the_stream_takes_back_an_event_that_is_not_chosen(store, client):
    events.write(store.db, disaster())
    with client.stream("GET", "/api/stream?kind=disaster", headers={"Last-Event-ID": "0"}) as response:
        told = [(name, data["id"]) for name, data in islice(messages(response), 2)]
    assert told == [("event", "quake"), ("gone", "ferry")]


def test_events_are_chosen_by_id_and_confirmation_and_can_come_oldest_first(store, client):
    events.write(store.db, event(id="fog", start=NOON - DAY, score=0.1, checked=False))
    assert listed(client, sort="oldest") == ["fog", "ferry"]
    assert listed(client, id=["fog", "none"]) == listed(client, confirmation="unchecked") == ["fog"]


def test_a_deleted_post_is_no_longer_found_by_the_pages_search(store, client):
    def found():
        return [row["id"] for row in client.get("/api/listing?q=%22the+ferry%22").json()["rows"]]

    assert found() == ["ferry"]
    deletions.honour(store.db, Deletions(ids=["2"]), 4)
    assert found() == []


def test_a_download_has_a_byte_order_mark_only_if_asked(client):
    plain, marked = (client.get(f"/api/events/ferry/posts.csv{query}") for query in ("", "?bom=1"))
    assert marked.content == "\ufeff".encode() + plain.content
    assert "event-ferry-posts.csv" in plain.headers["content-disposition"]
