"""Which rows of files a store has taken. Most posts expire, so each row leaves eight bytes here."""

import sqlite3
from collections.abc import Callable

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.kernels.hashing import spread
from burstline.posts import MINUTE, SECOND
from burstline.sources.cleaning.identity import given_ids
from burstline.store.database import keys_of


def add(db: sqlite3.Connection, rows: pl.DataFrame) -> None:
    db.execute("INSERT INTO replayed VALUES (?)", [_keys(rows, rows["id"]).astype("<i8").tobytes()])


def unread(db: sqlite3.Connection, cursor: str | None) -> Callable[[pl.DataFrame], pl.DataFrame]:
    """A filter that keeps the rows that no earlier run took. `cursor` is where version 1 left these files."""
    taken = np.sort(np.frombuffer(b"".join(keys for (keys,) in db.execute("SELECT * FROM replayed")), "<i8"))

    def among(keys: Array) -> Array:
        return np.asarray(taken[np.searchsorted(taken, keys) % len(taken)] == keys)

    def keep(rows: pl.DataFrame) -> pl.DataFrame:
        read = _before(db, rows, cursor) if cursor else np.zeros(len(rows), bool)
        if len(taken):
            # An id gains a suffix when the file gains another post with it. One in the same second could be
            # either, which the stored post decides.
            plain = _keys(rows, given_ids(rows["id"]))
            read |= among(_keys(rows, rows["id"])) | (among(plain) & pl.Series(plain).is_unique().to_numpy())
        return rows.filter(~read) if read.any() else rows

    return keep


def _keys(rows: pl.DataFrame, ids: pl.Series) -> Array:
    return np.asarray(keys_of(ids) ^ spread(rows["time"].to_physical().to_numpy() // SECOND).view(np.int64))


def _before(db: sqlite3.Connection, rows: pl.DataFrame, cursor: str) -> Array:
    """The rows up to the last time and id that was read, but for minutes that have gained rows since."""
    last_time, _, last_id = cursor.partition(" ")
    times = rows["time"].to_physical().to_numpy()
    before = (times < int(last_time)) | ((times == int(last_time)) & (rows["id"] <= last_id).to_numpy())
    if before.any():
        minutes, sizes = np.unique(times[before] // MINUTE * MINUTE, return_counts=True)
        query = f"SELECT start, posts FROM volume WHERE step = {MINUTE} AND start BETWEEN ? AND ?"
        stored = dict(db.execute(query, minutes[[0, -1]].tolist()))
        before[before] = np.repeat(sizes <= [stored.get(minute, 0) for minute in minutes.tolist()], sizes)
    return np.asarray(before)
