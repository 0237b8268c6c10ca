"""Where a mention or a link ends, and its hash."""

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner
from burstline.kernels.hashing import SEED, extend
from burstline.text.ascii import (
    AT,
    BLANK,
    COLON,
    DOT,
    HYPHEN,
    SLASH,
    SMALL,
    TILDE,
    UNDERSCORE,
    is_digit,
    is_letter,
)
from burstline.text.characters import DIGIT, HAN, Alphabet, read

_CLOSES_LINK = tuple(b'")<>]')
_FOLLOWS_LINK = tuple(b"!,.?")
_LONGEST_NAME = 20  # characters of an account's name in Chinese


@inner
def mention_end(text: Array, start: int, letters: Alphabet) -> int:
    """The end of the name that follows an @, or `start` if none does.

    A name may be Chinese, as on Weibo. Since a sentence may also follow a Latin name with no space between,
    a name that only goes on in Chinese needs a colon after it.
    """
    plain = name_end(text, start) if text[start] not in (HYPHEN, DOT, AT) else start
    if text[plain] < 0x80:
        return plain
    at = start
    for _ in range(_LONGEST_NAME + 1):
        code, after = read(text, at, letters)
        if (
            letters.classes[code] > DIGIT
            and letters.classes[code] != HAN
            and code not in (HYPHEN, UNDERSCORE)
        ):
            chinese = letters.classes[read(text, plain, letters)[0]] == HAN
            return at if chinese and at > plain and (plain == start or code == COLON) else plain
        at = after
    return plain


@inner
def name_end(text: Array, at: int) -> int:
    """The end of an account or host name, such as ana_b, ana.bsky.social or ana@example.org."""
    while True:
        joins = text[at] in (HYPHEN, DOT, AT) and (is_letter(text[at + 1]) or is_digit(text[at + 1]))
        if not (is_letter(text[at]) or is_digit(text[at]) or text[at] == UNDERSCORE or joins):
            return at
        at += 1


@inner
def link_end(text: Array, start: int, word_end: int) -> int:
    """The end of the link that opens with this word, or 0 if none does."""
    if text[word_end] == COLON:
        end = word_end
        linked = text[end + 1] == SLASH and text[end + 2] == SLASH
    else:
        end = word_end
        # A host name has at most 253 bytes. The bound keeps a.b.c.d... from being read over and over.
        while end < start + 253 and (
            is_letter(text[end])
            or is_digit(text[end])
            or (text[end] in (HYPHEN, DOT) and text[end + 1] > SLASH)
        ):
            end += 1
        if end < word_end + 3 or not (is_letter(text[end - 1]) and is_letter(text[end - 2])):
            return 0
        suffix = _packed(text, end - 4)
        linked = text[end] == SLASH or suffix in (_COM, _ORG, _NET) or _packed(text, start) == _WWW
    while linked and BLANK < text[end] <= TILDE and text[end] not in _CLOSES_LINK:
        end += 1
    while linked and text[end - 1] in _FOLLOWS_LINK:
        end -= 1
    return end if linked else 0


_COM, _ORG, _NET, _WWW = (int.from_bytes(part) for part in (b".com", b".org", b".net", b"www."))


@inner
def _packed(text: Array, at: int) -> int:
    packed = 0
    for i in range(at, at + 4):
        packed = packed << 8 | text[i] | SMALL
    return packed


@inner
def hash_bytes(text: Array, start: int, end: int, lower: int) -> np.uint64:
    state = SEED
    for i in range(start, end):
        state = extend(state, text[i] | lower)
    return state
