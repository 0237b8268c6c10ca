from datetime import timedelta
from types import SimpleNamespace

import polars as pl
import pytest

import burstline
from burstline.alerts import AlertOptions
from burstline.choosing import Choice
from burstline.errors import BurstlineError
from burstline.evaluation import simulate
from burstline.posts import SCHEMA
from burstline.run.watch.digest import Digest
from burstline.run.watch.live import Live
from burstline.settings import Settings
from burstline.sources.live import Arrival
from burstline.sources.platforms import Deletions
from burstline.store import posts
from tests.alerts import test_alerts
from tests.alerts.test_alerts import DISCORD, SLACK, at, deliver, news, queued, report
from tests.output.samples import FACTS, POSTS, development, disaster

hook, store = test_alerts.hook, test_alerts.store
FIRST = "briefing-day-2024-05-01"


def daily(hook, *path, **more):
    return hook.options(*path, digest="day", per_day=0, **more)


def whole(rows):
    return pl.concat([SCHEMA.to_frame(), rows], how="diagonal_relaxed")


def reach(store, options, *hours):
    """Start a run in which posts come at these hours."""
    store.set("settings", {"timezone": "UTC"})
    digest, first = Digest(store, options, None), store.get("posts", 0)
    rows = pl.DataFrame([{"id": f"at {hour}", "time": at(hour), "text": ""} for hour in hours])
    posts.add(store.db, whole(rows), first, (None, None))
    store.set("posts", first + len(rows))
    digest.queue(at(hours[-1]))
    return digest


def start(store, options, **settings):
    return Live(
        store, SimpleNamespace(name="test", is_replay=True), Settings(**settings), options, timedelta(1)
    )


@pytest.fixture(scope="module")
def stream():
    bursts = [simulate.event(simulate.at(day=day, hour=9), 120, hours=2, seed=day) for day in (1, 2)]
    rows = simulate.combine(simulate.chatter(days=4, posts_per_day=600), *bursts).drop("label")
    return whole(rows.with_columns(url="https://posts.example/" + pl.col("id")))


@pytest.mark.parametrize("method", ["fused", "twevent"])
def test_each_day_is_briefed_once_across_restarts(store, hook, stream, method):
    settings, options = {"method": method, "timezone": "Asia/Tokyo"}, daily(hook, top=100)
    for turn, first in enumerate(range(0, len(stream), 500)):
        live = start(store, options, **settings)
        live.take(Arrival(stream[max(first - 20, 0) : first + 500], Deletions(), None, []))
        if turn % 3:  # otherwise it dies between storing the posts and queueing
            live.tidy()
        if turn % 2:
            deliver(store, options)
    start(store, options, **settings).finish()
    stored = {name for (name,) in store.db.execute("SELECT id FROM events WHERE absorbed_by IS NULL")}
    stored -= set(store.get("provisional"))
    deliver(store, options)
    *days, _ = stream["time"].dt.convert_time_zone("Asia/Tokyo").dt.date().unique().sort()
    assert [body["id"] for body in hook.got] == [f"briefing-day-{day}" for day in days]
    assert hook.got[0]["start"] == f"{days[0]}T00:00:00+09:00"
    told = [event["id"] for body in hook.got for event in body["events"] if not event["continued"]]
    assert sorted(told) == sorted(stored)
    assert told


def test_a_post_that_is_deleted_before_sending_is_not_quoted(store, hook, stream):
    event, live = burstline.detect(stream)[0], start(store, daily(hook))
    stream = stream.with_columns(
        text=pl.when(pl.col("id").is_in([event.first_post_id, event.headline_post_id]))
        .then("Zebra " + pl.col("text"))
        .otherwise("text")
    )
    live.take(Arrival(stream, Deletions(), None, []))
    live.tidy()
    quoted = [event.first_post_id, event.headline_post_id]
    live.take(Arrival(stream[:0], Deletions(ids=quoted), None, []))
    deliver(store, daily(hook))
    told = [event for body in hook.got for event in body["events"]]
    assert [one["first_post_link"] for one in told if one["first_post_id"] in quoted] == [None]
    assert any(one["first_post_link"] for one in told)
    assert not {one["headline_post_id"] for one in told} & set(quoted)
    assert "Zebra" not in str(hook.got)


@pytest.mark.parametrize(("path", "field", "room"), [(SLACK, "text", 4000), (DISCORD, "content", 2000)])
def test_a_chat_gets_the_strongest_that_fit_and_no_ping(store, hook, path, field, room):
    options, text = daily(hook, path, top=500), "<!channel> @everyone [a](http://a.example) " + "😀<*" * 900
    parts = [development(headline="&" * 900)]
    found = [news(str(n), headline=text, developments=parts) for n in range(80)]
    posts.add(store.db, whole(POSTS.with_columns(url=pl.lit("https://a.example/@ana/1"))), 100, (None, None))
    report(store, options, [disaster(score=5, detected_at=at(0)), *found])
    reach(store, options, 13, 14)
    deliver(store, options)
    [sent] = [body[field] for body in hook.got]
    assert room / 2 < len(sent.encode("utf-16-le")) / 2 <= room
    assert sent.splitlines()[:3] == [
        "Briefing: Wednesday 1 May 2024 (UTC)",
        "1. 12:00 “Quake shakes Nicosia”",
        f"   {FACTS}. 3 posts. https://a.example/%40ana/1",
    ]
    assert f"{81 - sent.count('3 posts')} weaker events not shown" in sent
    assert not [ping for ping in ("@everyone", "<!channel>") if ping in sent]


def test_it_honours_the_choice_and_joins_no_catching_up(store, hook):
    options = hook.options(digest="day", choice=Choice(kind="disaster"))
    report(store, options, [news("ferry"), disaster(detected_at=at(0))])
    reach(store, options, 0, 13, 14)
    store.db.execute("UPDATE outbox SET queued = queued - 3700")
    deliver(store, options)
    assert [(body["type"], [event["id"] for event in body["events"]]) for body in hook.got] == [
        ("digest", ["quake"]),
        ("briefing", ["quake"]),
    ]
    assert FACTS in hook.got[1]["markdown"]


def test_what_is_detected_after_midnight_is_in_the_next_briefing(store, hook):
    report(store, daily(hook), [news("night", 11, end=at(13), detected_at=at(13))])
    reach(store, daily(hook), 0, 13, 37, 38)
    deliver(store, daily(hook))
    assert [len(body["events"]) for body in hook.got] == [0, 1]
    assert "No events." in hook.got[0]["markdown"]


def test_a_clock_that_leaps_and_is_set_back_brings_no_flood_or_repeat(store, hook):
    digest = reach(store, daily(hook), 0, 24_000, 24_024, 24_025)
    assert queued(store) == [FIRST, "briefing-day-2027-01-26"]
    digest.follow_back(at(1))
    reach(store, daily(hook), 24, 48, 49)
    assert queued(store)[2:] == ["briefing-day-2024-05-02"]


def test_asking_for_briefings_later_sends_no_old_ones(store, hook):
    reach(store, hook.options(), 0, 24, 48, 72, 73)
    Digest(store, daily(hook), at(48)).queue(at(73))
    assert queued(store) == ["briefing-day-2024-05-03"]


def test_options_that_would_do_nothing_are_refused(hook):
    for urls, options in (([], {"digest": "day"}), ([hook.url], {"top": 3}), ([hook.url], {"per_day": 0})):
        with pytest.raises(BurstlineError, match="--digest"):
            AlertOptions(urls, **options)
