"""Zip archives of JSON and Parquet, in which Burstline saves things. Their checksums show damage."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from burstline.errors import BurstlineError

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    pl.exceptions.PolarsError,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def packed(table: pl.DataFrame) -> memoryview:
    table.write_parquet(buffer := io.BytesIO(), compression_level=1, statistics=False)
    return buffer.getbuffer()


@contextmanager
def explaining_damage(path: object, noun: str, cure: str) -> Iterator[None]:
    """Whatever goes wrong with what was read is taken for damage."""
    try:
        yield
    except OSError as error:
        raise BurstlineError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None
    except _DAMAGE:
        raise BurstlineError(
            f"{path} is damaged, or is not a {noun}. Load another copy, or {cure}."
        ) from None
