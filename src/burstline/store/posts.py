"""The stored posts: adding them, reading them back, and letting them go."""

import sqlite3
from collections.abc import Iterator
from itertools import chain, islice

import msgspec
import numpy as np
import polars as pl

from burstline.posts import DAY, SCHEMA, TIME
from burstline.sources.carried.kinds import as_json
from burstline.sources.carried.names import CARRIED
from burstline.sources.cleaning.identity import post_keys, with_suffix
from burstline.store import carried
from burstline.store.database import keys_of, listed
from burstline.store.schema import VOLUME_STEPS

_BATCH = 50_000
# Rows in one INSERT. SQLite works without the interpreter's lock, but must wait for it after each statement.
_ROWS_AT_ONCE = 1000, 100
_STORED = pl.Schema({**SCHEMA, "time": pl.Int64(), "links": pl.String()})
_COMPARED = pl.Schema(
    {name: _STORED[name] for name in ("id", "time", "author", "text")}
    | dict.fromkeys(("deleted", "edited"), pl.Int64())
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_LINKS = pl.Struct({"links": SCHEMA["links"]})


def unseen(db: sqlite3.Connection, posts: pl.DataFrame, *, ids_are_unique: bool) -> pl.DataFrame:
    """The posts that repeat no earlier one, in the same order. One that only shares an id gets a suffix."""
    if not len(posts):
        return posts
    keys = pl.Series(keys_of(posts["id"]))
    known = db.execute(
        "SELECT value FROM json_each(?) CROSS JOIN posts ON posts.key = value",
        [listed(keys.sort().to_list())],
    )
    taken = pl.Series([key for (key,) in known], dtype=pl.Int64)
    free = keys.is_first_distinct() & ~keys.is_in(taken.implode())
    if ids_are_unique or free.all():
        return posts.filter(free)
    others = ~free & ~_repeating(db, posts, taken)
    # A notice that names the shared id may mean either post.
    renamed = with_suffix(posts.filter(others).with_columns(local_id=pl.coalesce("local_id", "id")))
    for name in ("id", "local_id"):
        posts = posts.with_columns(posts[name].scatter(others.arg_true(), renamed[name]))
    return unseen(db, posts.filter(free | others), ids_are_unique=True)


def _repeating(db: sqlite3.Connection, posts: pl.DataFrame, taken: pl.Series) -> pl.Series:
    """Which posts are the same as an earlier one among them, or as a stored one with these keys."""
    rows = db.execute(
        f"SELECT id, time, author, text, deleted, coalesce(edited, 0) > 0 FROM posts WHERE key {_AMONG}",
        [listed(taken.to_list())],
    )
    stored = pl.DataFrame(rows.fetchall(), _COMPARED, orient="row").with_columns(pl.col("time").cast(TIME))
    edited, erased = stored.filter(pl.col("edited") > 0)["id"], stored.filter(pl.col("deleted") > 0)
    same = pl.Series(post_keys(posts))
    repeating = ~same.is_first_distinct() | same.is_in(pl.Series(post_keys(stored)).implode())
    if len(erased):  # only their ids and times are left to compare
        blank = {"author": pl.lit(None, pl.String), "text": pl.lit("")}
        ours, theirs = (pl.Series(post_keys(some.with_columns(**blank))) for some in (posts, erased))
        repeating |= ours.is_in(theirs.implode())
    return repeating | posts["id"].is_in(edited.implode())


def add(
    db: sqlite3.Connection, posts: pl.DataFrame, first_number: int, clocks: tuple[int | None, int | None]
) -> None:
    """`clocks` are the stream's before and after these posts. A post dated far outside ages from now."""
    time, (before, after) = pl.col("time").to_physical(), clocks
    believed = time
    if after is not None:
        earliest = time if before is None else min(before, after) - DAY
        believed = pl.when(time.is_between(earliest, after + DAY)).then(time).otherwise(after)
    rows = posts.drop(CARRIED).with_columns(
        time,
        links=as_json(pl.col("links")),
        carried=carried.packed(db, posts.select(CARRIED)),
        number=pl.int_range(first_number, first_number + len(posts)),
        key=keys_of(posts["id"]),
        loose_since=believed,
    )
    _insert(db, rows)
    _count(db, rows["loose_since"].cast(pl.Int64), 1)


def follow_back(db: sqlite3.Connection, clock: int) -> None:
    """Posts that came while the clock was far ahead would never expire, and are counted at its time."""
    rows = db.execute("SELECT loose_since, time FROM posts WHERE loose_since > ?", [clock + DAY]).fetchall()
    if rows:
        believed, times = np.array(rows).T
        _count(db, pl.Series(believed), -1)
        _count(db, pl.Series(np.minimum(times, clock)), 1)
        db.execute("DELETE FROM volume WHERE posts <= 0")
        db.execute("UPDATE posts SET loose_since = min(time, ?) WHERE loose_since > ?", [clock, clock + DAY])


def _count(db: sqlite3.Connection, times: pl.Series, sign: int) -> None:
    for step in VOLUME_STEPS:
        db.executemany(
            f"INSERT INTO volume VALUES ({step}, ?, {sign} * ?) "
            "ON CONFLICT DO UPDATE SET posts = posts + excluded.posts",
            (times // step * step).value_counts().iter_rows(),
        )


def _insert(db: sqlite3.Connection, rows: pl.DataFrame) -> None:
    filled = {column.name: column.to_list() for column in rows if column.count()}  # a None is slow to bind
    # OR FAIL spares SQLite a journal for each statement. The caller's transaction undoes a failure.
    start = f"INSERT OR FAIL INTO posts ({', '.join(filled)}) VALUES "
    row = f"({', '.join('?' * len(filled))})"
    size = _ROWS_AT_ONCE[len(rows) < _BATCH // 10] * len(filled)  # a long statement is slow to prepare
    values = chain.from_iterable(zip(*filled.values(), strict=True))
    while some := list(islice(values, size)):
        db.execute(start + ", ".join([row] * (len(some) // len(filled))), some)


def since(db: sqlite3.Connection, number: int) -> Iterator[pl.DataFrame]:
    """The posts from this number on, in order of arrival and as the detector first read them."""
    return _read(db, "number >= ?", [number])


def stranded(db: sqlite3.Connection, stop: int, clock: int) -> Iterator[pl.DataFrame]:
    """The posts before this number that came, over a day late, while the clock stood about here."""
    return _read(db, f"number < ? AND loose_since >= ? AND time < loose_since - {DAY}", [stop, clock - DAY])


def _read(db: sqlite3.Connection, test: str, given: list[int]) -> Iterator[pl.DataFrame]:
    rows = db.execute(
        f"""SELECT p.id, time, coalesce(f.author, p.author), coalesce(f.text, p.text), lang, url, repost_of,
            reply_to, links, local_id
        FROM posts p LEFT JOIN forgotten f USING (number) WHERE {test} ORDER BY number""",
        given,
    )
    links = pl.format('{{"links":{}}}', "links").str.json_decode(_LINKS).struct["links"]
    while batch := rows.fetchmany(_BATCH):
        yield pl.DataFrame(batch, _STORED, orient="row").with_columns(pl.col("time").cast(TIME), links)


def expire(db: sqlite3.Connection, before: int, held: pl.Series) -> None:
    """Delete the posts from before a time that are in no event, except those whose ids are held."""
    query = "SELECT json_group_array(number), json_group_array(key) FROM posts WHERE loose_since < ?"
    lists = db.execute(query, [before]).fetchone()
    numbers, keys = (pl.Series(msgspec.json.decode(values), dtype=pl.Int64) for values in lists)
    if len(keys):
        gone = numbers.filter(~keys.is_in(pl.Series(keys_of(held)).implode())).to_numpy()
        db.execute(f"DELETE FROM posts WHERE number {_AMONG}", [listed(gone.tolist())])
