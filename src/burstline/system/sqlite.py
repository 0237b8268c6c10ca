"""Opening SQLite files by any path, on any system."""

import sqlite3
from pathlib import Path


def connect(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """`path` is absolute, and `mode` is ro, rw or rwc. Transactions are up to the caller."""
    return sqlite3.connect(
        f"{sqlite_uri(path.as_uri())}?mode={mode}", timeout=timeout, isolation_level=None, uri=True
    )


def sqlite_uri(uri: str) -> str:
    """SQLite refuses a host, so the server of a Windows UNC path has to be part of the path."""
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
