"""Which events and developments get an alert. Each is settled once, in the transaction that stores it."""

import json
import sqlite3
from collections.abc import Iterator
from datetime import datetime

from burstline.alerts import outbox
from burstline.alerts.options import AlertOptions
from burstline.events import EVENT, Event, News, updates

_DAY = 86_400
_MEMORY = 7 * _DAY  # of the scores that set the bar

# The events that, when last judged, found the budget spent and were stronger than all that it went to.
# Left out are those that have since merged into another, or have absorbed one that had an alert.
# So are updates, which would be stale by then.
_HELD = f"""
SELECT event_id, max(detected, ended) FROM alerts AS held
WHERE detected > :moment - {_MEMORY} AND max(detected, ended) > :moment - {2 * _DAY}
AND wanted AND NOT settled AND (
    SELECT count(*) >= :per_day AND max(score) < held.score FROM alerts
    WHERE spent > max(held.detected, held.ended) - {_DAY} AND spent <= max(held.detected, held.ended)
)
AND EXISTS (
    SELECT 1 FROM events WHERE id = held.event_id AND absorbed_by IS NULL AND NOT EXISTS (
        SELECT 1 FROM json_each(CAST(body AS TEXT), '$.absorbed')
        JOIN alerts ON event_id = value WHERE settled
    )
)
ORDER BY score DESC, event_id LIMIT :free
"""


# The rows of some events and of their updates. In ASCII, "0" follows the slash.
_FAMILY = """json_each(?) CROSS JOIN alerts
ON event_id >= value AND event_id < value || '0' AND (event_id = value OR event_id > value || '/')"""


def queue_alerts(
    db: sqlite3.Connection, options: AlertOptions, events: list[Event], now: datetime, since: datetime | None
) -> None:
    """Put new and changed events and developments in the outbox, if they are due an alert and have had none.

    Those from before `since` get none. It is None in a replay, where nothing is ever late.
    """
    due = [
        (moment, name, news)
        for event in events
        if event.status == EVENT
        for moment, name, news in _to_judge(db, event)
        if not (since and news.subject.detected_at < since)
    ]
    # In post time, so that a backlog or a replay spends each day's budget on that day's events.
    for moment, name, news in sorted(due, key=lambda item: (item[0], -item[2].subject.score)):
        _release(db, options, moment, since is not None)
        subject, wanted = news.subject, options.choice.wants(news)
        db.execute(
            "INSERT INTO alerts (event_id, detected, ended, score, wanted) VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET ended = ?3, score = ?4, wanted = ?5",
            [name, subject.detected_at.timestamp(), subject.end.timestamp(), subject.score, wanted],
        )
        if not wanted or _is_settled(db, news):
            continue
        if news.development and not _is_strong(db, subject.score, moment):
            continue
        if options.per_day and not _clears_bar(db, subject.score, moment, options.per_day):
            continue
        _settle(db, options, name, moment, since is not None and now.timestamp() - moment > outbox.STALE)
        if news.development:  # an update tells of its event too
            db.execute("UPDATE alerts SET settled = 1 WHERE event_id = ?", [news.event.id])


def _to_judge(db: sqlite3.Connection, event: Event) -> Iterator[tuple[float, str, News]]:
    """What is new or has grown, with the time of that and its name. An update keeps its name in a merge."""
    rows = db.execute(f"SELECT event_id, ended, score FROM {_FAMILY}", [_names(event)]).fetchall()
    known = {name.rpartition("/")[2]: (name, ended, score) for name, ended, score in rows}
    # Of developments that were detected at one time, the strongest stands for all.
    parts = {outbox.stamp(part): part for part in sorted(updates(event), key=lambda part: part.score)}
    for key, part in {event.id: None, **parts}.items():
        news = News(event, part)
        detected, end = news.subject.detected_at.timestamp(), news.subject.end.timestamp()
        if key not in known:
            yield detected, f"{event.id}/{key}" if part else key, news
            continue
        name, ended, score = known[key]
        is_over = end < event.end.timestamp() - outbox.STALE  # though its score still drifts with its event's
        if end > ended or (news.subject.score > score and not is_over):
            yield max(end, detected), name, news


def _names(event: Event) -> str:
    return json.dumps([event.id, *event.absorbed])


def _settle(db: sqlite3.Connection, options: AlertOptions, event_id: str, moment: float, late: bool) -> None:
    # Even without a webhook, or adding one would bring a flood of old events.
    webhooks = [] if options.per_day == 0 else options.webhooks
    spent = moment if webhooks else None
    db.execute("UPDATE alerts SET settled = 1, spent = ? WHERE event_id = ?", [spent, event_id])
    for webhook in webhooks:
        outbox.add(db, webhook.key, event_id, late)


def _release(db: sqlite3.Connection, options: AlertOptions, moment: float, is_live: bool) -> None:
    """Give the alerts that have come free to the events that outscored a whole spent budget."""
    if not options.per_day or (free := options.per_day - _spent(db, moment)) <= 0:
        return
    given = {"moment": moment, "per_day": options.per_day, "free": free}
    for event_id, held_since in db.execute(_HELD, given).fetchall():
        _settle(db, options, event_id, moment, is_live and moment - held_since > outbox.STALE)


def _spent(db: sqlite3.Connection, moment: float) -> int:
    """Those from further ahead than a day were spent while the clock was wrong."""
    rows = db.execute(
        f"SELECT count(*) FROM alerts WHERE spent > ?1 - {_DAY} AND spent < ?1 + {_DAY}", [moment]
    )
    return int(rows.fetchone()[0])


def _is_settled(db: sqlite3.Connection, news: News) -> bool:
    """Under its event's own id, or one that proved to be the same event.

    A development may have had its alert as the event that it was before a merge.
    """
    query = f"SELECT 1 FROM {_FAMILY} WHERE settled"
    given: list[object] = [_names(news.event)]
    if part := news.development:
        query += " AND (detected = ?2 OR detected > ?3 AND detected < ?2)"
        given += [part.detected_at.timestamp(), part.start.timestamp()]
    return db.execute(query, given).fetchone() is not None


def _is_strong(db: sqlite3.Connection, score: float, moment: float) -> bool:
    """Against the recent developments, itself included. Events score higher, as less was expected of them."""
    (mean,) = db.execute(
        "SELECT avg(score) FROM alerts WHERE detected > ? AND detected < ? AND instr(event_id, '/')",
        [moment - _MEMORY, moment + _DAY],
    ).fetchone()
    return bool(2 * score >= (mean or 0))


def _clears_bar(db: sqlite3.Connection, score: float, moment: float, per_day: int) -> bool:
    """The bar is the score that `per_day` events a day have lately reached.

    Once half the budget is spent it rises further, which keeps the last alerts for the largest events.
    """
    if (spent := _spent(db, moment)) >= per_day:
        return False
    (first,) = db.execute("SELECT min(detected) FROM alerts").fetchone()
    (better,) = db.execute(
        "SELECT count(*) FROM alerts WHERE detected > ? AND detected < ? AND wanted AND score > ?",
        [moment - _MEMORY, moment + _DAY, score],
    ).fetchone()
    days = min(moment - first, _MEMORY) / _DAY
    return bool(better < max(1, days * min(per_day, 2 * (per_day - spent))))
