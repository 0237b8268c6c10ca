"""Stems: a word's first six letters, less a final s. That suits most languages about equally."""

import numpy as np

from burstline.arrays import Array
from burstline.compiled import inner
from burstline.hashing import SEED, seal
from burstline.text.characters import APOSTROPHE, DIGIT, Alphabet, read
from burstline.text.tokens import add_letter

_LETTERS = 6
_S = ord("s")


@inner
def stem_key(key: np.uint64, text: Array, at: int, stop: int, letters: Alphabet) -> np.uint64:
    """The key of the stem of the word text[at:stop], whose own key is given."""
    if stop - at <= _LETTERS and text[stop - 1] | 32 != _S:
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
    if count < 4:  # too short to have a plural, or in a script without spaces
        return key
    return seal(shorter if last | 32 == _S else state)
