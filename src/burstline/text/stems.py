"""Stems: a word's first six letters, less a final s. That suits most languages about equally."""

import numpy as np

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import choose, inner, unsigned
from burstline.kernels.hashing import SEED, extend, seal
from burstline.text.ascii import SMALL, S, letters_from
from burstline.text.characters import APOSTROPHE, DIGIT, Alphabet, read
from burstline.text.tokens import add_letter

_LETTERS = 6
_SHORTEST_PLURAL = 4


@inner
def stem_key(key: np.uint64, text: Array, at: int, stop: int, letters: Alphabet) -> np.uint64:
    """The key of the stem of the word text[at:stop], whose own key is given."""
    size, plural = stop - at, text[unsigned(stop - 1)] | SMALL == S
    if letters_from(text, at) >= min(size, _LETTERS + 1):  # the same, with no branch to guess
        state, kept = SEED, size - (plural & (size >= _SHORTEST_PLURAL))
        for i in range(_LETTERS):
            state = choose(i < kept, extend(state, text[unsigned(at + i)] | SMALL), state)
        return seal(state)
    if size <= _LETTERS and not plural:
        return key
    state, shorter, count, last = SEED, SEED, 0, 0
    while at < stop:
        code, at = read(text, at, letters)
        if letters.classes[code] == APOSTROPHE:
            break
        if letters.classes[code] <= DIGIT:
            if count == _LETTERS:
                return seal(state)
            state, shorter, count, last = add_letter(state, code, letters), state, count + 1, code
    if count < _SHORTEST_PLURAL:  # too short to have a plural, or in a script without spaces
        return key
    return seal(shorter if last | SMALL == S else state)
