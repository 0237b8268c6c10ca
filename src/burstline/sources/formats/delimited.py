"""CSV and its relatives. polars reads a block that is quoted by the book, and the csv module any other."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.sources.carried.names import CARRIED
from burstline.sources.formats.blocks import text_of
from burstline.sources.formats.choice import SAMPLE
from burstline.sources.formats.columns import plan_for
from burstline.sources.formats.headers import HEADER_WITHIN, as_typed, find_header, is_dated, named_header
from burstline.sources.formats.json_files import looks_like_json
from burstline.sources.table import NoPostsError, Table, Wanted

_UNREADABLE = "broken quotes or the wrong number of fields"
_LONGEST = 1 << 24  # bytes; a quotation that stays open for longer was never meant as one
_SMALL = 1 << 15  # bytes
_CHAT = re.compile(r"\W{0,2}\d+[-/.]\d+[-/.]\d+,? \d+[:.]\d\d[^,;\t|]{0,10}(\] | - )")
_QUOTE, _BREAK, _RETURN = b'"\n\r'


class _Read(NamedTuple):
    fields: pl.DataFrame
    places: pl.Series  # each record's first line, from 0
    broken: list[int]
    lines: int
    rest: bytes  # a record that has begun


def read_delimited(name: str, blocks: Iterator[bytes], wanted: Wanted) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST))
    if len(first := next(blocks)) < _SMALL:  # a last line without a line end comes by itself
        first += next(blocks, b"")
    top = list(islice(io.BytesIO(first), SAMPLE + HEADER_WITHIN))
    lines = re.split("\r?\n", text_of(b"".join(top), name, 0))
    if lines[0].startswith(("```", "//")) and looks_like_json(first[len(top[0]) :]):
        raise NoPostsError(f"{name} has a line above its JSON. Remove that line.")
    if _CHAT.match(lines[0]):
        raise NoPostsError(f"{name} is a chat log, not a table. Give a table with a row for each post.")
    line, names, dialect = _layout(lines, wanted)
    start, rest = sum(map(len, top[:line])), b""
    sample = dialect.read(b"".join(top[line:]), name, line, final=True).fields
    plan = plan_for(name, names, wanted, lambda column: sample[:, names.index(column)])
    needed = [plan.found.get(ours, names[-1:])[0] for ours in ("time", "text")]
    dialect.least = 1 + max(map(names.index, needed))
    for block in chain([first[start:]], blocks, [None]):
        if block is None and not rest:
            return
        data = rest + (block or b"")
        fields, places, broken, count, rest = dialect.read(data, name, line, final=block is None)
        frame = pl.DataFrame({column: fields[:, names.index(column)] for column in plan.columns})
        for values in frame if b"\r" in data else ():
            if len(some := values.str.contains("\r", literal=True).arg_true()):
                frame = frame.with_columns(values.scatter(some, values[some].str.replace_all("\r\n?", "\n")))
        table = plan.table(name, frame, places + line + 1, "line")
        table.rows = as_typed(table.rows)
        if plan.carried:
            table.rows = table.rows.with_columns(CARRIED.replace("", None))
        table.skipped[_UNREADABLE] = pl.Series([at + line + 1 for at in broken])
        table.separator = dialect.separator
        yield table
        line += count


def _layout(lines: list[str], wanted: Wanted) -> tuple[int, list[str], "_Dialect"]:
    """The number of lines above the posts, the columns' names, and how the lines are written."""
    marks = ",;\t|" + " " * ('" "' in lines[0])  # R's default
    tried = {mark: [_cells(line, mark) for line in lines[:HEADER_WITHIN]] for mark in marks}
    headers = {mark: header for mark, rows in tried.items() if (header := named_header(rows, wanted))}
    widths = Counter((len(row), mark) for mark, rows in tried.items() for row in rows if len(row) > 1)
    evenest = max(widths, key=lambda width: (widths[width], width), default=(1, ","))[1]
    mark = min(headers, key=lambda mark: headers[mark][0], default=evenest)
    above, names = headers.get(mark) or find_header(tried[mark])
    rows = list(filter(is_dated, tried[mark][above:]))
    if all(len(row) == len(names) + 1 and row[0].isdigit() for row in rows) and any(row[-1] for row in rows):
        names = ["", *names]  # R leaves its column of row numbers out of the header
    quoted = re.compile(rf'(^|[{mark}])"[^"{mark}]*([{mark}]|"")([^"]|"")*"([{mark}]|$)')
    spaced, quoting = above > 0 and f"{mark} " in lines[above - 1], any(map(quoted.search, lines))
    return above, names, _Dialect(mark, len(names), spaced, quoting)


def _cells(line: str, separator: str) -> list[str]:
    start = line[: 1 << 17].replace("\r", " ").replace('\\"', "'")
    return next(csv.reader([start], delimiter=separator, skipinitialspace=True), [])


def _places(codes: Array, code: int) -> Array:
    """Slices that fit the processor's cache are searched much faster."""
    step = 1 << 18
    starts = range(0, len(codes) + 1, step)
    return np.concatenate([np.flatnonzero(codes[at : at + step] == code) + at for at in starts])


@dataclass
class _Dialect:
    separator: str
    width: int
    spaced: bool  # a space follows each separator
    quoting: bool  # the writer has been seen to quote what needs it
    least: int = 1  # fields that a record must have

    def read(self, data: bytes, name: str, before: int, final: bool) -> _Read:
        with suppress(pl.exceptions.PolarsError):
            read = None if self.spaced or not data.endswith(b"\n") else self._at_once(data)
            if read and not (final and read.rest):
                return read
        # Halving keeps a few bad lines from slowing a whole block.
        if _SMALL < (half := data.find(b"\n", len(data) // 2) + 1) < len(data):
            one = self.read(data[:half], name, before, final=False)
            if one.lines:
                two = self.read(one.rest + data[half:], name, before + one.lines, final)
                places = one.places.append(two.places + one.lines)
                broken = one.broken + [at + one.lines for at in two.broken]
                return _Read(one.fields.vstack(two.fields), places, broken, one.lines + two.lines, two.rest)
        return self._one_by_one(text_of(data, name, before), final)

    def _at_once(self, data: bytes) -> _Read | None:
        """polars would pad a short record and read round a stray quotation mark, without a word."""
        codes, separator = np.frombuffer(data, np.uint8), ord(self.separator)
        quotes, breaks = _places(codes, _QUOTE), _places(codes, _BREAK)
        beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
        last = np.flatnonzero(quotes.searchsorted(breaks) % 2 == 0)  # each record's last line
        if not (len(last) and np.isin(beside, [separator, _QUOTE, _BREAK, _RETURN]).all()):
            return None
        if not self.quoting and len(last) < len(breaks):
            return None
        size, schema = int(breaks[last[-1]]) + 1, dict.fromkeys(map(str, range(self.width)), pl.String)
        frame = pl.read_csv(data[:size], has_header=False, separator=self.separator, schema=schema)
        if frame[:, -1].has_nulls():
            marks, quotes = _places(codes[:size], separator), quotes[quotes < size]
            if len(marks) - np.diff(marks.searchsorted(quotes))[::2].sum() != len(frame) * (self.width - 1):
                return None
        places = pl.Series(np.append(0, last[:-1] + 1))
        return _Read(frame, places, [], int(last[-1]) + 1, data[size:]) if len(frame) == len(last) else None

    def _one_by_one(self, text: str, final: bool) -> _Read:
        """A broken record costs only its first line, so that it cannot swallow those after it."""
        lines = io.StringIO(text, newline="\n").readlines()
        rows, places, broken, at = [], [], [], 0
        while at < len(lines):
            fields, count = self._record(lines, at, "")
            if fields is None and count < 0 and not final and sum(map(len, lines[at:])) < _LONGEST:
                break
            if '\\"' in "".join(lines[at : at + abs(count)]) and len(fields or ()) != self.width:
                fields, count = self._record(lines, at, '\\"')
            bare = lines[at].rstrip("\r\n").split(self.separator)
            if fields is None or (count > 1 and not self._is_whole(fields, lines[at : at + count])):
                # Some writers never quote, so a quotation mark may be part of the text.
                cut_off = not lines[at].endswith("\n") and lines[at].count('"') % 2
                fields, count = bare if len(bare) == self.width and not cut_off else None, 1
            filled = max((place for place, field in enumerate(fields or (), 1) if field.strip()), default=0)
            if fields is None or filled > self.width or (filled and len(fields) < self.least):
                broken.append(at)
            elif filled:
                rows.append([field or None for field in fields + [""] * self.width][: self.width])
                places.append(at)
            at += count
        frame = pl.DataFrame(rows, dict.fromkeys(map(str, range(self.width)), pl.String), orient="row")
        return _Read(frame, pl.Series(places, dtype=pl.Int64), broken, at, "".join(lines[at:]).encode())

    def _record(self, lines: list[str], at: int, escaped: str) -> tuple[list[str] | None, int]:
        """The fields or None, and the number of lines, which is negative if they ended too soon."""
        rest = (lines[n].replace(escaped, '""') if escaped else lines[n] for n in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=self.separator, skipinitialspace=self.spaced, strict=True)
        try:
            return next(reader), reader.line_num
        except csv.Error as error:
            return None, -reader.line_num if "end of data" in str(error) else reader.line_num

    def _is_whole(self, fields: list[str], lines: list[str]) -> bool:
        """Whether these lines are one record, rather than several between two stray quotation marks."""
        rows = [line.rstrip("\r\n").split(self.separator) for line in lines if line.strip()]
        several = all(len(row) == self.width and is_dated(row) for row in rows)
        return self.least <= len(fields) and not any(fields[self.width :]) and (self.quoting or not several)
