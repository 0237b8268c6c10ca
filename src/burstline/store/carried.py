"""Each post's carried columns, as one value that a deletion erases. Only `export` reads them."""

import io
import sqlite3
from functools import lru_cache
from typing import Any

import msgspec
import polars as pl

from burstline.sources.carried.kinds import Kinds
from burstline.sources.carried.names import unmarked
from burstline.store.database import keys_of, listed
from burstline.store.migrations import version_of


def packed(db: sqlite3.Connection, columns: pl.DataFrame) -> pl.Series | None:
    """What `posts.carried` holds for each row. A name and type that are new get a number."""
    if not columns.width:
        return None
    known, numbers = {column: number for number, column in _known(db).items()}, []
    for values in columns:
        if (number := known.get((values.name, values.dtype))) is None:
            values.clear().to_frame().write_ipc(empty := io.BytesIO())
            added = db.execute("INSERT INTO carried_columns (empty) VALUES (?)", [empty.getvalue()])
            number = added.lastrowid
        numbers.append(number)
    encode = msgspec.msgpack.Encoder().encode
    rows = zip(*(values.cast(_packable(values.dtype)).to_list() for values in columns), strict=True)
    filled = ({n: value for n, value in zip(numbers, row, strict=True) if value is not None} for row in rows)
    return pl.Series([encode(values) if values else None for values in filled], dtype=pl.Binary)


def of_posts(db: sqlite3.Connection, ids: pl.Series) -> pl.DataFrame:
    """The `id` and carried columns of those among these posts that have any."""
    if version_of(db) < 2:
        return pl.DataFrame(schema={"id": pl.String})
    rows = db.execute(
        "SELECT id, carried FROM posts WHERE key IN (SELECT value FROM json_each(?)) AND carried IS NOT NULL",
        [listed(keys_of(ids).tolist())],
    ).fetchall()
    posts = [msgspec.msgpack.decode(values) for _, values in rows]
    kinds, columns = Kinds(), [pl.Series("id", [post_id for post_id, _ in rows], pl.String)]
    for number, (name, kind) in _known(db).items():
        values = pl.Series(name, [post.get(number) for post in posts], _packable(kind)).cast(kind)
        columns += kinds.add(values.to_frame()).get_columns()
    return unmarked(kinds.settle(pl.DataFrame(columns)))


def _known(db: sqlite3.Connection) -> dict[int, tuple[str, pl.DataType]]:
    rows = db.execute("SELECT number, empty FROM carried_columns ORDER BY number")
    return {number: _name_and_type(empty) for number, empty in rows}


@lru_cache(4096)
def _name_and_type(empty: bytes) -> tuple[str, pl.DataType]:
    (column,) = pl.read_ipc(empty).schema.items()
    return column


def _packable(kind: Any) -> Any:
    """A type that MessagePack holds, and from which a cast brings this one back."""
    if isinstance(kind, pl.List | pl.Array):
        return pl.List(_packable(kind.inner))
    if isinstance(kind, pl.Struct):
        return pl.Struct({field.name: _packable(field.dtype) for field in kind.fields})
    if kind.is_temporal():
        return pl.Int64
    return pl.String if kind in (pl.Decimal, pl.Categorical, pl.Enum, pl.Int128, pl.UInt128) else kind
