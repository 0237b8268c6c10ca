"""Reading MediaWiki XML, in parts that need not be read by the same machine."""

import bz2
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from xml.etree.ElementTree import ParseError, XMLPullParser

import polars as pl

from burstline.errors import BurstlineError

PART_BYTES = 32 << 20  # of the file
BATCH_CHARACTERS = 16 << 20

_READ_BYTES = 1 << 16
_SEARCH_BYTES = 4 << 20  # how far to look for a place to cut
_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_PAGE = b"<page>"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_SCHEMA = {"title": pl.String, "redirect": pl.String, "text": pl.String}


class Part(NamedTuple):
    """Bytes of a file that hold whole pages."""

    path: Path
    start: int
    stop: int
    packed: bool


class Site(NamedTuple):
    language: str
    namespaces: tuple[str, ...]  # such as Category, in the wiki's language


def parts_of(path: Path) -> list[Part]:
    with _reading(path), path.open("rb") as file:
        size, packed = path.stat().st_size, file.read(3) == b"BZh"
        found = {_cut(file, near, packed) for near in range(PART_BYTES, size, PART_BYTES)}
    return [Part(path, start, stop, packed) for start, stop in pairwise([0, *sorted(found - {0}), size])]


def _cut(file: BinaryIO, near: int, packed: bool) -> int:
    """The next place where a page can be read without what precedes it, or 0."""
    file.seek(near)
    data = file.read(_SEARCH_BYTES)
    if not packed:
        return near + data.find(_PAGE) if _PAGE in data else 0
    stream = _STREAM.search(data)
    # Parallel compressors also write many streams, but end them anywhere.
    if stream and bz2.BZ2Decompressor().decompress(data[stream.start() :], 64).lstrip().startswith(_PAGE):
        return near + stream.start()
    return 0


def site_of(first: Part) -> Site:
    """What the head of a file says about its wiki."""
    events = _events(first, "start", "end")
    root = next(events)[1]
    if _name(root) != "mediawiki" or not root.get(_LANGUAGE):
        raise BurstlineError(f"{first.path} is not a MediaWiki dump. Give a pages-articles file.")
    names = []
    for event, element in events:
        if _name(element) == "page":
            break
        if event == "end" and _name(element) == "namespace" and element.text:
            names.append(element.text)
    return Site(root.get(_LANGUAGE), tuple(names))


def batches(part: Part) -> Iterator[pl.DataFrame]:
    """The articles and redirects of a part, as columns title, redirect and text."""
    rows, size = [], 0
    for _, page in _events(part, "end"):
        if not page.tag.endswith("page"):
            continue
        space = page.tag.removesuffix("page")
        if page.findtext(f"{space}ns") == "0":
            redirect, revisions = page.find(f"{space}redirect"), page.findall(f"{space}revision")
            target = None if redirect is None else redirect.get("title", "")
            text = revisions[-1].findtext(f"{space}text", "") if revisions else ""
            rows.append((page.findtext(f"{space}title"), target, text))
            size += len(text)
        page.clear()
        if size >= BATCH_CHARACTERS:
            yield pl.DataFrame(rows, _SCHEMA, orient="row")
            rows, size = [], 0
    if rows:
        yield pl.DataFrame(rows, _SCHEMA, orient="row")


def _name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


def _events(part: Part, *kinds: Any) -> Iterator[Any]:
    parser: Any = XMLPullParser(kinds)
    with _reading(part.path):
        if part.start:
            parser.feed(b"<mediawiki>")
        for data in _unpacked(_bytes(part)) if part.packed else _bytes(part):
            parser.feed(data)
            yield from parser.read_events()
        if part.stop < part.path.stat().st_size:
            parser.feed(b"</mediawiki>")
        parser.close()
        yield from parser.read_events()


def _bytes(part: Part) -> Iterator[bytes]:
    with part.path.open("rb") as file:
        file.seek(part.start)
        while data := file.read(min(_READ_BYTES, part.stop - file.tell())):
            yield data


def _unpacked(pieces: Iterator[bytes]) -> Iterator[bytes]:
    stream = bz2.BZ2Decompressor()
    for piece in pieces:
        data = piece
        while data:
            if stream.eof:
                stream = bz2.BZ2Decompressor()
            yield stream.decompress(data)
            data = stream.unused_data
    if not stream.eof:
        raise EOFError


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ParseError) as error:
        if isinstance(error, OSError) and error.strerror:  # bz2's own errors have none
            raise BurstlineError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        raise BurstlineError(
            f"{path} is cut short, damaged or not MediaWiki XML (plain or bz2). Download it again."
        ) from None
