"""What the compiled loop tells Python about a batch."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.bursts import Burst
from burstline.detectors.fused.memory.stories import Record
from burstline.detectors.fused.tuning import SLOTS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner

# Kinds of note.
REPORTED = 0  # `story` is now an event, which follows the story `other` unless that is -1
GROWN = 1  # a reported story gained a post
MERGED = 2  # `story` is now part of `other`
ABSORBED = 3  # the same, for a story that had been reported

NOTE = np.dtype(
    [
        *((name, np.int64) for name in ("kind", "story", "other", "post", "onset")),
        *((name, np.float64) for name in ("evidence", "rate", "sameness", "closes")),
    ]
)


class Verdict(IntEnum):
    """How far a post's story got when the post joined it, from least to furthest."""

    NO_TERMS = 0  # the post has only stop words and links
    SAME_AUTHOR = 1  # its author had spoken in the story already, so nothing was tested
    FEW_AUTHORS = 2
    UNTESTED = 3  # its authors were mostly copying, or no history came before them
    USUAL = 4  # the evidence of a burst was below the threshold
    RITUAL = 5  # it burst, but so it did at this time yesterday or last week
    BURST = 6  # it is an event


VERDICT = np.dtype(
    [
        ("outcome", np.int8),
        *((name, np.float32) for name in ("observed", "expected", "evidence", "threshold")),
    ],
    align=True,
)


class Journal(NamedTuple):
    stories: Array  # by post
    novelty: Array
    verdicts: Array
    notes: Array
    written: Array  # one number

    @staticmethod
    def room_for(posts: int) -> "Journal":
        notes = np.empty(3 * posts + SLOTS, NOTE)  # each story, old or new, is merged away once at most
        by_post = np.empty(posts, np.int64), np.empty(posts, np.float32), np.zeros(posts, VERDICT)
        return Journal(*by_post, notes, np.zeros(1, np.int64))


@inner
def note(out: Journal, kind: int, story: Record, other: int, post: int, burst: Burst, closes: float) -> None:
    entry = out.notes[out.written[0]]
    out.written[0] += 1
    entry["kind"], entry["story"], entry["other"], entry["post"] = kind, story["number"], other, post
    entry["onset"], entry["evidence"], entry["rate"] = burst.onset, burst.evidence, burst.rate
    entry["closes"] = closes
    # About the mean cosine of two of its posts.
    entry["sameness"] = (story["squares"] / story["own_squares"] - 1) / max(story["size"] - 1, 1)
