# ruff: noqa: F811
import json
from dataclasses import replace

import pytest

from burstline.choosing import Choice
from burstline.store import events
from tests.alerts.test_alerts import SLACK, at, deliver, hook, news, queued, report, store  # noqa: F401
from tests.output.samples import development


def turn(hour, score=9, **changes):
    return development(hour * 60, **{"score": score, "headline": f"Turn {hour}"} | changes)


def told(hook):
    return [(body["event"]["id"], body.get("development", {}).get("headline")) for body in hook.got]


def test_a_strong_development_is_sent_once_however_it_is_revised(store, hook):
    first, options = turn(1), hook.options()
    revised = replace(first, start=at(0.9), end=at(2), score=20)
    for parts in ([], [first], [first], [revised], [revised, turn(3, 0.1)]):
        report(store, options, [news("a", developments=parts)])
        deliver(store, options)
    assert told(hook) == [("a", None), ("a", "Turn 1")]
    assert [(body["version"], body["type"]) for body in hook.got] == [(1, "event")] * 2
    assert hook.got[0]["id"] != hook.got[1]["id"]
    assert "post_ids" not in json.dumps(hook.got)


def test_a_weak_development_may_grow_strong(store, hook):
    for part, alerts in ((turn(2, 0.1), 2), (turn(2, 7, end=at(2.5)), 3)):
        report(store, hook.options(), [news("a", score=500, developments=[turn(1), part])])
        assert len(queued(store)) == alerts


def test_a_development_found_with_its_event_is_no_update(store, hook):
    report(store, hook.options(), [news("a", 2, developments=[turn(1)])])
    assert queued(store) == ["a"]


def test_a_merge_repeats_nothing_and_takes_a_waiting_update_along(store, hook):
    options = hook.options()
    report(store, options, [news("a"), news("b", 1)])
    deliver(store, options)
    report(store, options, [news("b", 1, developments=[turn(2)])])
    was_b = turn(0.9, detected_at=at(1))
    report(store, options, [news("a", absorbed=["b"], developments=[was_b, turn(2, 30), turn(3, 30)])])
    deliver(store, options)
    assert told(hook) == [("a", None), ("b", None), ("a", "Turn 2"), ("a", "Turn 3")]


def test_updates_share_the_budget(store, hook):
    parts = [turn(hour, 10 * hour) for hour in range(1, 9)]
    report(store, hook.options(per_day=3), [news("a", developments=parts)])
    assert len(queued(store)) == 3


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"only": ["turn 2"]}, ["Turn 2"]),
        ({"only": ["ferry"]}, [None, "Turn 1", "Turn 2"]),
        ({"mute": ["turn 2"]}, [None, "Turn 1"]),
        ({"mute": ["ferry"]}, []),
    ],
)
def test_phrases_are_sought_in_a_development_and_its_event(store, hook, options, wanted):
    report(store, hook.options(choice=Choice(**options)), [news("a", developments=[turn(1), turn(2)])])
    deliver(store, hook.options())
    assert [headline for _, headline in told(hook)] == wanted


def test_an_update_is_read_when_it_is_sent_and_pings_nobody(store, hook):
    report(store, hook.options(SLACK), [news("a", developments=[turn(1), turn(2)])])
    events.write_body(store.db, news("a", developments=[turn(1, headline="<!channel> @here tugs")]))
    deliver(store, hook.options(SLACK))
    _, update = (body["text"] for body in hook.got)
    assert update.startswith("Update: port elwin, ferry\n“&lt;!channel&gt; @\u200bhere tugs”\n2 posts")
    assert queued(store) == []


def test_old_updates_join_the_digest(store, hook):
    report(store, hook.options(), [news("a", developments=[turn(1), turn(2, 10)])], now=9, since=0)
    deliver(store, hook.options())
    [digest] = hook.got
    assert [event["id"] for event in digest["events"]] == ["a"]
    parts = [(part["event_id"], part["headline"]) for part in digest["developments"]]
    assert parts == [("a", "Turn 2"), ("a", "Turn 1")]
