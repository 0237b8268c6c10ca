"""Where the records of a CSV file lie, and which of them polars would misread without a word."""

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel

REGULAR = 0  # as wide as the header, and quoted by the book
IRREGULAR = 1  # readable, but short, padded, or with a quotation mark inside a bare field
BLANK = 2
BROKEN = 3  # only its first line, so that it cannot swallow those after it

_QUOTE, _BREAK, _SPACE = b'"\n '
_LONGEST = 1 << 24  # bytes; a quotation that stays open for longer was never meant as one


def find_records(
    data: Array, separator: int, width: int, least: int, spaced: bool, final: bool
) -> tuple[Array, int]:
    """A row for each record (its first byte, first line and kind), then one for what is left unread.

    The data ends with a line break. A record needs `least` fields. Also gives the number of records.
    """
    records = np.empty((np.count_nonzero(data == _BREAK) + 1, 3), np.int64)
    return records, _fill(records, data, separator, width, least, spaced, final)


@kernel
def _fill(
    records: Array, data: Array, separator: int, width: int, least: int, spaced: bool, final: bool
) -> int:
    size = len(data)
    count = start = line = 0
    while start < size:
        at, fields, filled, breaks, kind = start, 0, 0, 1, REGULAR
        while True:
            while spaced and data[at] == _SPACE:
                at, kind = at + 1, IRREGULAR
            fields += 1
            if data[at] == _QUOTE:
                opened = at
                while at < size and data[at] == _QUOTE:  # again after each doubled mark
                    at += 1
                    while at < size and data[np.uint64(at)] != _QUOTE:
                        breaks += data[np.uint64(at)] == _BREAK
                        at += 1
                    at += 1
                if at >= size or (data[at] != separator and data[at] != _BREAK):
                    kind = BROKEN
                    break
                if at - opened > 2:
                    filled = fields
            else:
                while data[np.uint64(at)] != separator and data[np.uint64(at)] != _BREAK:
                    byte = data[np.uint64(at)]
                    if byte > _SPACE:
                        filled = fields
                    if byte == _QUOTE:
                        kind = IRREGULAR
                    at += 1
            if data[at] == _BREAK:
                break
            at += 1
        if at >= size and not final and size - start < _LONGEST:
            break
        if kind == BROKEN or (filled and fields < least) or filled > width:
            at, breaks, kind = start, 1, BROKEN
            while data[at] != _BREAK:
                at += 1
        elif not filled:
            kind = BLANK
        elif fields != width:
            kind = IRREGULAR
        records[count, 0], records[count, 1], records[count, 2] = start, line, kind
        count, start, line = count + 1, at + 1, line + breaks
    records[count, 0], records[count, 1] = start, line
    return count
