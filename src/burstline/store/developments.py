"""Which posts are in each development. The rest of it is in its event's `body`."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from burstline.events import Development, Event
from burstline.posts import microseconds
from burstline.store.database import differences

MEMBERS = "FROM development_posts CROSS JOIN posts USING (key) WHERE event_id = ? AND development = ?"


def numbered(developments: Sequence[Development]) -> dict[int, Development]:
    """By the time of detection, which stays while all else is revised. Equal times take the next number."""
    found: dict[int, Development] = {}
    for development in developments:
        number = microseconds(development.detected_at)
        while number in found:
            number += 1
        found[number] = development
    return found


def set_posts(db: sqlite3.Connection, event_id: str, developments: Sequence[Development]) -> None:
    """Write only the difference."""
    wanted = {number: part.post_ids for number, part in numbered(developments).items()}
    stored = dict(
        db.execute(
            "SELECT development, json_group_array(key) FROM development_posts WHERE event_id = ? GROUP BY 1",
            [event_id],
        )
    )
    for number in wanted.keys() | stored.keys():
        joined, left = differences(stored.get(number, "[]"), wanted.get(number, []))
        if joined:
            db.execute(
                "INSERT OR IGNORE INTO development_posts SELECT ?, ?, value FROM json_each(?)",
                [event_id, number, joined],
            )
        if left:
            db.execute(
                "DELETE FROM development_posts "
                "WHERE event_id = ? AND development = ? AND key IN (SELECT value FROM json_each(?))",
                [event_id, number, left],
            )


def whole(db: sqlite3.Connection, event: Event) -> list[Development]:
    """An event's developments, with their post_ids."""
    query = f"SELECT id {MEMBERS} ORDER BY time, id"
    return [
        replace(part, post_ids=[post_id for (post_id,) in db.execute(query, [event.id, number])])
        for number, part in numbered(event.developments).items()
    ]
