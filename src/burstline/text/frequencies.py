"""How common each word is in a language at large, from the lists that wordfreq installs."""

import gzip
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from burstline.kernels.arrays import Array


@cache
def _folder() -> Path:
    # The lists are read directly: importing wordfreq itself would add a sixth of a second to every run.
    spec = find_spec("wordfreq")
    assert spec is not None
    assert spec.origin is not None
    return Path(spec.origin).with_name("data")


@cache
def known_languages() -> tuple[str, ...]:
    return tuple(sorted(path.name[6:].partition(".")[0] for path in _folder().glob("small_*.msgpack.gz")))


def listed_words(language: str, least: float) -> tuple[pl.Series, Array]:
    """A language's words down to this frequency, commonest first, and their frequencies."""
    path = _folder() / f"large_{language}.msgpack.gz"
    if least >= 1e-6 or not path.exists():
        path = _folder() / f"small_{language}.msgpack.gz"
    # After a header, list i holds the words of frequency 10 ** (-i / 100).
    lists = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()), type=list[msgspec.Raw])[1:]
    bands = [msgspec.msgpack.decode(band) for band in lists[: round(-100 * np.log10(least)) + 1]]
    frequencies = np.repeat(10 ** (-np.arange(len(bands)) / 100), [len(band) for band in bands])
    return pl.Series([word for band in bands for word in band], dtype=pl.String), frequencies


def simplified_characters() -> dict[int, str]:
    """The simplified form of each traditional Chinese character. The Chinese list is written in those."""
    packed = gzip.decompress((_folder() / "_chinese_mapping.msgpack.gz").read_bytes())
    return msgspec.msgpack.decode(packed, type=dict[int, str])
