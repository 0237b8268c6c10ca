"""Opening a file and choosing its reader."""

import io
import json
import re
from pathlib import Path

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.sources.delimited import read_delimited
from burstline.sources.frames import read_polars
from burstline.sources.json_lines import read_json_lines
from burstline.sources.table import Table, Wanted, counted

_PACKED = re.compile(rb"\x1f\x8b|BZh\d1AY|\x28\xb5\x2f\xfd|\xfd7zXZ|PK\x03\x04|\xd0\xcf\x11\xe0")
_REPLACEMENT = "\ufffd".encode()


def read_file(path: Path, wanted: Wanted, encoding: str | None) -> Table:
    name = str(path)
    try:
        with path.open("rb") as file:
            start = file.peek()
            if start.startswith(b"PAR1") or (start and path.suffix.lower() == ".parquet"):
                return _read_parquet(path, wanted)
            if _PACKED.match(start):
                raise BurstlineError(f"{name} is compressed or a workbook. Unpack it, or save it as CSV.")
            data, notes = _as_utf8(name, file.read(), encoding)
    except FileNotFoundError:
        raise BurstlineError(f"There is no file {name}. Check the path.") from None
    except IsADirectoryError:
        raise BurstlineError(f"{name} is a folder. Name the files in it.") from None
    except OSError as error:
        raise BurstlineError(f"Cannot read {name}: {error.strerror}. Check the path and rights.") from None

    if not data or data.isspace():
        raise BurstlineError(f"{name} is empty. Give a file that holds posts.")
    if re.match(rb'\s*(\[\s*[{\]]|\{\n\s*")', data):
        raise BurstlineError(f"{name} is one JSON document. Save it as JSON Lines, with one post a line.")
    is_json = re.match(rb'\s*\{\s*"', data) or path.suffix.lower() in (".jsonl", ".ndjson")
    table = (read_json_lines if is_json else read_delimited)(name, data, wanted)
    table.notes += notes
    # Typed files have stray spaces round values. A post's text is kept as it is.
    table.rows = table.rows.with_columns(pl.exclude("place", "text").str.strip_chars())
    return table


def _read_parquet(path: Path, wanted: Wanted) -> Table:
    try:
        return read_polars(str(path), pl.scan_parquet(path.absolute(), glob=False), wanted)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise BurstlineError(f"{path} is damaged, cut short or not Parquet. Export it again.") from None


def _as_utf8(name: str, raw: bytes, encoding: str | None) -> tuple[bytes, list[str]]:
    """The text in UTF-8, with no byte-order mark and one kind of line end."""
    codec = encoding or json.detect_encoding(raw)
    text = io.TextIOWrapper(io.BytesIO(raw), codec, errors="replace")
    try:
        data = b"".join(chunk.encode(errors="replace") for chunk in iter(lambda: text.read(1 << 20), ""))
    except UnicodeError:
        raise BurstlineError(f"{name} is not in {codec}. Give its real encoding with --encoding.") from None
    lost = data.removesuffix(_REPLACEMENT).count(_REPLACEMENT)  # a cut may fall inside the last character
    if not lost or _REPLACEMENT in raw:
        return data, []
    line = data.count(b"\n", 0, data.index(_REPLACEMENT)) + 1
    # Stray bytes are few beside the letters that did decode. In another encoding, few letters decode.
    if encoding is None and codec == "utf-8" and 2 * lost > (np.frombuffer(data, np.uint8) >= 0xC0).sum():
        raise BurstlineError(
            f"{name} is not in UTF-8 (see line {line}). Save it as UTF-8, or name its encoding, "
            "such as --encoding cp1252 for Western European Windows."
        )
    return data, [f"{name}: {counted(lost, 'unreadable character')} replaced, the first on line {line}."]
