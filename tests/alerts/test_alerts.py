import json
import logging
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from burstline.alerts import AlertOptions, Courier, courier, outbox, queue_alerts
from burstline.choosing import Choice
from burstline.errors import BurstlineError
from burstline.store import Store, events
from tests.output.samples import FACTS, NOON, disaster, event

PLAIN, SLACK, DISCORD = "/s3cret", "/services/T1/B2/s3cret", "/api/webhooks/123456789012345678/s3cret"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answers.pop(0) if self.server.answers else 200
        status = 500 if self.path == "/dead" else answer
        self.server.tries.append((self.headers["Idempotency-Key"], time.monotonic()))
        if status == "drop":
            return
        if status == 200:
            self.server.got.append(body)
            self.server.paths.append(self.path)
        self.send_response(status)
        self.send_header("Retry-After", "0.3" if status == 429 else "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("BURSTLINE_ALERT", raising=False)
    monkeypatch.setattr(courier, "_FIRST_PAUSE", 0.01)
    monkeypatch.setattr(courier, "_SPACING", dict.fromkeys(courier._SPACING, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.got, server.paths, server.tries, server.answers = [], [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.options = lambda path=PLAIN, **more: AlertOptions([server.url + path], **more)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "live.db") as opened:
        yield opened


def at(hours):
    return NOON + timedelta(hours=hours)


def news(name, hour=0, **changes):
    return event(**{"id": name, "start": at(hour), "end": at(hour), "detected_at": at(hour)} | changes)


def report(store, options, found, now=0, since=None):
    with store.transaction():
        for item in found:
            events.write(store.db, item)
        queue_alerts(store.db, options, found, at(now), None if since is None else at(since))


def deliver(store, options, seconds=20):
    sender = Courier(store.path, options)
    sender.start()
    sender.stop(seconds)


def queued(store):
    return [name for (name,) in store.db.execute("SELECT event_id FROM outbox ORDER BY rowid")]


def test_each_event_is_sent_once_to_each_webhook(store, hook):
    options = AlertOptions([hook.url + path for path in ("/a", "/b", "/a")])
    for hour in (0, 0, 1):
        report(store, options, [news("ferry", end=at(hour)), news("topic", status="ongoing")])
        deliver(store, options)
    report(store, options, [news("ship", absorbed=["ferry"])])
    deliver(store, options)
    assert sorted(hook.paths) == ["/a", "/b"]
    assert (hook.got[0]["id"], hook.got[0]["event"]["headline"]) == ("ferry", event().headline)


def test_failures_are_retried_with_the_same_id_and_the_url_stays_secret(store, hook, caplog):
    caplog.set_level(logging.DEBUG)
    hook.answers = [429, 500, "drop", 404, 302]
    report(store, hook.options(), [news("ferry")])
    deliver(store, hook.options())
    assert ([name for name, _ in hook.tries], len(hook.got)) == (["ferry"] * 6, 1)
    assert hook.tries[1][1] - hook.tries[0][1] >= 0.3
    assert "answered 429" in caplog.text
    assert "s3cret" not in caplog.text + "".join(store.db.iterdump()) + repr(hook.options())


def test_a_dead_webhook_or_a_refused_message_holds_up_no_other_and_loses_nothing(store, hook, caplog):
    options = AlertOptions([hook.url + "/dead", hook.url + PLAIN])
    report(store, options, [news("a")])
    deliver(store, options, 2)
    assert (hook.paths, queued(store)) == ([PLAIN], ["a"])
    assert "has yet to get 1 alert" in caplog.text
    hook.answers = [400]
    report(store, hook.options(), [news("b"), news("c", 1)])
    deliver(store, hook.options())
    assert (hook.got[-1]["id"], queued(store)) == ("c", ["a", "b"])


@pytest.mark.parametrize(
    ("path", "status"),
    [(DISCORD, 404), (DISCORD, 401), (SLACK, 403), (SLACK, 404), (SLACK, 410), (PLAIN, 410)],
)
def test_a_webhook_that_is_gone_is_not_asked_again_and_its_alerts_are_kept(store, hook, caplog, path, status):
    hook.answers = [status]
    report(store, hook.options(path), [news("a"), news("b", 1)])
    deliver(store, hook.options(path))
    assert (len(hook.tries), queued(store)) == (1, ["a", "b"])
    assert f"answered {status}" in caplog.text
    assert "did not get 2 alerts" in caplog.text
    assert "s3cret" not in caplog.text


def test_text_is_read_when_it_is_sent(store, hook):
    report(store, hook.options(), [news("a", headline="regretted"), news("b", headline="regretted")])
    events.write_body(store.db, news("a", headline="another post"))
    events.remove(store.db, "b")
    deliver(store, hook.options())
    assert [body["event"]["headline"] for body in hook.got] == ["another post"]
    report(store, hook.options(), [news("b")])
    deliver(store, hook.options())
    assert [body["id"] for body in hook.got] == ["a", "b"]


def test_the_warm_up_sends_none_and_an_outage_one_digest(store, hook):
    options = hook.options()
    report(store, options, [news("warm", -1)], now=0, since=0)
    report(store, options, [news("a", 1)], now=9, since=0)
    assert outbox.next_alert(store.db, options.webhooks[0].key, closing=False) is None
    report(store, options, [news("b", 5, score=9), news("c", 8.5)], now=9, since=0)
    hook.answers = ["drop"]
    deliver(store, options)
    digest, single = hook.got
    assert ([item["id"] for item in digest["events"]], single["id"]) == (["b", "a"], "c")
    assert [name for name, _ in hook.tries[:2]] == [digest["id"]] * 2


def test_alerts_that_waited_an_hour_for_their_webhook_come_as_a_digest(store, hook):
    report(store, hook.options(), [news("a"), news("b")])
    store.db.execute("UPDATE outbox SET queued = queued - 3700")
    deliver(store, hook.options())
    assert [len(body["events"]) for body in hook.got] == [2]


def test_a_replay_has_no_digest(store, hook):
    report(store, hook.options(), [news("b", 30), news("a")], now=90)
    deliver(store, hook.options())
    assert [body["id"] for body in hook.got] == ["a", "b"]


def test_adding_a_webhook_does_not_alert_on_earlier_events(store, hook):
    report(store, AlertOptions(), [news("a")])
    report(store, hook.options(), [news("a", end=at(1)), news("b")])
    assert queued(store) == ["b"]


@pytest.mark.parametrize("number", [1, 40])
@pytest.mark.parametrize(("path", "field"), [(SLACK, "text"), (DISCORD, "content")])
def test_post_text_pings_nobody_and_fits(store, hook, path, field, number):
    text = "&lt;!channel&gt; <@U1> @everyone [safe](http://example.org) " + "😀*" * 3000
    found = [news(str(n), 1, headline=text, segments=["@here"], links=["x" * 5000]) for n in range(number)]
    report(store, hook.options(path), found, now=1 if number == 1 else 9, since=0)
    deliver(store, hook.options(path))
    (body,) = hook.got
    assert "everyone" in body[field]
    assert not [ping for ping in ("@everyone", "@here", "<@U1>", "<!channel>") if ping in body[field]]
    assert len(body[field].encode("utf-16-le")) <= 2 * 2000
    if path == DISCORD:
        assert (body["allowed_mentions"], hook.paths) == ({"parse": []}, [DISCORD + "?wait=true"])
        assert "[safe]" not in body[field]


def test_a_budget_is_never_passed_and_goes_to_the_strongest(store, hook):
    rng = np.random.default_rng(0)
    hours, scores = np.sort(rng.uniform(0, 14 * 24, 1400)), rng.lognormal(size=1400)
    found = [news(str(n), hours[n], score=float(scores[n])) for n in range(1400)]
    report(store, hook.options(per_day=10), found)
    chosen = np.array(queued(store), int)
    assert (hours[chosen][10:] - hours[chosen][:-10]).min() >= 24
    assert len(chosen) > 14 * 6
    assert np.isin(np.argsort(-scores)[:30], chosen).mean() >= 0.9


def test_an_event_below_the_bar_may_grow_past_it(store, hook):
    options = hook.options(per_day=5)
    report(store, options, [news("a", score=5), news("b", 1, score=2)])
    assert queued(store) == ["a"]
    report(store, options, [news("b", 1, end=at(2), score=7)])
    assert queued(store) == ["a", "b"]


@pytest.mark.parametrize(
    ("phrase", "headline", "named"),
    [
        ("sao paulo", "Floods in SÃO-Paulo!", True),
        ("#Quake", "A quake, just now", True),
        ("R&D", "R&amp;D lab closes", True),
        ("地震", "東京で地震がありました", True),
        ("war", "A warm award", False),
        ("port fire", "Fire in the port", False),
    ],
)
def test_phrases_match_whole_words(store, hook, phrase, headline, named):
    report(store, hook.options(choice=Choice(only=phrase)), [news("only", headline=headline)])
    report(store, hook.options(choice=Choice(mute=phrase)), [news("mute", headline=headline)])
    assert queued(store) == ["only" if named else "mute"]


def test_webhooks_may_come_from_the_environment(hook, monkeypatch):
    monkeypatch.setenv("BURSTLINE_ALERT", f"{hook.url}/a {hook.url}/b")
    assert (len(AlertOptions().webhooks), len(hook.options().webhooks)) == (2, 1)


@pytest.mark.parametrize("options", [{"urls": ["s3cret"]}, {"urls": ["http://:s3cret"]}, {"per_day": 0}])
def test_bad_options_are_refused_without_showing_the_url(options):
    with pytest.raises(BurstlineError) as error:
        AlertOptions(**options)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize("since", [None, 0], ids=["replay", "live"])
def test_an_event_that_outscores_a_spent_budget_takes_the_next_free_alert(store, hook, since):
    options = hook.options(per_day=1)
    for name, hour, score in (("a", 0, 5), ("small", 1, 4), ("big", 2, 50), ("huge", 3, 90), ("b", 23, 1)):
        report(store, options, [news(name, hour, score=score)], hour, since)
    assert queued(store) == ["a"]
    for name, hour in (("c", 25), ("d", 26), ("e", 49.5), ("f", 74)):
        report(store, options, [news(name, hour, score=1)], hour, since)
    assert queued(store) == ["a", "huge", "big"]
    deliver(store, options)
    assert ("digest" in [body["type"] for body in hook.got]) == (since is not None)


@pytest.mark.parametrize(("survivor", "absorbed"), [("a", "huge"), ("huge", "a")])
def test_a_held_event_that_merges_with_an_alerted_one_gets_no_alert(store, hook, survivor, absorbed):
    options, scores = hook.options(per_day=1), {"a": 5, "huge": 90}
    report(store, options, [news("a", score=5), news("huge", 2, score=90)])
    report(store, options, [news(survivor, end=at(3), score=scores[survivor], absorbed=[absorbed])])
    report(store, options, [news("c", 25, score=1)])
    assert queued(store) == ["a"]


@pytest.mark.parametrize("path", [PLAIN, SLACK, DISCORD])
@pytest.mark.parametrize("now", [0, 5], ids=["single", "digest"])
def test_a_chosen_alert_gives_kind_place_and_claims(store, hook, path, now):
    options = hook.options(path, choice=Choice(kind="disaster", country="cy"))
    report(store, options, [news("ferry"), disaster(detected_at=at(0))], now, since=-1)
    assert queued(store) == ["quake"]
    deliver(store, options)
    [body] = hook.got
    if path == PLAIN:
        [told] = body.get("events") or [body["event"]]
        assert (told["kind"], told["place"]["country"], told["figures"][-1]["value"]) == (
            "disaster",
            "CY",
            1127,
        )
        assert "claims in posts" in body["note"]
    else:
        assert FACTS in (body.get("text") or body["content"])


def test_an_event_is_alerted_once_it_has_grown_into_the_choice(store, hook):
    options = hook.options(choice=Choice(near="Nicosia"))
    report(store, options, [disaster(place=None)])
    assert queued(store) == []
    report(store, options, [disaster(end=at(1))])
    assert queued(store) == ["quake"]
