"""From a file's bytes to blocks of whole lines, in UTF-8."""

import bz2
import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import cast

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.settings import ReadOptions
from burstline.sources.formats.json_files import looks_like_json
from burstline.wording import counted

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK = 6 << 20  # bytes; larger blocks are slower, as they fall out of the cache
LONGEST_LINE = 64 << 20
LONGEST_JSON_LINE = 1024 << 20  # a whole export may be one line
_CURE = "Name its encoding, such as --encoding cp1252, or give --encoding utf-8 to replace stray bytes."
_MARKS = {b"\xff\xfe\0\0": "utf-32", b"\0\0\xfe\xff": "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


def unpacked(name: str, file: io.BufferedReader, options: ReadOptions, notes: list[str]) -> Iterator[bytes]:
    """The content in chunks of any length. An archive that is cut short gives all that comes before."""
    start, reader = file.peek(), cast(io.BufferedIOBase, file)
    if start.startswith(b"\x1f\x8b"):
        reader = gzip.GzipFile(fileobj=file, mode="rb")
    elif re.match(rb"BZh\d(1AY|\x17rE)", start):
        reader = bz2.BZ2File(file)
    elif re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", start):
        reader = zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: 31})
    else:
        yield from iter(lambda: file.read(_to_line_end(file)), b"")
        return
    chunk = bytearray()
    try:
        while more := reader.read1(min(BLOCK, 1 << 16)):
            chunk += more
            if len(chunk) >= BLOCK:
                yield bytes(chunk)
                chunk.clear()
    except EOFError:
        if options.strict:
            raise BurstlineError(f"{name} is cut short. Copy or download it again.") from None
        notes.append(f"{name} is cut short. The posts before the cut were read.")
    except (OSError, zlib.error, zstd.ZstdError):
        raise BurstlineError(f"{name} is a damaged archive. Copy or download it again.") from None
    if chunk:
        yield bytes(chunk)


def _to_line_end(file: io.BufferedReader) -> int:
    """A block's size. One that ends with a line need not be copied."""
    if not file.seekable():
        return BLOCK
    here = file.tell()
    file.seek(here + BLOCK)
    size = BLOCK + len(file.readline(BLOCK))
    file.seek(here)
    return size


def text_blocks(
    name: str, chunks: Iterator[bytes], encoding: str | None, notes: list[str]
) -> Iterator[bytes]:
    """UTF-8 is left to its reader to check, since decoding it would take longer than parsing it."""
    first = next(chunks).removeprefix(codecs.BOM_UTF8)
    encoding = encoding or next((codec for mark, codec in _MARKS.items() if first.startswith(mark)), None)
    if not encoding and b"\0" in first[:4]:
        raise BurstlineError(f"{name} is not in UTF-8. Name its encoding, such as --encoding utf-16-le.")
    chunks = chain([first], chunks)
    if encoding or re.match(rb"[^\r\n]*\r[^\n]", first):  # or with line ends that polars does not know
        chunks = _decoded(name, chunks, encoding, notes)
    return _whole_lines(name, chunks, LONGEST_JSON_LINE if looks_like_json(first[:4096]) else LONGEST_LINE)


def text_of(block: bytes, name: str, before: int) -> str:
    """A file may be cut off inside its last character. `before` is the number of earlier lines."""
    try:
        return codecs.getincrementaldecoder("utf-8")().decode(block)
    except UnicodeDecodeError as error:
        line = before + block.count(b"\n", 0, error.start) + 1
        raise BurstlineError(f"{name} is not in UTF-8 (see line {line}). {_CURE}") from None


def checked(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    lines = 0
    for block in blocks:
        try:
            pl.Series([block]).cast(pl.String)  # many times quicker than decoding
        except pl.exceptions.PolarsError:
            block = text_of(block, name, lines).encode()
        lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        yield block


def _decoded(name: str, chunks: Iterator[bytes], encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding or "latin-1")("replace")  # Latin-1 changes no byte
    lines, lost = io.IncrementalNewlineDecoder(decoder, translate=True), 0
    try:
        for chunk in chain(chunks, [b""]):
            text = lines.decode(chunk, final=not chunk).removeprefix("\ufeff")
            lost += text.count("\ufffd")
            yield text.encode("utf-8" if encoding else "latin-1", "replace")
    except UnicodeError:
        raise BurstlineError(
            f"{name} is not in {encoding}. Give its real encoding with --encoding."
        ) from None
    if lost:
        notes.append(f"{name} has {counted(lost, 'unreadable character')}.")


def _whole_lines(name: str, chunks: Iterator[bytes], longest: int) -> Iterator[bytes]:
    begun: list[bytes] = []
    for chunk in chunks:
        end = chunk.rfind(b"\n") + 1
        if sum(map(len, begun)) + (chunk.find(b"\n") if end else len(chunk)) > longest:
            raise BurstlineError(f"{name} has a line of over {longest >> 20:,} MB. Save one post a line.")
        if end:
            yield b"".join([*filter(None, begun), chunk[:end]])
            begun = []
        begun.append(chunk[end:])
    if last := b"".join(begun):
        yield last
