"""JSON text into values, keeping as much as can be kept of text that is damaged."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import msgspec

from burstline.sources.formats.json_pages import LISTS
from burstline.sources.table import whole_characters

BROKEN = "broken JSON"
TOO_DEEP = "JSON nested more than 500 deep"

_BYTE = re.compile(r"(\\\\)|\\x([0-9a-fA-F]{2})")  # no JSON, but Telegram Desktop wrote it
_CHAT = re.compile(r'\{(?=(?:\s*"\w+": ?(?:"(?:[^"\\]|\\.)*"|[\w-]+),)*\s*"messages": ?\[)')
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # NaN, and raw tabs in strings
_LIST = re.compile(rf'"({"|".join(LISTS)})"\s*:\s*\[')
_GAP = re.compile(r"[\s,;\[\]]*")
_OBJECT = re.compile(r'\{\s*"')
_MAX_REPAIRS = 1000  # each costs a pass over the document


@dataclass
class Unreadable:
    """Stands for a value that could not be read."""

    reason: str


def decode(raw: bytes) -> Any:
    """One value, or an `Unreadable`."""
    try:
        return msgspec.json.decode(raw)
    except RecursionError:
        return Unreadable(TOO_DEEP)
    except ValueError:
        text = _mended(raw).strip().removesuffix(",")
    value, end = _value_at(text, 0) or (None, -1)
    return value if end == len(text) else Unreadable(BROKEN)


def decode_document(raw: bytes) -> list[Any]:
    """The items of an array, or the values of a file that has one or several after another."""
    whole = decode(raw)
    if not isinstance(whole, Unreadable):
        return whole if isinstance(whole, list) else [whole]
    text = _mended(raw)
    # Each chat of an account is read by itself, so that damage stays within it.
    starts = [chat.start() for chat in _CHAT.finditer(text)]
    pages = [text[start:end] for start, end in pairwise([*(starts or [0]), len(text)])]
    return [value for page in pages for value in _page(page, alone=bool(starts))] or [whole]


def _page(text: str, alone: bool) -> list[Any]:
    if text.lstrip().startswith("{") and (page := _LIST.search(text)):
        if (whole := _value_at(text, text.index("{"))) and alone:
            return [whole[0]]
        if not whole and isinstance(head := decode(text[: page.end()].encode() + b"]}"), dict):
            items = list(_salvage(text, page.end(), within_page=True))
            head[page[1]] = [item for item in items if not isinstance(item, Unreadable)]
            return [head, *(item for item in items if isinstance(item, Unreadable))]
    return list(_salvage(text, 0, within_page=False))


def _salvage(text: str, at: int, within_page: bool) -> Iterator[Any]:
    """Each whole object from here on. After a broken one, go on from the next that is like the last."""
    keys: set[str] = set()
    repairs, lost = 0, False
    while repairs < _MAX_REPAIRS:
        gap = _GAP.match(text, at)
        assert gap
        at = gap.end()
        if at == len(text) or (within_page and not lost and "]" in gap[0]):
            return
        value, end = _value_at(text, at) or (None, at + 1)
        repairs += value is None
        if isinstance(value, dict) and (not lost or 2 * len(keys & value.keys()) >= len(keys)):
            keys, lost, at = set(value), False, end
            yield value
            continue
        if not lost:
            yield Unreadable(BROKEN)
        following = _OBJECT.search(text, end)
        lost, at = True, following.start() if following else len(text)
    yield from (Unreadable(BROKEN) for _ in _OBJECT.finditer(text, at))


def _value_at(text: str, at: int) -> tuple[Any, int] | None:
    with suppress(ValueError, RecursionError):
        value, end = _LENIENT.raw_decode(text, at)
        return json.loads(whole_characters(json.dumps(value, ensure_ascii=False))), end
    return None


def _mended(raw: bytes) -> str:
    return _BYTE.sub(lambda match: match[1] or rf"\u00{match[2]}", raw.decode(errors="replace"))
