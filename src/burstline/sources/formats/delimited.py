"""CSV and its relatives. polars reads the regular records, and the few others are read one by one."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.sources.carried.names import CARRIED, distinct
from burstline.sources.formats.columns import HEADER_WITHIN, Plan, is_header, plan_for
from burstline.sources.formats.records import BROKEN, IRREGULAR, REGULAR, find_records
from burstline.sources.table import Table, Wanted, match_columns

SEPARATORS = ",;\t|"
_UNREADABLE = "broken quotes or the wrong number of fields"


@dataclass(frozen=True)
class _Header:
    line: int  # counted from 1
    end: int  # in bytes
    separator: str
    names: list[str]
    spaced: bool  # a space follows each separator


def read_delimited(name: str, blocks: Iterator[bytes], wanted: Wanted) -> Iterator[Table]:
    first = next(blocks)
    header = _find_header(first, wanted)
    plan = plan_for(name, header.names, wanted)
    needed = [plan.found.get(ours) for ours in ("time", "text")]
    least = max(header.names.index(column) + 1 if column else len(header.names) for column in needed)
    line, rest = header.line + 1, b""
    for block in chain([first[header.end :]], blocks, [None]):
        if not (data := rest + (block or b"")):
            continue
        cut_off = not data.endswith(b"\n")  # only ever the last line
        data += b"\n" * cut_off
        layout = ord(header.separator), len(header.names), least, header.spaced
        records, count = find_records(np.frombuffer(data, np.uint8), *layout, cut_off or block is None)
        starts, lines, kinds = records[: count + 1].T
        yield _read_records(name, data, starts, lines[:-1] + line, kinds[:-1], header, plan, cut_off)
        line, rest = line + lines[-1], data[starts[-1] :]
    if line == header.line + 1:
        empty = pl.DataFrame(schema=dict.fromkeys(plan.columns, pl.String))
        yield Table(name, plan.apply(empty, pl.Series([])), "line")


def _find_header(data: bytes, wanted: Wanted) -> _Header:
    """The first line that names a time and a text, or failing that the one most like a header."""
    best, best_rank, end = _Header(1, 0, ",", [], False), (0, False), 0
    for number, raw in enumerate(islice(io.BytesIO(data), HEADER_WITHIN), 1):
        end += len(raw)
        line = raw[: csv.field_size_limit()].decode(errors="ignore").rstrip("\n")
        for separator in SEPARATORS:
            names = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = _Header(number, end, separator, distinct(names), f"{separator} " in line)
            if is_header(names, wanted):
                return header
            if (rank := (len(match_columns(names, wanted)), len(names) > 1)) > best_rank or not best.names:
                best, best_rank = header, rank
    return best


def _read_records(
    name: str, data: bytes, starts: Array, lines: Array, kinds: Array, header: _Header, plan: Plan, cut: bool
) -> Table:
    columns = {column: header.names.index(column) for column in plan.columns}
    regular = kinds == REGULAR
    edges = starts[np.flatnonzero(np.diff(regular, prepend=False, append=False))].reshape(-1, 2).tolist()
    body = data if edges == [[0, len(data)]] else b"".join(memoryview(data)[a:b] for a, b in edges)
    schema = {str(place): pl.String() for place in range(len(header.names))}
    scan = pl.LazyFrame(schema=schema)
    if body:
        scan = pl.scan_csv(body, has_header=False, separator=header.separator, schema=schema)
    frame = scan.select(pl.nth(place).alias(column) for column, place in columns.items()).collect()
    places = pl.Series(lines[regular])

    mended, mended_lines, broken = [], [], []
    for at in np.flatnonzero((kinds == IRREGULAR) | (kinds == BROKEN)):
        record = data[starts[at] : starts[at + 1] - 1].decode()
        if fields := _fields(record, header, kinds[at] == BROKEN, cut and at == len(kinds) - 1):
            mended.append(
                [fields[place] or None if place < len(fields) else None for place in columns.values()]
            )
            mended_lines.append(int(lines[at]))
        else:
            broken.append(int(lines[at]))
    if mended:
        places = pl.concat([places, pl.Series(mended_lines)])
        order = places.arg_sort()
        frame, places = frame.vstack(pl.DataFrame(mended, frame.schema, orient="row"))[order], places[order]
    rows = as_typed(plan.apply(frame, places))
    if plan.carried:
        rows = rows.with_columns(CARRIED.replace("", None))
    return Table(name, rows, "line", {_UNREADABLE: pl.Series(broken)}, separator=header.separator)


def _fields(record: str, header: _Header, broken: bool, cut_off: bool) -> list[str] | None:
    try:
        fields = next(
            csv.reader([record], delimiter=header.separator, skipinitialspace=header.spaced, strict=True)
        )
    except csv.Error:
        # Some writers never quote, so a quotation mark may be part of the text.
        fields = record.split(header.separator)
        return (
            fields if len(fields) == len(header.names) and not (cut_off and record.count('"') % 2) else None
        )
    return None if broken else fields


def as_typed(rows: pl.DataFrame) -> pl.DataFrame:
    """People leave spaces round values. A text stays as it is, and may be empty: the post was a picture."""
    values = pl.selectors.string() - pl.selectors.by_name("text")
    return rows.with_columns(values.str.strip_chars(), pl.col("text").fill_null(""))
