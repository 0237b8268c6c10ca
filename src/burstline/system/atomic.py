"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import polars as pl

from burstline.errors import BurstlineError
from burstline.system.paths import expanded


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete.

    It gets the permissions of the file that it replaces. A new one that is `private` is its owner's alone.
    """
    with explaining(path):
        target = destination(path)
        # Not tempfile: its files are private to their owner, whatever the umask says.
        partial = target.with_name(f".burstline-{secrets.token_hex(8)}.part")
        try:
            mode = 0o600 if private or target.exists() else 0o666
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def destination(path: Path) -> Path:
    return expanded(path).resolve()


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.ComputeError) as error:  # polars wraps a failed Parquet write
        cause = getattr(error, "strerror", None) or error
        # Windows refuses to replace a file that another program has open.
        cure = "Close it in other programs" if isinstance(error, PermissionError) else "Free some space"
        raise BurstlineError(f"Cannot write {path}: {cause}. {cure}, or write elsewhere.") from None
