"""JSON files: JSON Lines a block at a time, and a single document whole."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
import polars as pl

from burstline.sources.formats.choice import SAMPLE
from burstline.sources.formats.json_records import Records
from burstline.sources.formats.json_values import decode_document
from burstline.sources.platforms.x_v1 import is_archived
from burstline.sources.table import Table, Wanted

_SCRIPT = re.compile(rb"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=")  # X's archives
_OBJECT_LINE = re.compile(rb"\{.*\},?\s*")


def looks_like_json(start: bytes) -> bool:
    return bool(
        re.match(rb'\s*(\{\s*["}]|\[\s*(\{|\]\s*$|\[\s*\{))', start) or _SCRIPT.match(start)
    ) or _is_lines(start)


def read_json(name: str, blocks: Iterator[bytes], wanted: Wanted) -> Iterator[Table]:
    """A table for each block of UTF-8, which must end where a line does."""
    first = next(blocks, b"")
    records = Records(name, wanted)
    if _is_lines(first):
        yield from _read_lines(chain([first], blocks), records)
        return
    script = _SCRIPT.match(first)
    values = decode_document(b"".join([first[script.end() if script else 0 :], *blocks]))
    for place, value in enumerate(values, 1):
        records.add(value, place)
    table = records.take("item")[0]
    yield _by_one_account(table) if script or any(map(is_archived, values[:SAMPLE])) else table


def _by_one_account(archive: Table) -> Table:
    """X's archive does not name its owner. Its first id does, alike in every copy wherever that is kept."""
    rows = archive.rows
    if "author" in rows and "id" in rows and rows["author"].has_nulls():
        owner = f"archive-{rows.select(pl.col('id').cast(pl.Int64, strict=False).min()).item() or 0}"
        archive.rows = rows.with_columns(pl.col("author").fill_null(owner))
        archive.notes.append(f"{archive.name} is one account's archive, so its posts have one author.")
    return archive


def _is_lines(start: bytes) -> bool:
    lines = list(islice((line for line in io.BytesIO(start) if line.strip()), 20))
    if not lines or lines[0].strip() == b"{" or lines[0].lstrip().startswith(b"[") or _SCRIPT.match(start):
        return False
    whole = [bool(_OBJECT_LINE.fullmatch(line.lstrip())) for line in lines]
    if len(lines) == 1:  # a page that was cut off may end in a brace too
        return whole[0] and lines[0].count(b"{") == lines[0].count(b"}")
    return whole[0] or (2 * sum(whole) >= len(lines) and not lines[0].rstrip().endswith(b"["))


def _read_lines(blocks: Iterator[bytes], records: Records) -> Iterator[Table]:
    before, layout = 0, None
    for block in blocks:
        if not before:
            layout = records.find_layout(islice(io.BytesIO(block), SAMPLE))
        count = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
        if not (layout and (table := layout.read_lines(block, before + 1, count))):
            records.add_lines(io.BytesIO(block), before + 1)
            table = records.take("line")[0]
        yield table
        before += count
