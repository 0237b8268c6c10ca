"""The alerts that have yet to arrive. They hold no text, which is read from the events when it is sent."""

import hashlib
import json
import sqlite3
import time
from typing import NamedTuple

import msgspec

from burstline.events import Development, Event, News
from burstline.posts import microseconds

STALE = 3600  # seconds, after which an event goes in a digest
LULL = 60  # seconds without another late event, which show that the backlog is read
BRIEFING = "briefing-"  # with the name of its period, it stands in the outbox for an event's id

SCHEMA = """
CREATE TABLE alerts (  -- every event and update that was considered; times are Unix seconds of post time
    event_id TEXT PRIMARY KEY,  -- of an update, as in the outbox: its event's id, a slash and its `stamp`
    detected REAL NOT NULL, ended REAL NOT NULL, score REAL NOT NULL,
    wanted INTEGER NOT NULL,  -- by --only and --mute
    settled INTEGER NOT NULL DEFAULT 0,  -- it gets no further alert
    spent REAL  -- when its alert was taken from the budget
);
CREATE INDEX alerts_by_detection ON alerts (detected);
CREATE INDEX alerts_by_spending ON alerts (spent);

CREATE TABLE outbox (  -- a row leaves once it is delivered; times are Unix seconds on the wall clock
    webhook TEXT NOT NULL,  -- a hash of its URL
    event_id TEXT NOT NULL,
    queued REAL NOT NULL,
    late INTEGER NOT NULL,  -- it waits for a digest
    digest TEXT,  -- fixed before sending, so that a repeat has the same id and events
    not_before REAL NOT NULL DEFAULT 0,
    UNIQUE (webhook, event_id)
);
"""
_ROWS = "webhook = ? AND event_id IN (SELECT value FROM json_each(?))"
# An event that was withdrawn may come back, and its alert waits for that.
_PRESENT = "EXISTS (SELECT 1 FROM events WHERE id = substr(event_id, 1, instr(event_id || '/', '/') - 1))"
_IS_BRIEFING = f"event_id GLOB '{BRIEFING}*'"
_SENDABLE = f"({_IS_BRIEFING} OR {_PRESENT})"


class Alert(NamedTuple):
    id: str
    is_digest: bool
    event_ids: list[str]
    in_doubt: bool = False  # a digest that may have arrived before


def stamp(development: Development) -> str:
    """What a development is known by: the time of its detection, which is never revised."""
    return str(microseconds(development.detected_at))


def add(db: sqlite3.Connection, webhook: str, event_id: str, late: bool) -> None:
    db.execute(
        "INSERT INTO outbox (webhook, event_id, queued, late) VALUES (?, ?, ?, ?)",
        [webhook, event_id, time.time(), late],
    )


def waiting(db: sqlite3.Connection, webhook: str) -> int:
    rows = db.execute(f"SELECT count(*) FROM outbox WHERE webhook = ? AND {_SENDABLE}", [webhook])
    return int(rows.fetchone()[0])


def next_alert(db: sqlite3.Connection, webhook: str, closing: bool) -> Alert | None:
    """What to send now. Late events are held until no more are coming, so that they make one digest."""
    now = time.time()
    due = f"FROM outbox WHERE webhook = :webhook AND not_before <= :now AND {_SENDABLE}"
    old = f"(NOT {_IS_BRIEFING} AND (late OR queued < :now - {STALE}))"
    given = {"webhook": webhook, "now": now}

    if begun := db.execute(f"SELECT digest {due} AND digest IS NOT NULL LIMIT 1", given).fetchone():
        rows = db.execute("SELECT event_id FROM outbox WHERE webhook = ? AND digest = ?", [webhook, *begun])
        return Alert(begun[0], True, [event_id for (event_id,) in rows], in_doubt=True)

    fresh = db.execute(f"SELECT event_id {due} AND NOT {old} ORDER BY rowid LIMIT 1", given).fetchone()
    late = dict(db.execute(f"SELECT event_id, queued {due} AND {old} ORDER BY rowid", given))
    if late and (fresh or closing or now - max(late.values()) >= LULL or now - min(late.values()) >= STALE):
        ids = json.dumps(list(late))
        digest = "digest-" + hashlib.sha256(ids.encode()).hexdigest()[:16]
        db.execute(f"UPDATE outbox SET digest = ? WHERE {_ROWS}", [digest, webhook, ids])
        return Alert(digest, True, list(late))
    return Alert(fresh[0], False, [fresh[0]]) if fresh else None


def news_of(db: sqlite3.Connection, alert: Alert) -> list[News]:
    """As it is now, strongest first. Left out are events that merged into one with its own alert."""
    rows = db.execute(
        "SELECT body FROM events WHERE id IN (SELECT value FROM json_each(?)) AND NOT EXISTS "
        "(SELECT 1 FROM alerts WHERE event_id = absorbed_by AND spent IS NOT NULL) ORDER BY id",
        [json.dumps(alert.event_ids)],
    )
    found = [News(msgspec.json.decode(body, type=Event)) for (body,) in rows]
    found += filter(None, (_update(db, *name.split("/")) for name in alert.event_ids if "/" in name))
    return sorted(found, key=lambda news: -news.subject.score)


def _update(db: sqlite3.Connection, event_id: str, wanted: str) -> News | None:
    """The development, in the last event to hold it on its way through any merges."""
    rows = db.execute(
        """WITH RECURSIVE line(body, absorbed_by) AS (
            SELECT body, absorbed_by FROM events WHERE id = ?
            UNION SELECT events.body, events.absorbed_by FROM line JOIN events ON id = line.absorbed_by
        ) SELECT body FROM line""",
        [event_id],
    ).fetchall()
    for (body,) in reversed(rows):
        event = msgspec.json.decode(body, type=Event)
        if parts := [part for part in event.developments if stamp(part) == wanted]:
            return News(event, max(parts, key=lambda part: part.score))
    return None


def remove(db: sqlite3.Connection, webhook: str, alert: Alert) -> None:
    db.execute(f"DELETE FROM outbox WHERE {_ROWS}", [webhook, json.dumps(alert.event_ids)])


def postpone(db: sqlite3.Connection, webhook: str, alert: Alert, seconds: float) -> None:
    given = [time.time() + seconds, webhook, json.dumps(alert.event_ids)]
    db.execute(f"UPDATE outbox SET not_before = ? WHERE {_ROWS}", given)


def reopen(db: sqlite3.Connection, webhook: str, alert: Alert) -> None:
    """Let a digest that surely did not arrive take in more events."""
    if alert.is_digest and not alert.in_doubt:
        db.execute("UPDATE outbox SET digest = NULL WHERE webhook = ? AND digest = ?", [webhook, alert.id])
