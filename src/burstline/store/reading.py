"""The questions that readers ask about stored posts. No answer holds a deleted post."""

import sqlite3
from collections.abc import Iterator
from typing import cast

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.posts import MINUTE, TIME
from burstline.store.database import keys_of, listed
from burstline.store.schema import VOLUME_STEPS

_COLUMNS = pl.Schema(
    {"id": pl.String, "time": pl.Int64} | dict.fromkeys(("author", "text", "url"), pl.String)
)
_SELECT = f"SELECT {', '.join(_COLUMNS)}"
_MEMBERS = "FROM event_posts CROSS JOIN posts USING (key) WHERE event_id = ? AND NOT deleted"


def page(db: sqlite3.Connection, event_id: str, limit: int, offset: int) -> tuple[pl.DataFrame, int]:
    """Some of an event's posts, in order of time, and how many it has."""
    rows = db.execute(f"{_SELECT} {_MEMBERS} ORDER BY time, id LIMIT ? OFFSET ?", [event_id, limit, offset])
    return _frame(rows), db.execute(f"SELECT count(*) {_MEMBERS}", [event_id]).fetchone()[0]


def sample(db: sqlite3.Connection, event_id: str, size: int, wanted: list[str]) -> pl.DataFrame:
    """An event's `wanted` posts and up to `size` more, in order of time. Hashed keys make the draw fair."""
    rows = db.execute(
        f"""SELECT * FROM ({_SELECT} {_MEMBERS} ORDER BY event_posts.key LIMIT ?)
        UNION {_SELECT} {_MEMBERS} AND event_posts.key IN (SELECT value FROM json_each(?))
        ORDER BY time, id""",
        [event_id, size, event_id, listed(keys_of(pl.Series(wanted, dtype=pl.String)).tolist())],
    )
    return _frame(rows)


def named(db: sqlite3.Connection, ids: pl.Series) -> pl.DataFrame:
    """The posts with these ids, in order of time."""
    among = "key IN (SELECT value FROM json_each(?)) AND NOT deleted"
    return _frame(
        db.execute(f"{_SELECT} FROM posts WHERE {among} ORDER BY time, id", [listed(keys_of(ids).tolist())])
    )


def members(db: sqlite3.Connection) -> pl.DataFrame:
    """The posts of all events, in order of time."""
    among = "key IN (SELECT key FROM event_posts) AND NOT deleted"
    return _frame(db.execute(f"{_SELECT} FROM posts WHERE {among} ORDER BY time, id"))


def deleted_members(db: sqlite3.Connection) -> set[str]:
    """The ids of the posts in events that have been deleted."""
    return {
        name
        for (name,) in db.execute("SELECT id FROM event_posts CROSS JOIN posts USING (key) WHERE deleted")
    }


def minute_from(db: sqlite3.Connection, time: int) -> int | None:
    """The first minute with posts from this time on."""
    rows = db.execute("SELECT min(start) FROM volume WHERE step = ? AND start >= ?", [MINUTE, time])
    return cast(int | None, rows.fetchone()[0])


def minute_before_last(db: sqlite3.Connection, time: int) -> int | None:
    """Of the minutes with posts up to this time."""
    query = "SELECT start FROM volume WHERE step = ? AND start <= ? ORDER BY start DESC LIMIT 1 OFFSET 1"
    return next((start for (start,) in db.execute(query, [MINUTE, time]).fetchall()), None)


def texts(db: sqlite3.Connection, event_ids: list[str], size: int) -> Iterator[str]:
    """For each event, up to `size` of its posts as one text."""
    query = f"SELECT coalesce(group_concat(text, char(10)), '') FROM (SELECT text {_MEMBERS} LIMIT ?)"
    return (db.execute(query, [event_id, size]).fetchone()[0] for event_id in event_ids)


def span(db: sqlite3.Connection) -> tuple[int, int] | None:
    """The first and the last minute that have posts."""
    first, last = db.execute(
        "SELECT (SELECT min(start) FROM volume WHERE step = ?1), "
        "(SELECT max(start) FROM volume WHERE step = ?1)",
        [min(VOLUME_STEPS)],
    ).fetchone()
    return None if first is None else (first, last)


def volume(db: sqlite3.Connection, start: int, step: int, bins: int) -> Array:
    """The posts in each bin. `step` is a whole number of minutes, and `start` a multiple of it."""
    stored = max(size for size in VOLUME_STEPS if step % size == 0)
    rows = db.execute(
        "SELECT (start - ?1) / ?2, sum(posts) FROM volume "
        "WHERE step = ?3 AND start >= ?1 AND start < ?4 GROUP BY 1",
        [start, step, stored, start + step * bins],
    )
    counts, found = np.zeros(bins, np.int64), np.array(rows.fetchall(), np.int64).reshape(-1, 2)
    counts[found[:, 0]] = found[:, 1]
    return counts


def _frame(rows: sqlite3.Cursor) -> pl.DataFrame:
    return pl.DataFrame(rows.fetchall(), _COLUMNS, orient="row").with_columns(pl.col("time").cast(TIME))
