"""Erasing what a platform reports as deleted. Ids and counts stay."""

import sqlite3
from dataclasses import replace

import polars as pl

from burstline.events import Event
from burstline.sources.platforms.found import Deletions
from burstline.store import events
from burstline.store.database import keys_of, listed
from burstline.store.schema import BLOCK_BITS
from burstline.text.folding import folded

_CANDIDATES = 200  # posts from which a new headline is chosen
_AMONG = "IN (SELECT value FROM json_each(?))"


def erase(db: sqlite3.Connection, deletions: Deletions) -> list[str]:
    """Blank the posts and what their events quote of them. Return their ids."""
    found = _find(db, deletions)
    if not found:
        return []
    numbers = [listed(found)]
    db.execute(
        f"INSERT INTO forgotten SELECT number, id, author, text FROM posts WHERE number {_AMONG}", numbers
    )
    texts = dict(db.execute(f"SELECT id, text FROM posts WHERE number {_AMONG}", numbers))
    db.execute(
        "UPDATE posts SET deleted = 1, text = '', author = NULL, url = NULL, links = NULL, carried = NULL "
        f"WHERE number {_AMONG}",
        numbers,
    )
    quoting = db.execute(
        "SELECT body FROM events WHERE id IN "
        f"(SELECT event_id FROM posts JOIN event_posts USING (key) WHERE number {_AMONG})",
        numbers,
    )
    for (body,) in quoting.fetchall():
        events.write_body(db, _without(db, events.read_event(body), texts))
    return list(texts)


def pending(db: sqlite3.Connection) -> list[str]:
    """The ids of the posts deleted since the snapshot."""
    return [post_id for (post_id,) in db.execute("SELECT id FROM forgotten")]


def settle(db: sqlite3.Connection) -> None:
    """A new snapshot has made the last copies of deleted posts needless."""
    db.execute("DELETE FROM forgotten")


def _find(db: sqlite3.Connection, deletions: Deletions) -> list[int]:
    if not (deletions.ids or deletions.local_ids or deletions.authors):
        return []
    (last,) = db.execute("SELECT coalesce(max(number), 0) FROM posts").fetchone()
    blocks = list(range((last >> BLOCK_BITS) + 1)) if deletions.authors else []
    keys = keys_of(pl.Series(deletions.ids, dtype=pl.String)).tolist()
    rows = db.execute(
        f"""SELECT number, deleted FROM posts WHERE key {_AMONG}
        UNION SELECT number, deleted FROM posts WHERE local_id {_AMONG}
        UNION SELECT number, deleted FROM posts WHERE number >> {BLOCK_BITS} {_AMONG} AND author {_AMONG}""",
        [*map(listed, (keys, [*deletions.ids, *deletions.local_ids], blocks, deletions.authors))],
    )
    return [number for number, deleted in rows if not deleted]


def _without(db: sqlite3.Connection, event: Event, deleted: dict[str, str]) -> Event:
    """The event, quoting only what its remaining posts say. The detector may have let go of it long ago."""
    remaining = "FROM event_posts JOIN posts USING (key) WHERE event_id = ? AND NOT deleted"
    unsaid = {_letters(quote) for quote in (*event.segments, *event.hashtags, *event.links)}
    for (text,) in db.execute(f"SELECT text || coalesce(links, '') {remaining}", [event.id]):
        said = _letters(text)
        if not (unsaid := {quote for quote in unsaid if quote not in said}):
            break

    def still_said(quotes: list[str]) -> list[str]:
        return [quote for quote in quotes if _letters(quote) not in unsaid]

    headline, segments = event.headline, still_said(event.segments)
    if any(headline in text for text in deleted.values()):
        texts = [text for (text,) in db.execute(f"SELECT text {remaining} LIMIT ?", [event.id, _CANDIDATES])]
        headline = max(
            texts, key=lambda text: sum(_letters(s) in _letters(text) for s in segments), default=""
        )
    return replace(
        event,
        headline=headline,
        segments=segments,
        first_post="" if event.first_post_id in deleted else event.first_post,
        links=still_said(event.links),
        hashtags=still_said(event.hashtags),
    )


def _letters(text: str) -> str:
    """So that a phrase is found whatever its case, accents and spacing."""
    return "".join(filter(str.isalnum, folded(text)))
