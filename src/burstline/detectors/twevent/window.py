"""Segmented posts, in batches and then gathered by window."""

from collections.abc import Sequence
from typing import NamedTuple

from burstline.kernels.arrays import Array
from burstline.kernels.tally import Rows, tally
from burstline.text.phrase_model import PhraseModel
from burstline.text.segments import segment
from burstline.text.words import NOT_CONTENT, Words


class Segmented(NamedTuple):
    """Ids are those of the model. What it does not know is left out, and so are stop words."""

    languages: Array
    words: Rows
    segments: Rows

    def part(self, first: int, stop: int) -> "Segmented":
        return Segmented(
            self.languages[first:stop], self.words.part(first, stop), self.segments.part(first, stop)
        )


def between(batches: Sequence[Segmented], first: int, stop: int) -> list[Segmented]:
    """The parts of these batches that hold the posts first:stop of them all."""
    parts = []
    for batch in batches:
        size = len(batch.languages)
        if first < size and stop > 0:
            parts.append(batch.part(max(first, 0), min(stop, size)))
        first, stop = first - size, stop - size
    return parts


class Used(NamedTuple):
    """The distinct segments of a batch."""

    ids: Array
    holders: Array  # posts
    priors: Array  # Pr(s) in the language at large


def segment_batch(words: Words, model: PhraseModel, longest: int) -> tuple[Segmented, Used]:
    found = segment(words, model, longest, details=False)
    content = Rows(words.offsets, found.word_ids).where(
        (found.word_ids >= 0) & (words.flags & NOT_CONTENT == 0)
    )
    segments = Rows(found.offsets, found.ids).where(known := found.ids >= 0)
    _, ids, firsts, holders = tally([segments])
    return Segmented(words.languages, content, segments), Used(ids, holders, found.priors[known][firsts])
