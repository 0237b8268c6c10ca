"""CSV and its relatives. polars reads a well-formed file; any other is read row by row."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from burstline import progress
from burstline.sources.table import Table, Wanted, match_columns, require_columns

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # lines


@dataclass(frozen=True)
class _Header:
    line: int  # counted from 1
    end: int  # in bytes
    separator: str
    names: list[str]
    spaced: bool  # a space follows each separator


def read_delimited(name: str, data: bytes, wanted: Wanted) -> Table:
    header = _find_header(data, wanted)
    found = require_columns(name, header.names, wanted)
    columns = {ours: header.names.index(theirs) for ours, theirs in found.items()}
    body = data[header.end :]
    rows = _read_well_formed(body, header, columns)
    broken: list[int] = []
    if rows is None:
        rows, broken = _read_row_by_row(name, body, header, columns)
    # CSV cannot tell an empty text from a missing one, and a post may be only a picture.
    rows = rows.with_columns(pl.col("text").fill_null(""))
    return Table(name, rows, "line", {"broken quotes or the wrong number of fields": pl.Series(broken)})


def _find_header(data: bytes, wanted: Wanted) -> _Header:
    """The first line that names a time and a text, or failing that the one most like a header."""
    best, best_rank, end = _Header(1, 0, ",", [], False), (0, False), 0
    for number, raw in enumerate(islice(io.BytesIO(data), HEADER_WITHIN), 1):
        end += len(raw)
        line = raw[: csv.field_size_limit()].decode(errors="ignore").rstrip("\n")
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            found = match_columns(names, wanted)
            header = _Header(number, end, separator, names, f"{separator} " in line)
            if "time" in found and "text" in found:
                return header
            if (rank := (len(found), len(names) > 1)) > best_rank or not best.names:
                best, best_rank = header, rank
    return best


def _read_well_formed(body: bytes, header: _Header, columns: dict[str, int]) -> pl.DataFrame | None:
    """None unless every row has the header's width: polars would pad or cut the others without a word."""
    if header.spaced:
        return None
    body = body.rstrip(b"\n") + b"\n"
    characters = np.frombuffer(body, np.uint8)
    quotes = np.flatnonzero(characters == ord('"'))
    breaks = np.flatnonzero(characters == ord("\n"))
    separators = np.flatnonzero(characters == ord(header.separator))
    last_lines = np.flatnonzero(np.searchsorted(quotes, breaks) % 2 == 0)
    separators = separators[np.searchsorted(quotes, separators) % 2 == 0]
    widths = np.diff(np.searchsorted(separators, breaks[last_lines]), prepend=0) + 1
    if len(quotes) % 2 or (widths != len(header.names)).any():
        return None
    schema = {str(place): pl.String() for place in range(len(header.names))}
    scan = pl.scan_csv(body, has_header=False, separator=header.separator, schema=schema)
    try:
        rows = scan.select(**{ours: pl.nth(place) for ours, place in columns.items()})
        places = np.concatenate([[0], last_lines[:-1] + 1]) + header.line + 1
        return rows.collect().with_columns(place=pl.Series(places))
    except pl.exceptions.PolarsError:
        return None


def _read_row_by_row(
    name: str, body: bytes, header: _Header, columns: dict[str, int]
) -> tuple[pl.DataFrame, list[int]]:
    lines = [line.decode() for line in io.BytesIO(body)]
    rows: list[list[str | int]] = []
    broken = []
    for start, fields in _records(lines, header, max(columns["time"], columns["text"]) + 1):
        place = header.line + 1 + start
        if fields is None:
            broken.append(place)
        else:
            rows.append([place, *(fields[at] if at < len(fields) else "" for at in columns.values())])
        if (len(rows) + len(broken)) % 50_000 == 0:
            progress.report(f"Reading {name}", start / len(lines))
    schema = {"place": pl.Int64(), **dict.fromkeys(columns, pl.String())}
    return pl.DataFrame(rows, schema, orient="row"), broken


def _records(lines: list[str], header: _Header, least: int) -> Iterator[tuple[int, list[str] | None]]:
    """Each record's first line and its fields, or None for a broken one, which costs only that line."""
    width, start = len(header.names), 0
    while start < len(lines):
        rest = (lines[at] for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
        origin = start
        try:
            for fields in reader:
                if any(map(str.strip, fields)):
                    if len(fields) < least or any(map(str.strip, fields[width:])):
                        break
                    yield start, fields
                start = origin + reader.line_num
            else:
                return
        except csv.Error:
            # Some writers never quote, so a quotation mark may be part of the text.
            fields = lines[start].rstrip("\n").split(header.separator)
            cut_off = not lines[start].endswith("\n") and lines[start].count('"') % 2
            if len(fields) == width and not cut_off:
                yield start, fields
                start += 1
                continue
        yield start, None
        start += 1
