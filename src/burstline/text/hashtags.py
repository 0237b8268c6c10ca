"""Splitting a hashtag into words: at its capitals and digits, then into its likeliest listed words."""

from typing import NamedTuple

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner
from burstline.kernels.hashing import SEED, seal
from burstline.text.ascii import UNDERSCORE
from burstline.text.characters import DIGIT, LOWER, UPPER, Alphabet, add_letter, read
from burstline.text.lexicon import WEAK_FREQUENCY, Lexicon, frequency

LONGEST = 60  # characters; a longer hashtag stays whole
_FAMILIAR = 1e-6  # a word this common is never split, and only such words are split off
_LETTER_CHANCE = 1 / 12  # of each letter of an unlisted name, so that #Benalla is not Ben and Alla


class Splitter(NamedTuple):
    """Working space, by character of the hashtag."""

    codes: Array
    starts: Array  # bytes
    chances: Array  # of the best split from here to the end of the part
    ends: Array  # of the word that starts here

    @staticmethod
    def new() -> "Splitter":
        kinds = (np.int64, np.int64, np.float64, np.int64)
        return Splitter(*(np.zeros(LONGEST + 2, kind) for kind in kinds))


@inner
def split(
    text: Array, at: int, stop: int, letters: Alphabet, lexicon: Lexicon, language: int, space: Splitter
) -> int:
    """Fill `space` for the hashtag text[at:stop]. Return its number of characters, or 0 to keep it whole."""
    length = 0
    while at < stop:
        code, after = read(text, at, letters)
        if letters.classes[code] <= DIGIT:
            if length == LONGEST:
                return 0
            space.codes[length], space.starts[length] = code, at
            length += 1
        at = after
    space.starts[length], space.codes[length] = stop, 0
    if frequency(lexicon, language, key_of(space, 0, length, letters)) >= _FAMILIAR:  # #YouTube
        return 0
    start = 0
    for end in range(1, length + 1):
        if end == length or _is_boundary(text, space, end, letters):
            _split_part(start, end, letters, lexicon, language, space)
            start = end
    return length


@inner
def key_of(space: Splitter, start: int, end: int, letters: Alphabet) -> np.uint64:
    state = SEED
    for i in range(start, end):
        state = add_letter(state, space.codes[i], letters)
    return seal(state)


@inner
def _is_boundary(text: Array, space: Splitter, at: int, letters: Alphabet) -> bool:
    """Steve|Jobs, MTV|Awards, TDF|2018, world_|cup."""
    before, here = letters.classes[space.codes[at - 1]], letters.classes[space.codes[at]]
    if text[space.starts[at] - 1] == UNDERSCORE or (before == DIGIT) != (here == DIGIT):
        return True
    if at == 1 and before == LOWER:  # iPhone
        return False
    return bool(here == UPPER and (before == LOWER or letters.classes[space.codes[at + 1]] == LOWER))


@inner
def _split_part(
    start: int, stop: int, letters: Alphabet, lexicon: Lexicon, language: int, space: Splitter
) -> None:
    whole = frequency(lexicon, language, key_of(space, start, stop, letters))
    space.chances[start], space.chances[stop] = 0, 1
    if whole < _FAMILIAR and letters.classes[space.codes[start]] != DIGIT:
        for first in range(stop - 1, start - 1, -1):
            state, space.chances[first] = SEED, 0
            for end in range(first + 1, min(stop, first + 20) + 1):
                state = add_letter(state, space.codes[end - 1], letters)
                if space.chances[end]:
                    word = frequency(lexicon, language, seal(state))
                    familiar = word >= (_FAMILIAR if end - first > 2 else WEAK_FREQUENCY / 8)
                    if familiar and word * space.chances[end] > space.chances[first]:
                        space.chances[first], space.ends[first] = word * space.chances[end], end
    if space.chances[start] <= _LETTER_CHANCE ** float(stop - start):
        space.ends[start] = stop
