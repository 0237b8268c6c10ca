"""Cutting text into tokens. This step knows Unicode and the habits of posts, but no language."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array, offsets_of
from burstline.kernels.compiled import inner, kernel, signed, unsigned
from burstline.kernels.hashing import SEED, extend, seal
from burstline.kernels.simd import LANES
from burstline.text.ascii import (
    AT,
    BLANK,
    COLON,
    COMMA,
    DOT,
    HASH,
    HYPHEN,
    SLASH,
    SMALL,
    TILDE,
    UNDERSCORE,
    ZERO,
    D,
    E,
    L,
    M,
    Q,
    R,
    S,
    T,
    V,
    is_digit,
    is_letter,
    letters_from,
)
from burstline.text.characters import (
    APOSTROPHE,
    BREAK,
    DIGIT,
    HIRAGANA,
    IGNORED,
    KATAKANA,
    UNSPACED,
    Alphabet,
    alphabet,
    read,
)
from burstline.text.folding import VOICING

# Flags of a token.
STARTS = 1  # no phrase reaches back past it: it opens the post, or follows punctuation or an emoji
HASHTAG = 2
MENTION = 4
LINK = 8
NUMBER = 16
WEAK = 32  # says nothing alone, though it may be part of a phrase
GLUE = 64  # grammar, left out even from phrases

_PADDING = 2 * LANES  # kernels may look this far past a text without checking
_HASHED = 12  # letters of the longest word that takes the short way
_UNSURE = 255
_WIDE_HASH = ord("＃")
_SYLLABIC = 0x900  # from Devanagari on, one character can be a word
_CLOSES_LINK = tuple(b'")<>]')
_FOLLOWS_LINK = tuple(b"!,.?")


class Tokens(NamedTuple):
    text: Array  # every post's UTF-8, each followed by a zero byte
    offsets: Array  # post i has the tokens offsets[i]:offsets[i + 1]
    keys: Array  # equal for spellings that differ in case, accents or width
    flags: Array
    starts: Array  # bytes of `text`
    ends: Array
    reposts: Array  # by post: does it open with a repost marker?


def tokenise(texts: pl.Series) -> Tokens:
    padded = pl.concat([texts, pl.Series(["\0" * _PADDING])])
    text = np.frombuffer(padded.str.join("\0").cast(pl.Binary).item(), np.uint8)
    bounds = offsets_of(texts.str.len_bytes().to_numpy() + 1)
    room = len(text) // 2 + 1  # a token and what parts it from the next take two bytes at least
    offsets, reposts = np.zeros(len(texts) + 1, np.int64), np.zeros(len(texts), np.bool_)
    columns = [np.empty(room, kind) for kind in (np.uint64, np.uint8, np.uint32, np.uint32)]
    out = Tokens._make([text, offsets, *columns, reposts])
    _scan(bounds, alphabet(), _endings(), np.empty(_HASHED, np.uint64), out)
    return Tokens._make([text, offsets, *(column[: offsets[-1]] for column in columns), reposts])


@cache
def _endings() -> Array:
    """By the two bytes after a run of letters: the flags of the next token, or _UNSURE.

    It is unsure where the word may go on, or be part of a link or a repost marker.
    """
    endings = np.full((256, 256), _UNSURE, np.uint8)
    endings[np.flatnonzero(alphabet().classes[:0x80] == BREAK)] = STARTS
    endings[[BLANK, HYPHEN]] = 0
    endings[AT] = endings[BLANK, AT] = endings[DOT, ZERO:] = endings[COLON, SLASH] = _UNSURE
    return endings


@inner
def _plain_words(
    endings: Array, states: Array, at: int, stop: int, opening: int, count: int, out: Tokens
) -> tuple[int, int, int]:
    """Take words for as long as they are plain ASCII and end plainly, as most do."""
    text = out.text
    while at < stop:
        at += text[unsigned(at)] == BLANK
        length = letters_from(text, at)
        end = at + length
        ending = endings[text[unsigned(end)], text[unsigned(end + 1)]]
        if (length == 0) | (length > _HASHED) | (ending == _UNSURE):
            break
        state = SEED
        for i in range(_HASHED):  # to stop at the word's end would be a branch that cannot be foreseen
            states[i] = state = extend(state, text[unsigned(at + i)] | SMALL)
        row = unsigned(count)
        out.keys[row], out.starts[row], out.ends[row] = seal(states[unsigned(length - 1)]), at, end
        out.flags[row] = opening | GLUE * (length == 1)
        at, opening, count = end + 1, signed(ending), count + 1
    return at, opening, count


@kernel
def _scan(bounds: Array, letters: Alphabet, endings: Array, states: Array, out: Tokens) -> None:
    text, count = out.text, 0
    for post in range(len(bounds) - 1):
        at, stop = bounds[post], bounds[post + 1] - 1
        opening = STARTS
        hashtag_end = -2
        while True:
            at, opening, count = _plain_words(endings, states, at, stop, opening, count, out)
            if at >= stop:
                break
            state, flags, start, at = _token(text, at, letters)
            if flags < 0:
                opening |= flags in (_PUNCTUATION, _MARKER)
                out.reposts[post] |= flags == _MARKER and count == out.offsets[post]
                continue
            if flags & HASHTAG:  # a row of hashtags is a list, not a phrase
                opening |= start <= hashtag_end + 2
                hashtag_end = at
            out.keys[count], out.starts[count], out.ends[count] = seal(state), start, at
            if flags & (MENTION | LINK):
                out.flags[count], opening = flags | STARTS, STARTS
            else:
                out.flags[count], opening = flags & 127 | opening, 0
            if flags & _OVERLAPS:
                at = read(text, start, letters)[1]
            count += 1
        out.offsets[post + 1] = count


# What `_token` finds, other than a token.
_NOTHING, _PUNCTUATION, _MARKER = -1, -2, -3
_OVERLAPS = 128  # a pair of characters, whose second also begins the next pair


@inner
def _token(text: Array, start: int, letters: Alphabet) -> tuple[np.uint64, int, int, int]:
    """The hash, flags, start and end of whatever begins here."""
    code, after = read(text, start, letters)
    kind = letters.classes[code]
    if code == AT and (is_letter(text[after]) or is_digit(text[after]) or text[after] == UNDERSCORE):
        end = _name_end(text, after)
        return _hash_bytes(text, start, end, SMALL), MENTION, start, end
    tagged = code in (HASH, _WIDE_HASH)
    if tagged and letters.classes[read(text, after, letters)[0]] <= DIGIT:
        start, kind = after, np.uint8(DIGIT)
    if kind <= DIGIT:
        state, flags, end = _word(text, start, tagged, letters)
        if text[end] == DOT or text[end] == COLON:
            link_end = _link_end(text, start, end)
            if link_end:
                return _hash_bytes(text, start, link_end, 0), LINK, start, link_end
        if end == start + 2 and text[end] == BLANK and text[end + 1] == AT and text[start + 1] | SMALL == T:
            lead = text[start] | SMALL
            if lead in (R, M, Q):  # RT, MT or QT, and the account that follows
                return state, _MARKER, start, _name_end(text, end + 2)
        return state, flags, start, end
    if kind == UNSPACED:
        state = extend(SEED, letters.folded[code, 0])
        second, end = read(text, after, letters)
        if letters.classes[second] != UNSPACED:
            return state, 0, start, after
        more = letters.classes[read(text, end, letters)[0]] == UNSPACED
        return extend(state, letters.folded[second, 0]), _OVERLAPS if more else 0, start, end
    if kind >= KATAKANA:  # a run of katakana is a word, and a run of hiragana nearly always grammar
        state, end = SEED, start
        while letters.classes[code] == kind or code in VOICING:
            state, end = add_letter(state, code, letters), after
            code, after = read(text, end, letters)
        return state, GLUE if kind == HIRAGANA else 0, start, end
    return SEED, _PUNCTUATION if kind == BREAK else _NOTHING, start, after


@inner
def add_letter(state: np.uint64, code: int, letters: Alphabet) -> np.uint64:
    for i in range(3):
        if not letters.folded[code, i]:
            break
        state = extend(state, letters.folded[code, i])
    return state


@inner
def _word(text: Array, at: int, tagged: bool, letters: Alphabet) -> tuple[np.uint64, int, int]:
    state, length, digits, last = SEED, 0, 0, 0
    while True:
        code, after = read(text, at, letters)
        kind = letters.classes[code]
        if kind <= DIGIT:
            state, last = add_letter(state, code, letters), code
            length += 1
            digits += kind == DIGIT
        elif kind == APOSTROPHE:
            ending = _clitic_end(text, after, letters)
            if ending and text[after] | SMALL != T:  # Obama's, we'll: the word stands for the whole
                after = ending
            elif not ending:  # l'affaire is two words, but don't is one
                break
        elif code == DOT and is_letter(last) and not is_letter(text[at - 2]) and _is_initial(text, after):
            pass  # U.S.A.
        elif code in (COMMA, DOT) and is_digit(last) and is_digit(text[after]):
            state = extend(state, code) if code == DOT else state  # 7.1 is not 71, but 3,000 is 3000
        elif kind != IGNORED and not (tagged and code == UNDERSCORE):
            break
        at = after
    flags = NUMBER | WEAK if digits == length else HASHTAG if tagged else 0
    return state, GLUE if length == 1 and not digits and last < _SYLLABIC else flags, at


@inner
def _is_initial(text: Array, at: int) -> bool:
    return is_letter(text[at]) and not is_letter(text[at + 1]) and text[at + 1] < 0x80


@inner
def _clitic_end(text: Array, at: int, letters: Alphabet) -> int:
    """The end of the s, t, d, m, ll, re or ve that closes a word here, or 0."""
    first, second = text[at] | SMALL, text[at + 1] | SMALL
    if (first == L and second == L) or (first in (R, V) and second == E):
        at += 2
    elif first in (S, T, D, M):
        at += 1
    else:
        return 0
    return at if letters.classes[read(text, at, letters)[0]] > DIGIT else 0


@inner
def _name_end(text: Array, at: int) -> int:
    """The end of an account or host name, such as ana_b, ana.bsky.social or ana@example.org."""
    while True:
        joins = text[at] in (HYPHEN, DOT, AT) and (is_letter(text[at + 1]) or is_digit(text[at + 1]))
        if not (is_letter(text[at]) or is_digit(text[at]) or text[at] == UNDERSCORE or joins):
            return at
        at += 1


@inner
def _link_end(text: Array, start: int, word_end: int) -> int:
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
def _hash_bytes(text: Array, start: int, end: int, lower: int) -> np.uint64:
    state = SEED
    for i in range(start, end):
        state = extend(state, text[i] | lower)
    return state
