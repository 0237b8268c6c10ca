"""Erasing what a platform reports as deleted, and the wordings that edits replace. Ids and counts stay."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import replace
from datetime import UTC
from typing import TypeVar

import numpy as np
import polars as pl

from burstline.describe.claims import claims_of
from burstline.describe.figures import figures_of
from burstline.describe.headline import of_posts
from burstline.events import Development, Event
from burstline.sources.platforms.found import Deletions, Edit
from burstline.store import developments, events
from burstline.store.database import keys_of, listed
from burstline.store.schema import BLOCK_BITS
from burstline.text.folding import folded

_CANDIDATES = 4000  # the first posts, from which a new headline is chosen
_QUOTABLE = {"id": pl.String, "time": pl.Int64, "author": pl.String, "text": pl.String}
_EARLY_NOTICES = 10_000  # kept in case their posts are yet to come
_AMONG = "IN (SELECT value FROM json_each(?))"

_Told = TypeVar("_Told", Event, Development)


def without_stored_versions(db: sqlite3.Connection, posts: pl.DataFrame, edits: list[Edit]) -> pl.DataFrame:
    """A later version of a stored post is only an edit, whatever its time and text."""
    if not edits or not len(posts):
        return posts
    stored = db.execute(f"SELECT id FROM posts WHERE key {_AMONG}", [listed(_keys([e.id for e in edits]))])
    return posts.remove(pl.col("id").is_in([post_id for (post_id,) in stored]))


def honour(db: sqlite3.Connection, deletions: Deletions, first_new: int) -> list[int]:
    """Change the posts, and what their events quote of them. Return their numbers.

    The posts from the number `first_new` on have just been added, so earlier notices may concern them.
    """
    before = _edit(db, deletions.edits)
    if erased := list({*_find(db, deletions), *_awaited(db, first_new)}):
        before = _remember(db, erased) | before
        db.execute(
            "UPDATE posts SET deleted = 1, text = '', author = NULL, author_id = NULL, url = NULL, "
            f"links = NULL, carried = NULL WHERE number {_AMONG}",
            [listed(erased)],
        )
    _await(db, [*deletions.ids, *deletions.local_ids])
    if not before:
        return []
    changes = defaultdict[str, dict[str, tuple[str, str]]](dict)
    for event_id, number, post_id, text in db.execute(
        f"SELECT event_id, number, id, text FROM posts JOIN event_posts USING (key) WHERE number {_AMONG}",
        [listed(list(before))],
    ):
        changes[event_id][post_id] = before[number], text
    for event_id, texts in changes.items():
        events.write_body(db, _requoted(db, events.get(db, event_id), texts))
        events.touch(db, event_id)
    return list(before)


def pending(db: sqlite3.Connection) -> list[int]:
    """The numbers of the posts that were deleted or edited since the snapshot."""
    return [number for (number,) in db.execute("SELECT number FROM forgotten")]


def outcome(db: sqlite3.Connection, numbers: list[int]) -> tuple[list[str], list[dict[str, object]]]:
    """The ids of the deleted among these posts, and the present wording of the others."""
    rows = db.execute(
        f"""SELECT id, coalesce(deleted, 1), posts.author, posts.text, links
        FROM forgotten LEFT JOIN posts USING (number, id) WHERE number {_AMONG}""",
        [listed(numbers)],
    ).fetchall()
    return [post_id for post_id, deleted, *_ in rows if deleted], [
        {"id": post_id, "author": author, "text": text, "links": links and json.loads(links)}
        for post_id, deleted, author, text, links in rows
        if not deleted
    ]


def settle(db: sqlite3.Connection) -> None:
    """A new snapshot has made the last copies of deleted and edited posts needless."""
    db.execute("DELETE FROM forgotten")


def _keys(ids: list[str]) -> list[int]:
    return list(keys_of(ids).tolist())


def _remember(db: sqlite3.Connection, numbers: list[int]) -> dict[int, str]:
    """Keep posts as the detector read them, for a restart. Return their present texts."""
    these, given = f"FROM posts WHERE number {_AMONG}", [listed(numbers)]
    db.execute(f"INSERT OR IGNORE INTO forgotten SELECT number, id, author, text {these}", given)
    return dict(db.execute(f"SELECT number, text {these}", given))


def _edit(db: sqlite3.Connection, edits: list[Edit]) -> dict[int, str]:
    """Return the earlier text of each post that changed. An edit never brings back a deleted post."""
    before: dict[int, str] = {}
    for edit, key in zip(edits, _keys([edit.id for edit in edits]), strict=True):
        stored = db.execute(
            "SELECT number, text, links FROM posts WHERE key = ? AND NOT deleted AND coalesce(edited, 0) < ?",
            [key, edit.edited],
        ).fetchone()
        if stored is None:
            continue
        number, text, links = stored
        if number not in before and (text, json.loads(links or "[]")) != (edit.text, edit.links or []):
            before |= _remember(db, [number])
        db.execute(
            "UPDATE posts SET (edited, text, links, local_id) = (?, ?, ?, coalesce(?, local_id)) "
            "WHERE key = ?",
            [edit.edited, edit.text, None if edit.links is None else listed(edit.links), edit.local_id, key],
        )
    return before


def _find(db: sqlite3.Connection, deletions: Deletions) -> list[int]:
    """The posts that the notices name, and the reposts that hold their text."""
    ids, authors = deletions.ids, deletions.authors
    if not (ids or deletions.local_ids or authors):
        return []
    (last,) = db.execute("SELECT coalesce(max(number), 0) FROM posts").fetchone()
    blocks = list(range((last >> BLOCK_BITS) + 1))
    searches: list[tuple[str, list[object]]] = [
        (f"key {_AMONG}", [_keys(ids)]),
        (f"local_id {_AMONG}", [[*ids, *deletions.local_ids]]),
    ]
    searches += [
        (f"number >> {BLOCK_BITS} {_AMONG} AND {column} {_AMONG}", [blocks, values])
        for column, values in (("author", authors), ("author_id", authors), ("repost_of", ids))
        if values
    ]
    return [
        number
        for test, lists in searches
        for number, deleted in db.execute(
            f"SELECT number, deleted FROM posts WHERE {test}", [*map(listed, lists)]
        )
        if not deleted
    ]


def _await(db: sqlite3.Connection, ids: list[str]) -> None:
    """A notice can overtake its post, so the latest are kept."""
    if ids:
        db.execute("INSERT OR IGNORE INTO notices (id) SELECT value FROM json_each(?)", [listed(ids)])
        db.execute(f"DELETE FROM notices WHERE rowid <= (SELECT max(rowid) FROM notices) - {_EARLY_NOTICES}")


def has_notices(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM notices").fetchone() is not None


def _awaited(db: sqlite3.Connection, first_new: int) -> list[int]:
    if not has_notices(db):
        return []
    tests = " OR ".join(f"{name} IN (SELECT id FROM notices)" for name in ("+id", "+local_id", "+repost_of"))
    rows = db.execute(f"SELECT number FROM posts WHERE number >= ? AND ({tests})", [first_new])
    return [number for (number,) in rows]


def _requoted(db: sqlite3.Connection, event: Event, changes: dict[str, tuple[str, str]]) -> Event:
    """The event, quoting only what its posts still say. The detector may have let go of it long ago.

    `changes` has the earlier and the present text of some of its posts, by id.
    """
    remaining = "FROM event_posts JOIN posts USING (key) WHERE event_id = ? AND NOT deleted"
    unsaid = {_letters(quote) for quote in (*event.segments, *event.hashtags, *event.links)}
    for (text,) in db.execute(f"SELECT text || coalesce(links, '') {remaining}", [event.id]):
        said = _letters(text)
        if not (unsaid := {quote for quote in unsaid if quote not in said}):
            break

    def still_said(quotes: list[str]) -> list[str]:
        return [quote for quote in quotes if _letters(quote) not in unsaid]

    def retold(told: _Told, members: str, given: list[object]) -> _Told:
        if not _quotes(told, changes):
            return told
        query = f"SELECT id, time, author, text {members} ORDER BY time, id LIMIT {_CANDIDATES}"
        chosen = of_posts(pl.DataFrame(db.execute(query, given).fetchall(), _QUOTABLE, orient="row"))
        return replace(told, headline=chosen.text, headline_post_id=chosen.post_id)

    if any(claims_of(text) for versions in changes.values() for text in versions):
        rows = db.execute(f"SELECT id, time, author, text {remaining} ORDER BY time, id", [event.id])
        posts = pl.DataFrame(rows.fetchall(), _QUOTABLE, orient="row")
        [figures] = figures_of(posts, np.array([0, len(posts)]), event.start.tzinfo or UTC)
        event = replace(event, figures=figures)
    return replace(
        retold(event, remaining, [event.id]),
        developments=[
            retold(part, f"{developments.MEMBERS} AND NOT deleted", [event.id, number])
            for number, part in developments.numbered(event.developments).items()
        ],
        segments=still_said(event.segments),
        first_post=changes[event.first_post_id][1] if event.first_post_id in changes else event.first_post,
        links=still_said(event.links),
        hashtags=still_said(event.hashtags),
    )


def _quotes(told: Event | Development, changes: dict[str, tuple[str, str]]) -> bool:
    """Whether its headline is from one of these posts. One from 0.1.0 has no id, but is a whole post."""
    if told.headline_post_id is not None:
        return told.headline_post_id in changes
    return any(_letters(told.headline) in _letters(was) for was, _ in changes.values())


def _letters(text: str) -> str:
    """So that a phrase is found whatever its case, accents and spacing."""
    return "".join(filter(str.isalnum, folded(text)))
