"""One post of each wording in a sample, and how its words stand beside each other."""

from typing import NamedTuple

import numpy as np

from burstline.describe.background import pair_keys
from burstline.describe.sample import Sample, evenly_by_group, letters_at
from burstline.kernels.arrays import Array, offsets_of, row_of_items
from burstline.kernels.hashing import number, spread
from burstline.kernels.tally import Rows, count_holders
from burstline.text.ascii import BLANK, COLON, HYPHEN, SLASH
from burstline.text.characters import UPPER, alphabet
from burstline.text.tokens import NUMBER, STARTS
from burstline.text.words import NOT_CONTENT, Words

_MOST = 48  # wordings of a group, which tell a word's share to within about 0.07


class Wordings(NamedTuple):
    words: Words
    # By post:
    groups: Array
    authors: Array  # numbered apart in each group
    # By word:
    owners: Array  # its group
    tokens: Array  # the sample's token that it is, or is a part of
    capitals: Array
    attached: Array  # to the word before, as in a hashtag, "e-mail" or "6:30"; with a last row of False

    def holders(self, positions: Array, ids: Array, size: int) -> tuple[Array, Array]:
        """Given ids in range(size) at these words, how many wordings and how many authors use each."""
        rows = Rows(np.searchsorted(positions, self.words.offsets), ids)
        return count_holders(rows, size), count_holders(rows, size, self.authors)


def wording_keys(words: Words) -> Array:
    """Equal for the posts that have the same content words."""
    sums = np.cumsum(np.append(np.uint64(0), words.keys * (words.flags & NOT_CONTENT == 0)))
    return np.diff(sums[words.offsets])


def wordings_of(sample: Sample, authors: Array) -> Wordings:
    """`authors` has a key for each post of the sample."""
    groups = row_of_items(sample.groups)
    posts = number(wording_keys(sample.words) ^ spread(groups + 1))[1]
    posts = evenly_by_group(posts, groups, _MOST)

    firsts, lengths = sample.words.offsets[posts], np.diff(sample.words.offsets)[posts]
    offsets = offsets_of(lengths)
    words = words_at(sample.words, np.arange(offsets[-1]) + np.repeat(firsts - offsets[:-1], lengths))
    text, starts = sample.tokens.text, words.spans[:, 0]
    tokens = np.searchsorted(sample.tokens.starts, starts, "right") - 1
    attached = _attached(text, words, tokens)
    words.flags[_after_dashes(text, words, attached)] |= STARTS
    return Wordings(
        words._replace(offsets=offsets, languages=words.languages[posts], reposts=words.reposts[posts]),
        groups[posts],
        number(pair_keys(groups[posts], authors[posts].astype(np.uint32)))[0],
        np.repeat(groups[posts], lengths),
        tokens,
        alphabet().classes[letters_at(text, starts)] == UPPER,
        attached,
    )


def words_at(words: Words, positions: Array) -> Words:
    """Only these words. What is kept by post stays as it was."""
    columns = (words.keys, words.flags, words.frequencies, words.stems, words.spans)
    keys, flags, frequencies, stems, spans = (column.take(positions, axis=0) for column in columns)
    return words._replace(keys=keys, flags=flags, frequencies=frequencies, stems=stems, spans=spans)


def _attached(text: Array, words: Words, tokens: Array) -> Array:
    attached, (starts, ends) = np.zeros(len(tokens) + 1, np.bool_), words.spans.T
    attached[1:-1] = tokens[1:] == tokens[:-1]
    close = np.flatnonzero((starts[1:] == ends[:-1] + 1) & (text[ends[:-1]] != BLANK))
    marks, is_number = text[ends[close]], words.flags[close] & NUMBER != 0
    attached[close + 1] |= (marks == HYPHEN) | is_number & np.isin(marks, (COLON, SLASH))
    return attached


def _after_dashes(text: Array, words: Words, attached: Array) -> Array:
    """The words that follow a hyphen with a space beside it, which no phrase should cross."""
    starts = words.spans[:, 0].astype(np.int64)
    near = np.flatnonzero((text[starts - 1] == HYPHEN) | (text[starts - 2] == HYPHEN))
    return near[~attached[near]]
