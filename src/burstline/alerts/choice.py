"""Which events get an alert. Each is settled once, in the transaction that stores it."""

import json
import sqlite3
from datetime import datetime

from burstline.alerts import outbox
from burstline.alerts.options import AlertOptions
from burstline.events import EVENT, Event

_DAY = 86_400
_MEMORY = 7 * _DAY  # of the scores that set the bar

# The events that, when last judged, found the budget spent and were stronger than all that it went to.
# Left out are those that have since merged into another, or have absorbed one that had an alert.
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


def queue_alerts(
    db: sqlite3.Connection, options: AlertOptions, events: list[Event], now: datetime, since: datetime | None
) -> None:
    """Put new and changed events in the outbox, if they are due an alert and have had none.

    Events from before `since` get none. It is None in a replay, where nothing is ever late.
    """
    news = []
    for event in events:
        if event.status != EVENT or (since and event.detected_at < since):
            continue
        known = db.execute("SELECT ended, score FROM alerts WHERE event_id = ?", [event.id]).fetchone()
        if not known:
            news.append((event.detected_at.timestamp(), event))
        elif event.end.timestamp() > known[0] or event.score > known[1]:  # it has grown
            news.append((max(event.end, event.detected_at).timestamp(), event))

    # In post time, so that a backlog or a replay spends each day's budget on that day's events.
    for moment, event in sorted(news, key=lambda item: (item[0], -item[1].score)):
        _release(db, options, moment, since is not None)
        wanted = options.wants(event)
        db.execute(
            "INSERT INTO alerts (event_id, detected, ended, score, wanted) VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET ended = ?3, score = ?4, wanted = ?5",
            [event.id, event.detected_at.timestamp(), event.end.timestamp(), event.score, wanted],
        )
        if not wanted or _is_settled(db, event):
            continue
        if options.per_day and not _clears_bar(db, event, moment, options.per_day):
            continue
        _settle(db, options, event.id, moment, since is not None and now.timestamp() - moment > outbox.STALE)


def _settle(db: sqlite3.Connection, options: AlertOptions, event_id: str, moment: float, late: bool) -> None:
    # Even without a webhook, or adding one would bring a flood of old events.
    spent = moment if options.webhooks else None
    db.execute("UPDATE alerts SET settled = 1, spent = ? WHERE event_id = ?", [spent, event_id])
    for webhook in options.webhooks:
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


def _is_settled(db: sqlite3.Connection, event: Event) -> bool:
    """Under its own id, or one that proved to be the same event."""
    query = "SELECT 1 FROM alerts WHERE settled AND event_id IN (SELECT value FROM json_each(?))"
    return db.execute(query, [json.dumps([event.id, *event.absorbed])]).fetchone() is not None


def _clears_bar(db: sqlite3.Connection, event: Event, moment: float, per_day: int) -> bool:
    """The bar is the score that `per_day` events a day have lately reached.

    Once half the budget is spent it rises further, which keeps the last alerts for the largest events.
    """
    if (spent := _spent(db, moment)) >= per_day:
        return False
    (first,) = db.execute("SELECT min(detected) FROM alerts").fetchone()
    (better,) = db.execute(
        "SELECT count(*) FROM alerts WHERE detected > ? AND detected < ? AND wanted AND score > ?",
        [moment - _MEMORY, moment + _DAY, event.score],
    ).fetchone()
    days = min(moment - first, _MEMORY) / _DAY
    return bool(better < max(1, days * min(per_day, 2 * (per_day - spent))))
