"""Segmented posts, in batches and then gathered by window."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from burstline.arrays import Array, offsets_of
from burstline.detectors.tally import count_holders, renumber
from burstline.text.segments import PhraseModel, segment
from burstline.text.words import NOT_CONTENT, Words


class Segmented(NamedTuple):
    languages: Array
    word_offsets: Array
    words: Array  # ids of the model; -1 for stop words, and for words that it does not know
    offsets: Array
    segments: Array  # ids of the model, or -1
    priors: Array  # by segment, like `segments`

    @staticmethod
    def of(words: Words, model: PhraseModel, longest: int) -> "Segmented":
        found = segment(words, model, longest)
        found.word_ids[words.flags & NOT_CONTENT != 0] = -1
        return Segmented(
            words.languages, words.offsets, found.word_ids, found.offsets, found.ids, found.priors
        )

    def holders(self) -> tuple[Array, Array]:
        """The segments that occur, and how many posts hold each."""
        local, first = renumber(self.segments)
        return self.segments[first], count_holders(self.offsets, local, len(first))

    def part(self, first: int, stop: int) -> "Segmented":
        word_offsets, offsets = self.word_offsets[first : stop + 1], self.offsets[first : stop + 1]
        words, segments = slice(word_offsets[0], word_offsets[-1]), slice(offsets[0], offsets[-1])
        return Segmented(
            self.languages[first:stop],
            word_offsets - word_offsets[0],
            self.words[words],
            offsets - offsets[0],
            self.segments[segments],
            self.priors[segments],
        )

    @staticmethod
    def joined(parts: Sequence["Segmented"]) -> "Segmented":
        if len(parts) == 1:
            return parts[0]
        return Segmented(
            np.concatenate([part.languages for part in parts]),
            offsets_of(np.concatenate([np.diff(part.word_offsets) for part in parts])),
            np.concatenate([part.words for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.segments for part in parts]),
            np.concatenate([part.priors for part in parts]),
        )
