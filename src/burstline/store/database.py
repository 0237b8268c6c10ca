"""Opening a store, its transactions, and the small things that it remembers."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from burstline import alerts
from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import hash_texts
from burstline.store.migrations import migrate
from burstline.store.schema import APPLICATION_ID, SCHEMA, VERSION
from burstline.system.paths import expanded
from burstline.system.sqlite import connect

_PATIENCE = 30  # seconds to wait for another connection's transaction
_PART = 1 << 24  # bytes of a snapshot in one row
_WRITING = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -131072;
PRAGMA wal_autocheckpoint = 20000;
"""


class Store:
    """Use it in a `with` block, which closes it and words SQLite's errors for the user."""

    def __init__(self, path: Path, db: sqlite3.Connection, cleanup: ExitStack) -> None:
        self.path, self.db, self._cleanup = path, db, cleanup

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Store":
        """Open a store as its only writer, creating or migrating it. An early error leaves no new one."""
        path = expanded(path).resolve()
        with ExitStack() as stack:
            stack.enter_context(_explaining(path))
            is_new = not os.path.lexists(path)
            _create_private(path)
            discard = stack.enter_context(ExitStack())  # runs once the files are closed
            db = stack.enter_context(closing(connect(path, "rwc", _PATIENCE)))
            _is_store(db, path)  # before anything is written to or beside someone else's file
            stack.enter_context(_locked(path))
            db.executescript(_WRITING)
            if _is_store(db, path):
                migrate(db, path)
            else:
                marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};"
                db.executescript(f"BEGIN; {SCHEMA}; {alerts.SCHEMA}; {marks} COMMIT;")
                if is_new:
                    stack.enter_context(_discarded_if_unused(db, path, discard))
            return cls(path, db, stack.pop_all())

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Store":
        """Open a store as it is at this moment, whether or not a writer has it, and of whatever version."""
        path = expanded(path).resolve()
        if not path.is_file():
            raise BurstlineError(f"There is no store {path}. Give the --db that `burstline watch` named.")
        with ExitStack() as stack:
            stack.enter_context(_explaining(path))
            db = stack.enter_context(closing(connect(path, "ro", _PATIENCE)))
            db.execute("BEGIN")
            if not _is_store(db, path):
                raise _foreign(path)
            return cls(path, db, stack.pop_all())

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *error: Any) -> None:
        self._cleanup.__exit__(*error)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM state WHERE name = ?", [name]).fetchone()
        return msgspec.json.decode(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO state VALUES (?, ?)", [name, msgspec.json.encode(value)])

    @property
    def timezone(self) -> str:
        return str(self.get("settings", {}).get("timezone", "UTC"))

    def snapshot(self) -> bytes:
        """The saved detector, or nothing."""
        return b"".join(part for (part,) in self.db.execute("SELECT bytes FROM snapshot ORDER BY part"))

    def set_snapshot(self, saved: memoryview) -> None:
        self.db.execute("DELETE FROM snapshot")
        parts = ((at, saved[at : at + _PART]) for at in range(0, len(saved), _PART))
        self.db.executemany("INSERT INTO snapshot VALUES (?, ?)", parts)

    def empty_log(self) -> bool:
        """Empty the write-ahead log, where deleted text lingers. A reader can prevent it for now."""
        self.db.execute("PRAGMA busy_timeout = 200")
        (busy, _, _) = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        self.db.execute(f"PRAGMA busy_timeout = {_PATIENCE * 1000}")
        return not busy


def keys_of(ids: pl.Series | list[str]) -> Array:
    """The `key` of each post."""
    return hash_texts(ids).view(np.int64) if len(ids) else np.empty(0, np.int64)


def listed(values: object) -> str:
    """A list as one SQL parameter, for `IN (SELECT value FROM json_each(?))`."""
    return msgspec.json.encode(values).decode()


def differences(stored: str, ids: list[str]) -> tuple[str, str]:
    """The keys to add to a stored list, and to take from it, so that it has these posts.

    All are `listed`, except that no keys are an empty string.
    """
    before, keys = set(msgspec.json.decode(stored)), set(keys_of(ids).tolist())
    joined, left = (listed(sorted(some)) if some else "" for some in (keys - before, before - keys))
    return joined, left


def _create_private(path: Path) -> None:
    """SQLite would let every account read a new file. Its logs take the permissions that the file has."""
    with suppress(OSError):  # it exists, or opening it will fail and say why
        path.touch(0o600, exist_ok=False)


def _is_store(db: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Anything else is an error."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return False
    if application != APPLICATION_ID:
        raise _foreign(path)
    if version > VERSION:
        raise BurstlineError(f"{path} was written by a newer Burstline. Upgrade to use it.")
    return True


def _foreign(path: Path) -> BurstlineError:
    return BurstlineError(f"{path} is not a Burstline store. Give another --db.")


@contextmanager
def _discarded_if_unused(db: sqlite3.Connection, path: Path, later: ExitStack) -> Iterator[None]:
    """A start that is refused before its first post, as for a mistyped input, leaves nothing behind."""
    try:
        yield
    except BurstlineError:
        if not db.execute("SELECT 1 FROM volume").fetchone():
            for ending in ("", "-wal", "-shm", "-lock"):
                later.callback(Path(f"{path}{ending}").unlink, missing_ok=True)
        raise


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """SQLite's own lock on an empty file works on every system, and ends with the process."""
    _create_private(lock_path := Path(f"{path}-lock"))
    with closing(connect(lock_path, "rwc", 0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise BurstlineError(
                f"Another `burstline watch` is writing to {path}. Stop it, or give another --db."
            ) from None
        yield


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                raise _foreign(path) from None
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                message = (
                    f"Cannot write {path}: the disk is full or failing. What was stored is intact. "
                    "Free some space, and run the same command again."
                )
            case sqlite3.SQLITE_CORRUPT:
                message = f"{path} is damaged. Restore a copy, or give another --db."
            case sqlite3.SQLITE_BUSY:
                message = f"Another program has locked {path}. Close it, and run the same command again."
            case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
                message = f"Cannot open {path}. Give --db a file in a folder that exists and is writable."
            case _:
                raise
        raise BurstlineError(message) from None
