"""The words and phrases that a group's wordings share, without those that are fragments of longer ones."""

from typing import NamedTuple

import numpy as np

from burstline.describe.background import pair_keys
from burstline.describe.wordings import Wordings
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import find_all, number, spread
from burstline.text.ngrams import LONGEST, LONGEST_LEARNT, lengthen
from burstline.text.tokens import HASHTAG, NUMBER
from burstline.text.words import NOT_CONTENT
from burstline.wikipedia.phrases import Wiki, phrase_index

MOSTLY = 2 / 3  # of its uses lie in one longer phrase, if a phrase is a fragment of that
_LOW = 2**32 - 1


class Shared(NamedTuple):
    """Runs of words, by row. Runs of one group with the same stems are one."""

    firsts: Array  # the word at which its best use starts
    sizes: Array
    uses: Array
    wordings: Array
    authors: Array
    gains: Array  # Twevent's newsworthiness, Definition 3
    listed: Array  # by Wikipedia
    whole: Array  # can it stand alone?


def shared_phrases(wordings: Wordings, wiki: Wiki) -> tuple[Shared, Array]:
    """Single words come first. Also return each word's row, which is -1 if it is not shared."""
    words, (index, table) = wordings.words, phrase_index(wiki)
    own = words._replace(keys=pair_keys(wordings.owners, words.stems))
    positions, stems, keys = np.arange(len(own.keys), dtype=np.int32), own.keys, words.keys
    tight, least = _tight(wordings), np.full(wordings.groups.max(initial=0) + 1, 2)
    levels: list[Shared] = []
    rows_at: list[Array] = []  # for each size, the row of the run that starts at each word
    for size in range(1, LONGEST + 1):
        ids, seen = number(stems)
        holders, authors = wordings.holders(positions, ids, len(seen))
        owners = wordings.owners[positions[seen]]
        if size == 1:  # a group that shares no word is named by any
            least[np.bincount(owners, (holders > 1) & _is_content(words.flags[seen]), len(least)) == 0] = 1
        kept = holders >= least[owners]
        live = np.flatnonzero(kept[ids])
        rows, count = (np.cumsum(kept, dtype=np.int32) - 1)[ids[live]], int(kept.sum())
        positions, stems, keys = positions[live], stems[live], keys[live]

        best, is_clean = _best_uses(wordings, size, positions, keys, rows, count)
        firsts, entries = positions[best], find_all(index, keys[best])
        gains = np.where(entries >= 0, np.expm1(table.link_probabilities[entries]), 0)
        listed = gains > 0
        whole = is_clean & _may_stand(wordings, size, firsts, listed)
        if levels:
            shorter = levels[-1]
            for part, joint in ((0, size - 1), (1, 1)):  # without its last word, and without its first
                parts = rows_at[-1][firsts + part]
                gains = np.maximum(gains, shorter.gains[parts])
                goes_on = np.bincount(rows, tight[positions + joint], count) > MOSTLY * shorter.uses[parts]
                shorter.whole[parts[goes_on & ~shorter.listed[parts] & (size > 2)]] = False
        counts = np.bincount(rows, minlength=count), holders[kept], authors[kept]
        levels.append(Shared(firsts, np.full(count, size), *counts, gains, listed, whole))
        rows_at.append(np.full(len(own.keys), -1, np.int32))
        rows_at[-1][positions] = rows
        keys = lengthen(words, size + 1, positions, keys, rows)[1]
        positions, stems = lengthen(own, size + 1, positions, stems, rows)
    return Shared(*map(np.concatenate, zip(*levels, strict=True))), rows_at[0]


def _is_content(flags: Array) -> Array:
    return np.asarray(flags & NOT_CONTENT == 0)


def _tight(wordings: Wordings) -> Array:
    """Does each word carry on from the one before? A stop word or a change of case marks an edge."""
    tight, content = wordings.attached[:-1].copy(), _is_content(wordings.words.flags)
    alike = (wordings.capitals[1:] == wordings.capitals[:-1]) & content[1:] & content[:-1]
    tight[1:] |= alike & (np.diff(wordings.tokens) == 1)
    return tight


def _best_uses(
    wordings: Wordings, size: int, positions: Array, keys: Array, rows: Array, count: int
) -> tuple[Array, Array]:
    """For each row, the use to spell it by, and whether that cuts no hashtag or hyphenated word.

    Running text is best, then a hashtag with capitals, and then the commonest inflection.
    """
    lasts, flags = positions + size - 1, wordings.words.flags
    clean = ~(wordings.attached[positions] | wordings.attached[lasts + 1])
    plain = (flags[positions] | flags[lasts]) & HASHTAG == 0
    merit = clean * np.where(plain, 3, 1 + wordings.capitals[lasts])
    forms = number(keys ^ spread(rows))[0]
    best = np.zeros(count, np.int64)
    np.maximum.at(best, rows, merit << 60 | np.bincount(forms)[forms] << 32 | _LOW - np.arange(len(rows)))
    return _LOW - (best & _LOW), best >> 60 > 0


def _may_stand(wordings: Wordings, size: int, firsts: Array, listed: Array) -> Array:
    """Wikipedia's phrases may, and hashtags. Others must be short and have no stop word at an end.

    With a stop word inside and a number at an end, it is a piece of a clause. A proper name may be longer,
    though not of the greatest length, since nothing would show that it ends there.
    """
    flags, lasts = wordings.words.flags[firsts + np.arange(size)[:, None]], firsts + size - 1
    content, tokens = _is_content(flags), wordings.tokens[lasts] - wordings.tokens[firsts] + 1
    stops = tokens - (content | (flags & NUMBER != 0)).sum(axis=0)
    is_firm = (stops <= 0) | (stops == 1) & content[0] & content[-1]
    is_short = np.maximum(tokens, size) <= LONGEST_LEARNT + (
        wordings.capitals[firsts] & wordings.capitals[lasts]
    )
    return np.asarray(content.any(axis=0) & (listed | (tokens == 1) | is_firm & is_short))
