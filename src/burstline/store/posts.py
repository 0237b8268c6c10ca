"""The stored posts: adding them, reading them back, and letting them go."""

import sqlite3
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import polars as pl

from burstline.posts import DAY, SCHEMA, TIME
from burstline.sources.carried.kinds import as_json
from burstline.sources.carried.names import CARRIED
from burstline.store import carried
from burstline.store.database import keys_of, listed
from burstline.store.schema import VOLUME_STEPS

_BATCH = 50_000
_ROWS_AT_ONCE = 100  # in one INSERT, which is nearly twice as fast as one for each
_STORED = pl.Schema({**SCHEMA, "time": pl.Int64(), "links": pl.String()})
_LINKS = pl.Struct({"links": SCHEMA["links"]})


def unseen(db: sqlite3.Connection, posts: pl.DataFrame) -> pl.DataFrame:
    """The posts that repeat no earlier id, in the same order."""
    if not len(posts):
        return posts
    keys = pl.Series(keys_of(posts["id"]))
    known = db.execute(
        "SELECT value FROM json_each(?) CROSS JOIN posts ON posts.key = value",
        [listed(keys.sort().to_list())],
    )
    repeats = pl.Series([key for (key,) in known], dtype=pl.Int64)
    return posts.filter(keys.is_first_distinct() & ~keys.is_in(repeats.implode()))


def add(
    db: sqlite3.Connection, posts: pl.DataFrame, first_number: int, clocks: tuple[int | None, int | None]
) -> None:
    """`clocks` are the stream's before and after these posts. A post dated far outside ages from now."""
    time, (before, after) = pl.col("time").to_physical(), clocks
    believed = time
    if after is not None:
        earliest = time if before is None else before - DAY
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
    for step in VOLUME_STEPS:
        db.executemany(
            f"INSERT INTO volume VALUES ({step}, ?, ?) "
            "ON CONFLICT DO UPDATE SET posts = posts + excluded.posts",
            (rows["loose_since"].cast(pl.Int64) // step * step).value_counts().iter_rows(),
        )


def _insert(db: sqlite3.Connection, rows: pl.DataFrame) -> None:
    filled = {column.name: column.to_list() for column in rows if column.count()}  # a None is slow to bind
    # OR FAIL spares SQLite a journal for each statement. The caller's transaction undoes a failure.
    start = f"INSERT OR FAIL INTO posts ({', '.join(filled)}) VALUES "
    row, size = f"({', '.join('?' * len(filled))})", _ROWS_AT_ONCE * len(filled)
    values = chain.from_iterable(zip(*filled.values(), strict=True))
    while some := list(islice(values, size)):
        db.execute(start + ", ".join([row] * (len(some) // len(filled))), some)


def since(db: sqlite3.Connection, number: int) -> Iterator[pl.DataFrame]:
    """The posts from this number on, in order of arrival and as the detector first read them."""
    rows = db.execute(
        """SELECT p.id, time, coalesce(f.author, p.author), coalesce(f.text, p.text), lang, url, repost_of,
            reply_to, links, local_id
        FROM posts p LEFT JOIN forgotten f USING (number) WHERE number >= ? ORDER BY number""",
        [number],
    )
    links = pl.format('{{"links":{}}}', "links").str.json_decode(_LINKS).struct["links"]
    while batch := rows.fetchmany(_BATCH):
        yield pl.DataFrame(batch, _STORED, orient="row").with_columns(pl.col("time").cast(TIME), links)


def expire(db: sqlite3.Connection, before: int, held: pl.Series) -> None:
    """Delete the posts from before a time that are in no event, except those whose ids are held."""
    rows = db.execute("SELECT number, key FROM posts WHERE loose_since < ?", [before])
    old = np.fromiter(rows, np.dtype((np.int64, 2)))
    if len(old):
        gone = old[~pl.Series(old[:, 1]).is_in(pl.Series(keys_of(held)).implode()).to_numpy(), 0]
        db.execute(
            "DELETE FROM posts WHERE number IN (SELECT value FROM json_each(?))", [listed(gone.tolist())]
        )
