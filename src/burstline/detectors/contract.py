"""What every streaming detector does. Time is the posts' time, and the size of a batch changes nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import polars as pl

from burstline.findings import Found
from burstline.kernels.arrays import Array
from burstline.posts import Posts
from burstline.text.words import Words

State: TypeAlias = dict[str, Array | pl.DataFrame]
"""Plain arrays and tables, which can be stored without pickle. They are only good until the next `add`."""

NO_MERGES = np.empty((0, 2), np.int64)


class Placement(NamedTuple):
    """Where the posts of a batch went. A story's number is its founding post's in the stream, from 0."""

    stories: Array  # by post, as it arrived
    novelty: Array  # by post: higher is newer
    merges: Array  # rows of (story, the story that it became part of), in order


class StreamingDetector(Protocol):
    def add(self, posts: Posts, words: Words) -> Placement:
        """Take the next posts, none of them earlier than those before."""

    def changes(self, *, new_only: bool = False) -> Found:
        """The findings that are new or have changed since they were last returned.

        With `new_only`, it may leave out those that have only grown since. But no opening or absorption may
        come in a later call than an event that was detected after it.
        """

    def closed(self) -> Callable[[], Found]:
        """Just the changed findings that can change no more, so that a file's events are described once.

        They are made on calling the result, which another thread may do while the detector goes on.
        """

    def finish(self) -> Found:
        """End the stream, and return the findings that are still owed."""

    def notes(self) -> list[str]:
        """Sentences for the user, such as why there is no event."""

    def forget(self, ids: Sequence[str], authors: Sequence[str]) -> None:
        """Blank the text, links and author of these posts. Detection, ids and counts stay as they were."""

    def held_ids(self) -> pl.Series:
        """The posts that are part of an open event, or may yet be."""

    @property
    def open_stories(self) -> int: ...

    @property
    def warming_up(self) -> bool:
        """Whether it still lacks a past to compare with."""

    def save(self) -> State: ...

    def restore(self, state: State) -> None:
        """Go on from a state saved by a detector with the same settings. Its arrays are copied."""
