"""The table of Q(s): how often Wikipedia makes a link of a phrase where it appears."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from burstline.arrays import Array
from burstline.cache import cached_arrays
from burstline.hashing import number
from burstline.text.ngrams import LONGEST, ngrams
from burstline.text.segments import Phrases
from burstline.text.tokens import STARTS
from burstline.text.words import WordReader

SHIPPED = Path(__file__).with_name("data") / "phrases.parquet"
FORMAT = "1"


def write_phrases(table: pl.DataFrame, language: str, path: Path) -> None:
    metadata = {"burstline_format": FORMAT, "language": language}
    table.write_parquet(path, compression_level=19, row_group_size=1 << 20, metadata=metadata)


@cache
def load_phrases(path: Path = SHIPPED) -> Phrases:
    status = path.stat()
    return Phrases(*cached_arrays(f"phrases-{status.st_size}-{status.st_mtime_ns}", lambda: _keyed(path)))


def _keyed(path: Path) -> list[Array]:
    table = pl.read_parquet(path, columns=["phrase", "link_probability"])
    words = WordReader(pl.read_parquet_metadata(path)["language"]).read(table["phrase"])
    lengths, firsts = np.diff(words.offsets), words.offsets[:-1]
    words.flags[:] &= ~np.uint8(STARTS)  # punctuation inside a name, as in "St. Louis", does not end it
    words.flags[firsts[lengths > 0]] |= STARTS
    # "Will Smith" without its glue is not evidence about "smith".
    single = ~table["phrase"].str.contains(r"[\s-]").to_numpy()
    usable = np.flatnonzero((lengths <= LONGEST) & (lengths >= np.where(single, 1, 2)))
    length_at, link_at = np.zeros(len(words.keys), np.int64), np.zeros(len(words.keys), np.float32)
    length_at[firsts[usable]] = lengths[usable]
    link_at[firsts[usable]] = table["link_probability"].to_numpy()[usable]
    keys, links = [], []
    for size, (positions, grams) in enumerate(ngrams(words, LONGEST), 1):
        opening = length_at[positions] >= size
        keys.append(grams[opening])
        links.append((link_at[positions] * (length_at[positions] == size))[opening])
    rows, first = number(np.concatenate(keys))
    best = np.zeros(len(first), np.float32)
    np.maximum.at(best, rows, np.concatenate(links))
    return [np.concatenate(keys)[first], best]
