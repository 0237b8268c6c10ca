"""Which events get an alert. Each is settled once, in the transaction that stores it."""

import json
import sqlite3
from datetime import datetime

from burstline.alerts import outbox
from burstline.alerts.options import AlertOptions
from burstline.events import EVENT, Event

_DAY = 86_400
_MEMORY = 7 * _DAY  # of the scores that set the bar


def queue_alerts(
    db: sqlite3.Connection, options: AlertOptions, events: list[Event], now: datetime, since: datetime | None
) -> None:
    """Put new and changed events in the outbox, if they are due an alert and have had none.

    `since` is the first start of a live store. It is None in a replay, where nothing is ever late.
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
        # Settled even without a webhook, or adding one would bring a flood of old events.
        spent = moment if options.webhooks else None
        db.execute("UPDATE alerts SET settled = 1, spent = ? WHERE event_id = ?", [spent, event.id])
        late = since is not None and now.timestamp() - moment > outbox.STALE
        for webhook in options.webhooks:
            outbox.add(db, webhook.key, event.id, late)


def _is_settled(db: sqlite3.Connection, event: Event) -> bool:
    """Under its own id, or one that proved to be the same event."""
    query = "SELECT 1 FROM alerts WHERE settled AND event_id IN (SELECT value FROM json_each(?))"
    return db.execute(query, [json.dumps([event.id, *event.absorbed])]).fetchone() is not None


def _clears_bar(db: sqlite3.Connection, event: Event, moment: float, per_day: int) -> bool:
    """The bar is the score that `per_day` events a day have lately reached.

    Once half the budget is spent it rises further, which keeps the last alerts for the largest events.
    """
    (spent,) = db.execute("SELECT count(*) FROM alerts WHERE spent > ?", [moment - _DAY]).fetchone()
    if spent >= per_day:
        return False
    (first,) = db.execute("SELECT min(detected) FROM alerts").fetchone()
    (better,) = db.execute(
        "SELECT count(*) FROM alerts WHERE detected > ? AND wanted AND score > ?",
        [moment - _MEMORY, event.score],
    ).fetchone()
    days = min(moment - first, _MEMORY) / _DAY
    return bool(better < max(1, days * min(per_day, 2 * (per_day - spent))))
