"""JSON text into values, keeping as much as can be kept of text that is damaged."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from burstline.sources.platforms import LISTS

MAX_DEPTH = 500
BROKEN = "broken JSON"
TOO_DEEP = f"JSON nested more than {MAX_DEPTH} deep"

_SURROGATES = re.compile(
    rb"(\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)
_LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)  # NaN, and raw tabs in strings
_LIST = re.compile(rf'"({"|".join(LISTS)})"\s*:\s*\[')
_GAP = re.compile(r"[\s,;\[\]]*")
_OBJECT = re.compile(r'\{\s*"')
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_MAX_REPAIRS = 1000  # each costs a pass over the document


@dataclass
class Unreadable:
    """Stands for a value that could not be read."""

    reason: str


def decode(raw: bytes) -> Any:
    """One value, or an `Unreadable`."""
    if too_deep(raw):
        return Unreadable(TOO_DEEP)
    try:
        return msgspec.json.decode(raw)
    except (ValueError, RecursionError):
        pass
    try:
        return _LENIENT.decode(_mended(raw).rstrip().removesuffix(","))
    except (ValueError, RecursionError):
        return Unreadable(BROKEN)


def positions(codes: NDArray[np.uint8], character: str) -> NDArray[np.intp]:
    """Where the character is. Slices that fit the processor's cache are searched much faster."""
    step = 1 << 18
    starts = range(0, len(codes) + 1, step)
    return np.concatenate([np.flatnonzero(codes[at : at + step] == ord(character)) + at for at in starts])


def has_half_emoji(raw: bytes) -> bool:
    """Whether any escaped surrogate lacks its partner. An escaped backslash can raise a false alarm."""
    if b"\\" not in raw:
        return False
    codes = np.frombuffer(raw, np.uint8)
    at = positions(codes[:-3], "\\")
    at = at[(codes[at + 1] == ord("u")) & (codes[at + 2] | 0x20 == ord("d"))]
    digit = codes[at + 3] | 0x20  # in lower case
    low = digit >= ord("c")
    return not np.array_equal(at[~low & (digit >= ord("8"))] + 6, at[low])


def too_deep(raw: bytes) -> bool:
    if len(raw) <= MAX_DEPTH or raw.count(b"[") + raw.count(b"{") <= MAX_DEPTH:
        return False
    bare = raw.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    marks = np.frombuffer(bare, np.uint8)
    quoted = np.logical_xor.accumulate(marks == ord('"'))
    brackets = marks[~quoted & (marks != ord('"'))] | 0x20  # square ones become curly
    return bool(np.cumsum(np.where(brackets == ord("{"), 1, -1)).max(initial=0) > MAX_DEPTH)


def decode_document(raw: bytes) -> list[Any]:
    """The items of an array, or the values of a file that has one or several after another."""
    whole = decode(raw)
    if not isinstance(whole, Unreadable):
        return whole if isinstance(whole, list) else [whole]
    text = _mended(raw)
    if (
        (page := _LIST.search(text))
        and text.lstrip().startswith("{")
        and _value_at(text, text.index("{")) is None
    ):
        head = decode(text[: page.end()].encode() + b"]}")
        if isinstance(head, dict):
            items = list(_salvage(text, page.end(), within_page=True))
            head[page[1]] = [item for item in items if not isinstance(item, Unreadable)]
            return [head, *(item for item in items if isinstance(item, Unreadable))]
    return list(_salvage(text, 0, within_page=False)) or [whole]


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
    try:
        return _LENIENT.raw_decode(text, at)
    except (ValueError, RecursionError):
        return None


def _mended(raw: bytes) -> str:
    """With any half of an emoji replaced, since UTF-8 cannot hold one."""
    return _SURROGATES.sub(lambda match: match[1] or rb"\ufffd", raw).decode(errors="replace")
