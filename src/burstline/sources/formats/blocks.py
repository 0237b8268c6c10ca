"""From a file's bytes to blocks of whole lines, in UTF-8 with one kind of line end."""

import bz2
import codecs
import gzip
import io
import json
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

_REPLACEMENT = "\ufffd".encode()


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
        yield from iter(lambda: file.read(BLOCK), b"")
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


def text_blocks(
    name: str, chunks: Iterator[bytes], encoding: str | None, notes: list[str]
) -> Iterator[bytes]:
    first = next(chunks)
    codec = encoding or json.detect_encoding(first)
    is_utf8 = codecs.lookup(codec).name in ("utf-8", "utf-8-sig")
    if is_utf8:
        chunks = chain([first.removeprefix(codecs.BOM_UTF8)], chunks)
    else:
        chunks = _transcoded(name, chain([first], chunks), codec)
    del first
    line, lost, first_loss = 1, 0, 0
    for block in _whole_lines(name, chunks):
        if not is_utf8 or not _is_utf8(block):
            genuine = block.count(_REPLACEMENT) if is_utf8 else 0
            block = block.decode(errors="replace").encode()
            # A cut may fall inside the last character.
            if (losses := block.removesuffix(_REPLACEMENT).count(_REPLACEMENT) - genuine) > 0:
                lost += losses
                first_loss = first_loss or line + block.count(b"\n", 0, block.index(_REPLACEMENT))
                # Stray bytes are few beside the letters that did decode. In another encoding, few decode.
                if is_utf8 and not encoding and 2 * losses > (np.frombuffer(block, np.uint8) >= 0xC0).sum():
                    raise BurstlineError(
                        f"{name} is not in UTF-8 (see line {first_loss}). Save it as UTF-8, or name its "
                        "encoding, such as --encoding cp1252 for Western European Windows."
                    )
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        yield block
    if lost:
        notes.append(
            f"{name}: {counted(lost, 'unreadable character')} replaced, the first on line {first_loss}."
        )


def _is_utf8(block: bytes) -> bool:
    """Many times quicker than decoding."""
    try:
        pl.Series([block]).cast(pl.String)
    except pl.exceptions.PolarsError:
        return False
    return True


def _transcoded(name: str, chunks: Iterator[bytes], codec: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, codec, errors="replace"):
            yield text.removeprefix("\ufeff").encode(errors="replace")
    except UnicodeError:
        raise BurstlineError(f"{name} is not in {codec}. Give its real encoding with --encoding.") from None


def _whole_lines(name: str, chunks: Iterator[bytes]) -> Iterator[bytes]:
    begun: list[bytes] = []
    longest, after_return = 0, False
    for chunk in chunks:
        longest = longest or (LONGEST_JSON_LINE if looks_like_json(chunk[:4096]) else LONGEST_LINE)
        chunk, after_return = chunk.removeprefix(b"\n") if after_return else chunk, chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        end = chunk.rfind(b"\n") + 1
        if sum(map(len, begun)) + (chunk.find(b"\n") if end else len(chunk)) > longest:
            raise BurstlineError(
                f"{name} has a line of over {longest >> 20:,} MB. Save it with one post a line."
            )
        if end:
            yield b"".join([*begun, memoryview(chunk)[:end]])
            begun = []
        begun.append(chunk[end:])
    if last := b"".join(begun):
        yield last
