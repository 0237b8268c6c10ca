"""What the compiled loop tells Python about a batch."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.closing import closes_at
from burstline.detectors.fused.memory.stories import Record
from burstline.detectors.fused.tuning import ALIKE, SLOTS, Tuning
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner

# Kinds of note.
REPORTED = 0  # `story` is now an event
ONGOING = 1  # `story` is now a topic
GROWN = 2  # an event or topic gained a post
MERGED = 3  # `story` is now part of `other`
ABSORBED = 4  # the same, for an event or topic
DEVELOPED = 5  # another story burst, and proved to be part of the event `story`

NOTE = np.dtype(
    [
        *((name, np.int64) for name in ("kind", "story", "other", "post", "onset")),
        *((name, np.float64) for name in ("evidence", "rate", "sameness", "closes")),
        ("marks", np.int64, ALIKE),
    ]
)


class Verdict(IntEnum):
    """How far a post's story got when the post joined it, from least to furthest."""

    NO_TERMS = 0  # the post has only stop words and links
    UNTESTED = 1  # the story was too small, or had been tested just before
    FEW_AUTHORS = 2  # too few authors had used its key terms together, in their own words
    USUAL = 3  # the evidence of a burst was below the threshold
    TOPIC = 4  # it is the stream's background
    RITUAL = 5  # it burst, but so it does at this time of the day or week
    BURST = 6  # it is an event


VERDICT = np.dtype(
    [
        ("outcome", np.int8),
        *((name, np.float32) for name in ("observed", "expected", "evidence", "threshold")),
    ],
    align=True,
)


class Journal(NamedTuple):
    stories: Array  # by post, down to `verdicts`
    novelty: Array
    counted: Array  # whether it counts as evidence
    exposure: Array  # of the stream so far; see `memory.rates`
    shares: Array  # of the stream's posts that its story has had, since the story began
    verdicts: Array
    notes: Array
    written: Array  # one number

    @staticmethod
    def room_for(posts: int) -> "Journal":
        notes = np.empty(3 * posts + SLOTS, NOTE)  # each story, old or new, is merged away once at most
        kinds = np.int64, np.float32, np.bool_, np.float64, np.float32, VERDICT
        return Journal._make([*(np.zeros(posts, kind) for kind in kinds), notes, np.zeros(1, np.int64)])


@inner
def note(out: Journal, kind: int, story: Record, other: int, post: int, tuning: Tuning) -> Record:
    entry = out.notes[out.written[0]]
    out.written[0] += 1
    entry["kind"], entry["story"], entry["other"], entry["post"] = kind, story["number"], other, post
    entry["closes"] = closes_at(story, tuning)
    # About the mean cosine of two of its posts.
    entry["sameness"] = (story["squares"] / story["own_squares"] - 1) / max(story["size"] - 1, 1)
    return entry
