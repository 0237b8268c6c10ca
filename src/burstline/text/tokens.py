"""Cutting text into tokens. This step knows scripts and the habits of posts, but not a post's language."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, kernel, signed, unsigned
from burstline.kernels.hashing import SEED, encoded, extend, seal
from burstline.kernels.simd import LANES
from burstline.text.addresses import hash_bytes, link_end, mention_end, name_end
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
    DASHES,
    DIGIT,
    HAN,
    IGNORED,
    KATAKANA,
    Alphabet,
    add_letter,
    alphabet,
    is_hangul,
    read,
)
from burstline.text.folding import VOICING
from burstline.text.korean import root_of
from burstline.text.unspaced import Pieces, break_runs

# Flags of a token.
STARTS = 1  # no phrase reaches back past it: it opens the post, or follows punctuation or an emoji
HASHTAG = 2
MENTION = 4
LINK = 8
NUMBER = 16
WEAK = 32  # says nothing alone, though it may be part of a phrase
GLUE = 64  # grammar, left out even from phrases
UNLISTED = 128  # in a script that no word list covers, such as Thai

_PADDING = 2 * LANES  # kernels may look this far past a text without checking
_HASHED = 12  # letters of the longest word that takes the short way
_UNSURE = 255
_WIDE_HASH = ord("＃")
_SYLLABIC = 0x900  # from Devanagari on, one character can be a word
_DASHES = tuple(map(ord, DASHES))
_LONG_MARKS = tuple(map(ord, "ーｰ"))  # they lengthen a katakana, and begin no word
_OPEN, _CLOSE = b"[]"
_EMOTICON = 12  # bytes; Chinese platforms write an emoji as its short name in brackets


class Tokens(NamedTuple):
    text: Array  # every post's UTF-8, each followed by a zero byte
    offsets: Array  # post i has the tokens offsets[i]:offsets[i + 1]
    keys: Array  # equal for spellings that differ in case, accents or width
    flags: Array
    starts: Array  # bytes of `text`
    ends: Array
    reposts: Array  # by post: does it open with a repost marker?
    has_runs: bool  # is any word in a script without spaces?


def tokenise(texts: pl.Series) -> Tokens:
    out, runs, korean = _scanned(texts)
    if len(korean):
        _keep_roots(korean, out)
    if len(runs):
        pieces = break_runs(out.text, out.starts[runs], out.ends[runs])
        _splice(runs, pieces, out)
    columns = (column[: out.offsets[-1]] for column in (out.keys, out.flags, out.starts, out.ends))
    return Tokens._make([out.text, out.offsets, *columns, out.reposts, len(runs) > 0])


def share_in_runs(texts: pl.Series) -> Array:
    """The share of each text's tokens that are runs without spaces. The runs are not broken into words."""
    out, runs, _ = _scanned(texts)
    counts = np.diff(np.searchsorted(runs, out.offsets))
    return np.asarray(counts / np.maximum(np.diff(out.offsets), 1))


def _scanned(texts: pl.Series) -> tuple[Tokens, Array, Array]:
    """Tokens with room to spare, and which of them are runs without spaces, and Korean words."""
    text, bounds = encoded(texts, "\0", _PADDING)
    room = len(text) // 2 + 1  # a token and what parts it from the next take two bytes at least
    offsets, reposts = np.zeros(len(texts) + 1, np.int64), np.zeros(len(texts), np.bool_)
    columns = [np.empty(room, kind) for kind in (np.uint64, np.uint8, np.uint32, np.uint32)]
    out = Tokens._make([text, offsets, *columns, reposts, False])
    runs, korean = np.empty((2, room), np.uint32)
    counts = _scan(bounds, alphabet(), _endings(), np.empty(_HASHED, np.uint64), runs, korean, out)
    return out, runs[: counts[0]], korean[: counts[1]]


def _keep_roots(rows: Array, out: Tokens) -> None:
    text, spans = out.text.data, zip(out.starts[rows].tolist(), out.ends[rows].tolist(), strict=True)
    roots, hidden = zip(*(root_of(str(text[start:end], "utf-8")) for start, end in spans), strict=True)
    found = _scanned(pl.Series(roots))[0]
    out.keys[rows] = found.keys[found.offsets[:-1]]
    out.ends[rows] -= np.array(hidden, np.uint32)


@kernel
def _splice(runs: Array, pieces: Pieces, out: Tokens) -> None:
    """Put each run's words in its place. Going backwards, nothing is overwritten before it has moved."""
    stop, post = out.offsets[-1], len(out.offsets) - 1
    for run in range(len(runs) - 1, -1, -1):
        row, shift = signed(runs[run]), pieces.offsets[run + 1] - run - 1
        while out.offsets[post] > row:
            out.offsets[post] += shift
            post -= 1
        for i in range(stop - 1, row, -1):
            old, new = unsigned(i), unsigned(i + shift)
            out.keys[new], out.flags[new] = out.keys[old], out.flags[old]
            out.starts[new], out.ends[new] = out.starts[old], out.ends[old]
        stop, opening = row, signed(out.flags[row])
        for i in range(pieces.offsets[run], pieces.offsets[run + 1]):
            at = row - run + i
            out.keys[at], out.starts[at], out.ends[at] = pieces.keys[i], pieces.starts[i], pieces.ends[i]
            out.flags[at], opening = opening | GLUE * pieces.grammar[i] | UNLISTED * pieces.unlisted[i], 0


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
def _scan(
    bounds: Array, letters: Alphabet, endings: Array, states: Array, runs: Array, korean: Array, out: Tokens
) -> tuple[int, int]:
    text, count, run_count, korean_count = out.text, 0, 0, 0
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
            if flags & _RUN:
                runs[run_count], run_count = count, run_count + 1
            elif flags & _KOREAN:
                korean[korean_count], korean_count = count, korean_count + 1
            count += 1
        out.offsets[post + 1] = count
    return run_count, korean_count


# What `_token` finds, other than a token.
_NOTHING, _PUNCTUATION, _MARKER = -1, -2, -3
_RUN, _KOREAN = 256, 512  # flags of tokens that `tokenise` has yet to finish


@inner
def _token(text: Array, start: int, letters: Alphabet) -> tuple[np.uint64, int, int, int]:
    """The hash, flags, start and end of whatever begins here."""
    code, after = read(text, start, letters)
    kind = letters.classes[code]
    if code == AT:
        end = mention_end(text, after, letters)
        if end > after:
            return hash_bytes(text, start, end, SMALL), MENTION, start, end
    if code >= 0x80 and _is_plain(text[start - 1]) and _is_plain(text[after]) and code in _DASHES:
        return SEED, _NOTHING, start, after
    tagged = code in (HASH, _WIDE_HASH)
    if tagged and letters.classes[read(text, after, letters)[0]] <= DIGIT:
        start, kind = after, np.uint8(DIGIT)
    if kind <= DIGIT:
        state, flags, end = _word(text, start, tagged, letters)
        if text[end] == DOT or text[end] == COLON:
            stop = link_end(text, start, end)
            if stop:
                return hash_bytes(text, start, stop, 0), LINK, start, stop
        if end == start + 2 and text[end] == BLANK and text[end + 1] == AT and text[start + 1] | SMALL == T:
            lead = text[start] | SMALL
            if lead in (R, M, Q):  # RT, MT or QT, and the account that follows
                return state, _MARKER, start, name_end(text, end + 2)
        return state, flags, start, end
    if kind == KATAKANA and code not in _LONG_MARKS:  # mostly a name or a loan, which ICU would cut up
        state, end = SEED, start
        while letters.classes[code] == KATAKANA or code in VOICING:
            state, end = add_letter(state, code, letters), after
            code, after = read(text, end, letters)
        return state, GLUE if end == start + 3 else 0, start, end
    if kind >= HAN:
        end = start
        while letters.classes[code] >= HAN or letters.classes[code] == IGNORED:
            end = after
            code, after = read(text, end, letters)
        emoticon = text[start - 1] == _OPEN and code == _CLOSE and end - start <= _EMOTICON and kind == HAN
        return SEED, _NOTHING if emoticon else _RUN, start, end
    return SEED, _PUNCTUATION if kind == BREAK else _NOTHING, start, after


@inner
def _is_plain(byte: int) -> bool:
    return is_letter(byte) or is_digit(byte)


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
        elif tagged and is_letter(last) and is_digit(text[after]) and (code == HYPHEN or code in _DASHES):
            pass  # #COVID-19uk is one tag, whose end must not pass for a word of the text
        elif kind != IGNORED and not (tagged and code == UNDERSCORE):
            break
        at = after
    flags = NUMBER | WEAK if digits == length else HASHTAG if tagged else _KOREAN * is_hangul(last)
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
