"""JSON files."""

import re
from collections.abc import Iterator

import polars as pl

from burstline.sources.json_lines import read_json_lines
from burstline.sources.table import Table, Wanted


def looks_like_json(start: bytes) -> bool:
    return bool(re.match(rb'\s*(\{\s*["}]|\[\s*[{\]]|window\.YTD\.)', start))


def read_json(name: str, blocks: Iterator[bytes], wanted: Wanted) -> Iterator[Table]:
    before = 0
    for block in blocks:
        table = read_json_lines(name, block, wanted)
        table.rows = table.rows.with_columns(pl.col("place") + before)
        table.skipped = {why: places.cast(pl.Int64) + before for why, places in table.skipped.items()}
        before += block.count(b"\n")
        yield table
