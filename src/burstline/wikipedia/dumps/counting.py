"""Keys for phrases, and how often articles use them.

A phrase is a run of tokens. Grammar words count, so that "The Who" is not "who", and punctuation does
not, so that "St. Louis" is "St Louis".
"""

import numpy as np
import polars as pl

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import kernel
from burstline.kernels.hashing import number
from burstline.text.ngrams import LONGEST, lengthen, ngrams
from burstline.text.tokens import STARTS, Tokens, tokenise
from burstline.text.words import Words

MOST_TOKENS = LONGEST + 2  # the longest segment, with room for "of the"


def _unbroken(tokens: Tokens) -> tuple[Words, Array]:
    """All tokens as words that only the end of a text parts, and the text that each is in."""
    lengths, unused = np.diff(tokens.offsets), np.empty(0)
    flags = np.zeros_like(tokens.flags)
    flags[tokens.offsets[:-1][lengths > 0]] = STARTS
    words = Words(tokens.offsets, tokens.keys, flags, unused, unused, unused, unused, unused)
    return words, np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def keys_of(phrases: pl.Series) -> pl.Series:
    """The key of each phrase, or null if it has no tokens or too many."""
    words, owners = _unbroken(tokenise(phrases))
    lengths, keys = np.diff(words.offsets), np.zeros(len(phrases), np.uint64)
    for size, (positions, grams) in enumerate(ngrams(words, MOST_TOKENS), 1):
        whole = lengths[owners[positions]] == size
        keys[owners[positions[whole]]] = grams[whole]
    return pl.Series("key", keys).replace(0, None)


def pieces_of(phrases: pl.Series) -> pl.DataFrame:
    """Every run of tokens within these phrases, the whole included, as columns key and phrase."""
    tokens = tokenise(phrases)
    words, owners = _unbroken(tokens)
    found = []
    characters = np.concatenate([[0], np.cumsum(tokens.text & 0xC0 != 0x80, dtype=np.int32)])
    origins = np.concatenate([[0], np.cumsum(phrases.str.len_chars().to_numpy() + 1, dtype=np.int64)])
    for size, (positions, keys) in enumerate(ngrams(words, MOST_TOKENS)):
        starts, ends = characters[tokens.starts[positions]], characters[tokens.ends[positions + size]]
        rows = owners[positions]
        spelt = pl.lit(phrases.gather(rows)).str.slice(
            pl.Series(starts - origins[rows]), pl.Series(ends - starts)
        )
        found.append(pl.select(key=pl.Series(keys), phrase=spelt))
    return pl.concat(found).group_by("key").agg(pl.col("phrase").min())


def _places(sieve: Array, keys: Array) -> tuple[Array, Array]:
    return (keys >> 3).view(np.int64) & (len(sieve) - 1), np.uint8(1) << (keys.astype(np.uint8) & 7)


def admit(sieve: Array, keys: Array) -> None:
    """Let these keys through a sieve: a power of two of bytes, with a bit for each key."""
    np.bitwise_or.at(sieve, *_places(sieve, keys))


def count(texts: pl.Series, sieve: Array) -> tuple[pl.DataFrame, int]:
    """The uses of each phrase that passes the sieve and the articles that contain it; and all tokens."""
    words, owners = _unbroken(tokenise(texts))
    positions, keys = np.arange(len(words.keys), dtype=np.int32), words.keys
    found = []
    for size in range(1, MOST_TOKENS + 1):
        places, bits = _places(sieve, keys)
        passed = np.flatnonzero(sieve[places] & bits)
        positions, keys = positions[passed], keys[passed]
        rows, first = number(keys)
        tally = np.zeros((len(first), 3), np.int32)
        _tally(rows, owners[positions], tally)
        found.append(pl.DataFrame({"key": keys[first], "count": tally[:, 0], "containing": tally[:, 1]}))
        positions, keys = lengthen(words, size + 1, positions, keys, positions)
    return pl.concat(found), len(words.keys)


@kernel
def _tally(rows: Array, articles: Array, tally: Array) -> None:
    """Columns: uses, articles, and the last article plus one."""
    for i in range(len(rows)):
        row = rows[i]
        tally[row, 0] += 1
        tally[row, 1] += tally[row, 2] != articles[i] + 1
        tally[row, 2] = articles[i] + 1
