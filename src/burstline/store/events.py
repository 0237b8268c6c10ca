"""The stored events, and which posts are in them."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

import msgspec
import polars as pl

from burstline.events import Event, News, updates, with_storyline
from burstline.posts import TIME, microseconds
from burstline.store import developments
from burstline.store.database import differences, listed

_DECODER = msgspec.json.Decoder(Event)
_REVISION = """max(
    (SELECT coalesce(max(revision), 0) FROM events), (SELECT coalesce(max(revision), 0) FROM withdrawn)
)"""
_NEXT_REVISION = f"{_REVISION} + 1"


def read_event(body: bytes) -> Event:
    """An event from its `body` column. Its `post_ids` are empty, as are those of its developments."""
    return with_storyline(_DECODER.decode(body))


def is_known(db: sqlite3.Connection, event_id: str) -> bool:
    return db.execute("SELECT 1 FROM events WHERE id = ?", [event_id]).fetchone() is not None


def news_of(db: sqlite3.Connection, event: Event) -> list[News]:
    """What the store has yet to hold of an event: itself, and developments that it has under no id."""
    news = [] if is_known(db, event.id) else [News(event)]
    if not event.developments:
        return news
    # An absorbed event's own burst becomes a development of the survivor.
    stored = [earlier for earlier, _ in named(db, [event.id, *event.absorbed])]
    known = {one.detected_at.timestamp() for one in stored}
    known |= {part.detected_at.timestamp() for one in stored for part in one.developments}
    return news + [News(event, part) for part in updates(event) if part.detected_at.timestamp() not in known]


def as_stored(db: sqlite3.Connection, news: News) -> News:
    """News that was just written, after any deletions."""
    event = get(db, news.event.id)
    return News(
        event, news.development and event.developments[news.event.developments.index(news.development)]
    )


def get(db: sqlite3.Connection, event_id: str) -> Event:
    return read_event(db.execute("SELECT body FROM events WHERE id = ?", [event_id]).fetchone()[0])


def write(db: sqlite3.Connection, event: Event) -> None:
    """Add or replace an event with its posts, and retire those that it has absorbed."""
    write_body(db, event)
    _set_posts(db, event.id, event.post_ids)
    developments.set_posts(db, event.id, event.developments)
    for absorbed in event.absorbed:  # their posts stay listed, so that a deletion still finds their headlines
        db.execute(
            f"UPDATE events SET absorbed_by = ?1, revision = {_NEXT_REVISION} "
            "WHERE id = ?2 AND absorbed_by IS NOT ?1",
            [event.id, absorbed],
        )


def write_body(db: sqlite3.Connection, event: Event) -> None:
    parts = [replace(part, post_ids=[]) for part in event.developments]
    body = msgspec.json.encode(replace(event, post_ids=[], developments=parts))
    db.execute(
        f"""INSERT INTO events VALUES (?, ?, ?, ?, ?, NULL, {_NEXT_REVISION})
        ON CONFLICT DO UPDATE SET (body, score, detected_at, status, revision) =
            (excluded.body, excluded.score, excluded.detected_at, excluded.status, excluded.revision)
        WHERE body != excluded.body""",
        [event.id, body, event.score, microseconds(event.detected_at), event.status],
    )


def touch(db: sqlite3.Connection, event_id: str) -> None:
    """Tell readers of a change in an event's posts, which its body may not show."""
    db.execute(f"UPDATE events SET revision = {_NEXT_REVISION} WHERE id = ?", [event_id])


def remove(db: sqlite3.Connection, event_id: str) -> None:
    _set_posts(db, event_id, [])
    developments.set_posts(db, event_id, [])
    db.execute(f"INSERT INTO withdrawn VALUES ({_NEXT_REVISION}, ?)", [event_id])
    db.execute("DELETE FROM events WHERE id = ?", [event_id])


def revision(db: sqlite3.Connection) -> int:
    """A number that rises whenever an event is added, changed, absorbed or withdrawn."""
    return int(db.execute(f"SELECT {_REVISION}").fetchone()[0])


def changed_since(db: sqlite3.Connection, since: int) -> Iterator[tuple[Event, int]]:
    """The events that stand and have changed after a revision, each with its own revision."""
    rows = db.execute(
        "SELECT body, revision FROM events WHERE revision > ? AND absorbed_by IS NULL ORDER BY revision",
        [since],
    )
    return ((read_event(body), number) for body, number in rows)


def gone_since(db: sqlite3.Connection, since: int) -> list[str]:
    """The ids that were absorbed or withdrawn after a revision, and have not come back."""
    rows = db.execute(
        """SELECT id FROM events WHERE revision > ?1 AND absorbed_by IS NOT NULL
        UNION ALL SELECT id FROM withdrawn WHERE revision > ?1 AND id NOT IN (SELECT id FROM events)""",
        [since],
    )
    return [event_id for (event_id,) in rows]


def named(db: sqlite3.Connection, ids: list[str]) -> list[tuple[Event, int]]:
    """The events with these ids, in the same order, each with its revision."""
    rows = db.execute(
        "SELECT body, revision FROM json_each(?) AS listed CROSS JOIN events ON events.id = value "
        "ORDER BY listed.key",
        [listed(ids)],
    )
    return [(read_event(body), number) for body, number in rows]


def survivor(db: sqlite3.Connection, event_id: str) -> str | None:
    """The id under which an event stands now, or None if there is no such event."""
    row = db.execute(
        """WITH RECURSIVE line(id, absorbed_by) AS (
            SELECT id, absorbed_by FROM events WHERE id = ?
            UNION SELECT events.id, events.absorbed_by FROM line JOIN events ON events.id = line.absorbed_by
        ) SELECT id FROM line WHERE absorbed_by IS NULL""",
        [event_id],
    ).fetchone()
    return row[0] if row else None


def detected_since(db: sqlite3.Connection, moment: datetime) -> list[Event]:
    """Without their post_ids."""
    rows = db.execute(
        "SELECT body FROM events WHERE detected_at >= ? AND absorbed_by IS NULL", [microseconds(moment)]
    )
    return [read_event(body) for (body,) in rows]


def count(db: sqlite3.Connection, status: str) -> int:
    rows = db.execute("SELECT count(*) FROM events WHERE status = ? AND absorbed_by IS NULL", [status])
    return int(rows.fetchone()[0])


def whole(db: sqlite3.Connection, status: str) -> Iterator[Event]:
    """Every event of a status that no other has absorbed, with its post_ids."""
    for (body,) in db.execute("SELECT body FROM events WHERE status = ? AND absorbed_by IS NULL", [status]):
        event = read_event(body)
        ids = db.execute(
            "SELECT id FROM event_posts JOIN posts USING (key) WHERE event_id = ? ORDER BY time, id",
            [event.id],
        )
        yield replace(
            event, post_ids=[post_id for (post_id,) in ids], developments=developments.whole(db, event)
        )


def post_table(db: sqlite3.Connection, events: list[Event], timezone: str) -> pl.DataFrame:
    """A row per event and post, in the order of the events and then of time."""
    rows = db.execute(
        """SELECT event_id, posts.id, time, author, text, url FROM json_each(?) AS listed
        JOIN event_posts ON event_id = value JOIN posts ON posts.key = event_posts.key
        ORDER BY listed.key, time, posts.id""",
        [listed([event.id for event in events])],
    )
    names = ("event_id", "post_id", "time", "author", "text", "link")
    schema = {name: pl.Int64 if name == "time" else pl.String for name in names}
    table = pl.DataFrame(rows.fetchall(), schema, orient="row")
    return table.with_columns(pl.col("time").cast(TIME).dt.convert_time_zone(timezone))


def reposts(db: sqlite3.Connection, events: list[Event]) -> pl.Series:
    """The ids of the reposts among their posts."""
    rows = db.execute(
        """SELECT id FROM event_posts JOIN posts USING (key)
        WHERE event_id IN (SELECT value FROM json_each(?)) AND repost_of IS NOT NULL""",
        [listed([event.id for event in events])],
    )
    return pl.Series([post_id for (post_id,) in rows], dtype=pl.String)


def _set_posts(db: sqlite3.Connection, event_id: str, ids: list[str]) -> None:
    """Write only the difference."""
    (stored,) = db.execute(
        "SELECT json_group_array(key) FROM event_posts WHERE event_id = ?", [event_id]
    ).fetchone()
    joined, left = differences(stored, ids)
    among = "key IN (SELECT value FROM json_each(?))"
    if joined:
        db.execute("INSERT OR IGNORE INTO event_posts SELECT ?, value FROM json_each(?)", [event_id, joined])
        db.execute(
            f"UPDATE posts SET loose_since = NULL WHERE {among} AND +loose_since IS NOT NULL", [joined]
        )
    if not left:
        return
    db.execute(f"DELETE FROM event_posts WHERE event_id = ? AND {among}", [event_id, left])
    db.execute(
        f"UPDATE posts SET loose_since = time WHERE {among} "
        "AND NOT EXISTS (SELECT 1 FROM event_posts WHERE key = posts.key)",
        [left],
    )
