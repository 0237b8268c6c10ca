"""The table of Q(s): how often Wikipedia makes a link of a phrase where it appears."""

from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.kernels.cache import cached_arrays
from burstline.kernels.hashing import index_of, number
from burstline.text.languages import language_number
from burstline.text.ngrams import LONGEST, ngrams
from burstline.text.phrase_model import Phrases
from burstline.text.tokens import STARTS
from burstline.text.words import WordReader

SHIPPED = Path(__file__).with_name("data") / "phrases.parquet"
FORMAT = "1"

_NAMES_A_PAGE = 0.05  # a phrase that is linked less often than this says little about a page

Wiki: TypeAlias = str | PathLike[str] | None
"""A folder made by `wiki build`, or None for the shipped table."""


def write_phrases(table: pl.DataFrame, language: str, path: Path) -> None:
    metadata = {"burstline_format": FORMAT, "language": language}
    table.write_parquet(path, compression_level=19, row_group_size=1 << 20, metadata=metadata)


def table_path(wiki: Wiki) -> Path:
    """The table in a folder made by `wiki build`, once checked, or else the shipped one."""
    if wiki is None:
        return SHIPPED
    path = Path(wiki) / SHIPPED.name
    try:
        version = pl.read_parquet_metadata(path).get("burstline_format")
    except (OSError, pl.exceptions.PolarsError):
        version = None
    if version is None:
        raise BurstlineError(f"{wiki} holds no readable phrase table. Make one with `burstline wiki build`.")
    if version != FORMAT:
        raise BurstlineError(f"{path} was made by a newer Burstline. Upgrade, or build it again.")
    return path


def load_phrases(wiki: Wiki = None) -> Phrases:
    return _load(*_version(wiki))


def _version(wiki: Wiki) -> tuple[Path, str]:
    """The table, and a name that changes when it is built again."""
    status = (path := table_path(wiki)).stat()
    return path, f"phrases-{status.st_size}-{status.st_mtime_ns}"


@lru_cache(2)
def _load(path: Path, name: str) -> Phrases:
    return Phrases(*cached_arrays(name, lambda: _keyed(path)))


def phrase_index(wiki: Wiki) -> tuple[Array, Phrases]:
    return _indexed(*_version(wiki))


@lru_cache(2)
def _indexed(path: Path, name: str) -> tuple[Array, Phrases]:
    phrases = _load(path, name)
    return index_of(phrases.keys), phrases


def other_names(wiki: Wiki, titles: pl.Series) -> pl.DataFrame:
    """The phrases that Wikipedia often links to these pages, as columns title and name."""
    if wiki is None:  # the shipped table names no pages
        return pl.DataFrame(schema={"title": pl.String, "name": pl.String})
    linked = pl.col("title").is_in(titles.implode()) & (pl.col("link_probability") >= _NAMES_A_PAGE)
    return (
        pl.scan_parquet(table_path(wiki), glob=False).filter(linked).select("title", name="phrase").collect()
    )


def _keyed(path: Path) -> list[Array]:
    table, facts = pl.read_parquet(path, glob=False), pl.read_parquet_metadata(path)
    counts = table["count"].to_numpy() if "count" in table else np.zeros(len(table))
    values = np.column_stack([table["link_probability"], counts / max(float(facts.get("words", 1)), 1)])
    words = WordReader(
        facts["language"] if language_number(facts["language"]) >= 0 else None, stems=False
    ).read(table["phrase"])
    lengths, firsts = np.diff(words.offsets), words.offsets[:-1]
    words.flags[:] &= ~np.uint8(STARTS)  # punctuation inside a name, as in "St. Louis", does not end it
    words.flags[firsts[lengths > 0]] |= STARTS
    # "Will Smith" without its glue is not evidence about "smith".
    single = ~table["phrase"].str.contains(r"[\s-]").to_numpy()
    usable = np.flatnonzero((lengths <= LONGEST) & (lengths >= np.where(single, 1, 2)))
    length_at, row_at = np.zeros(len(words.keys), np.int8), np.zeros(len(words.keys), np.int32)
    length_at[firsts[usable]], row_at[firsts[usable]] = lengths[usable], usable
    keys, found = [], []
    for size, (positions, grams) in enumerate(ngrams(words, LONGEST), 1):
        opening = length_at[positions] >= size
        starts = positions[opening]
        keys.append(grams[opening])
        found.append(values[row_at[starts]].astype(np.float32) * (length_at[starts] == size)[:, None])
    rows, first = number(np.concatenate(keys))
    best = np.zeros((2, len(first)), np.float32)
    for column, given in zip(best, np.concatenate(found).T, strict=True):
        np.maximum.at(column, rows, given)
    return [np.concatenate(keys)[first], *best]
