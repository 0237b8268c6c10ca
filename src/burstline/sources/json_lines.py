"""JSON Lines. polars reads a well-formed file; any other is read line by line."""

import io
import json
import re
from itertools import islice

import polars as pl

from burstline import progress
from burstline.errors import BurstlineError
from burstline.sources.table import Table, Wanted, require_columns, whole_characters

SAMPLE = 1000  # lines in which to look for the keys

# polars does not keep the text round half an emoji intact.
_HALF_EMOJI = re.compile(rb"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<!\\u[dD][89abAB]..\\u..))")
# Numbers stay as they were written, so that long ids keep every digit.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_lines(name: str, data: bytes, wanted: Wanted) -> Table:
    sample = [record for record in map(_record, islice(io.BytesIO(data), SAMPLE)) if record]
    if not sample:
        raise BurstlineError(f"{name} holds no JSON objects. Save it as JSON Lines, with one post a line.")
    keys = {key: None for row in sample for key, value in row.items() if not isinstance(value, dict | list)}
    # A key that the sample lacks may still turn up later.
    found = {ours: ours for ours in wanted if not any(ours in row for row in sample)}
    found |= require_columns(name, list(keys), wanted)

    rows = _read_well_formed(data, found)
    broken: list[int] = []
    if rows is None:
        rows, broken = _read_line_by_line(name, data, found)
    return Table(name, rows, "line", {"broken JSON": pl.Series(broken)})


def _read_well_formed(data: bytes, found: dict[str, str]) -> pl.DataFrame | None:
    if _HALF_EMOJI.search(data):
        return None
    try:
        rows = pl.read_ndjson(data, schema=dict.fromkeys(found.values(), pl.String()))
    except pl.exceptions.PolarsError:
        return None
    if len(rows) != data.rstrip().count(b"\n") + 1:  # empty lines would shift the line numbers
        return None
    return pl.DataFrame({ours: rows[theirs] for ours, theirs in found.items()}).with_row_index("place", 1)


def _read_line_by_line(name: str, data: bytes, found: dict[str, str]) -> tuple[pl.DataFrame, list[int]]:
    rows: list[list[str | int | None]] = []
    broken = []
    lines = io.BytesIO(data)
    for place, line in enumerate(lines, 1):
        if (record := _record(line)) is not None:
            rows.append([place, *(_text(record.get(key)) for key in found.values())])
        elif line.strip():
            broken.append(place)
        if place % 50_000 == 0:
            progress.report(f"Reading {name}", lines.tell() / len(data))
    schema = {"place": pl.Int64(), **dict.fromkeys(found, pl.String())}
    return pl.DataFrame(rows, schema, orient="row"), broken


def _record(line: bytes) -> dict[str, object] | None:
    try:
        record = _DECODER.decode(line.decode().rstrip().removesuffix(","))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _text(value: object) -> str | None:
    return whole_characters(value) if isinstance(value, str) else None
