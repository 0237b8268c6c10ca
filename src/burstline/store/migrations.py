"""Bringing an older store up to date. A kill at any moment leaves it whole, in one version or the other."""

import os
import sqlite3
from collections.abc import Callable
from pathlib import Path

import msgspec

from burstline.store.schema import DEVELOPMENT_POSTS, FOR_NOTICES, REPLAYED, VERSION
from burstline.system.atomic import explaining


def _to_2(db: sqlite3.Connection) -> None:
    for column in ("carried BLOB", "edited INTEGER", "author_id TEXT"):
        db.execute(f"ALTER TABLE posts ADD COLUMN {column}")
    for statement in (*FOR_NOTICES, REPLAYED, DEVELOPMENT_POSTS):
        db.execute(statement)
    db.execute("CREATE TABLE carried_columns (number INTEGER PRIMARY KEY, empty BLOB NOT NULL)")
    db.execute("INSERT INTO state VALUES ('may be stuck', CAST('true' AS BLOB))")  # its clock never went back
    # Each chain of `follows` becomes a storyline.
    lines: dict[str, str] = {}
    for name, body in db.execute("SELECT id, body FROM events ORDER BY detected_at, rowid").fetchall():
        event = msgspec.json.decode(body)
        event["storyline"] = lines[name] = lines.get(event["follows"], name)
        db.execute("UPDATE events SET body = ? WHERE id = ?", [msgspec.json.encode(event), name])


# By the version that each starts from. A step must not commit, as `executescript` would.
_STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {1: _to_2}


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def migrate(db: sqlite3.Connection, path: Path) -> None:
    """The caller is the store's only writer."""
    if (version := version_of(db)) == VERSION:
        return
    _back_up(db, _backup(path, version))
    db.execute("BEGIN IMMEDIATE")
    with db:
        for start in range(version, VERSION):
            _STEPS[start](db)
        db.execute(f"PRAGMA user_version = {VERSION}")


def backups(path: Path) -> list[Path]:
    """Those that migrations have left beside a store."""
    return [backup for version in _STEPS if (backup := _backup(path, version)).exists()]


def _backup(path: Path, version: int) -> Path:
    return Path(f"{path}-v{version}-backup")


def _back_up(db: sqlite3.Connection, backup: Path) -> None:
    """Made anew at each attempt, since the older Burstline may have added to the store in between."""
    partial = Path(f"{backup}.part")  # a fixed name, so that the next attempt clears what a kill has left
    with explaining(backup):
        for left in (partial, Path(f"{partial}-journal")):
            left.unlink(missing_ok=True)
        try:
            partial.touch(0o600, exist_ok=False)
            db.execute("VACUUM INTO ?", [str(partial)])
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(backup)
        finally:
            partial.unlink(missing_ok=True)
