"""All that the kernels remember of a stream."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.past import Past, expect_post, expect_term, expect_use, expect_wording
from burstline.detectors.fused.memory.rates import Rates, expect_rate
from burstline.detectors.fused.memory.search import Index, expect_list
from burstline.detectors.fused.memory.stories import Stories
from burstline.detectors.fused.memory.terms import Terms
from burstline.detectors.fused.tuning import CENTROID_TERMS, KEPT_BURSTS, KEPT_USES, KEY_TERMS, MOST_TERMS
from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner, prefetch

BURST = np.dtype(
    [
        ("story", np.int64),
        ("hour", np.float64),  # when it was found
        ("posts", np.int64),  # so far
        ("usual", np.int64),  # of a ritual: the posts that it had before
        ("onset", np.int64),  # these three are those of `Burst`
        ("evidence", np.float64),
        ("rate", np.float64),
        ("keys", np.uint32, KEY_TERMS),
        ("terms", np.uint32, CENTROID_TERMS),
    ]
)


class Room(NamedTuple):
    """Working space."""

    weights: Array  # by term of a post, as are the next two
    usual: Array
    places: Array
    keys: Array  # of a story, as is the next
    key_places: Array
    hits: Array  # ages of posts
    authors: Array
    slots: Array
    votes: Array

    @staticmethod
    def new() -> "Room":
        kinds = (
            np.float32,
            np.float32,
            np.int64,
            np.uint32,
            np.int64,
            np.int64,
            np.uint32,
            np.int64,
            np.float64,
        )
        sizes = (*[MOST_TERMS] * 3, *[KEY_TERMS] * 2, *[KEPT_USES] * 4)
        return Room._make(map(np.zeros, sizes, kinds))


class Memory(NamedTuple):
    stories: Stories
    search: Index
    rates: Rates
    past: Past
    bursts: Array  # a ring
    burst_count: Array  # one number
    room: Room

    @staticmethod
    def new() -> "Memory":
        bursts = np.zeros(KEPT_BURSTS, BURST), np.zeros(1, np.int64)
        return Memory(Stories.new(), Index.new(), Rates.new(), Past.new(), *bursts, Room.new())

    def arrays(self) -> dict[str, Array]:
        """What is saved, and what restoring writes into."""
        parts = {
            "stories": self.stories._asdict(),
            "search": {"lists": self.search.lists, "sizes": self.search.sizes},
            "rates": self.rates._asdict(),
            "past": self.past._asdict(),
            "bursts": {"ring": self.bursts, "count": self.burst_count},
        }
        return {f"{part}_{name}": array for part, arrays in parts.items() for name, array in arrays.items()}


@inner
def expect(memory: Memory, terms: Terms, post: int, number: int) -> None:
    """Ask for the memory that this post and the next will soon need."""
    for term in terms.keys[terms.offsets[post] : terms.offsets[post + 1]]:
        expect_use(memory.past, term)
    expect_post(memory.past, number)
    prefetch(terms.marks, post * MOST_TERMS)
    post = min(post + 1, len(terms.wordings) - 1)
    expect_wording(memory.past, terms.wordings[post])
    for term in terms.keys[terms.offsets[post] : terms.offsets[post + 1]]:
        expect_rate(memory.rates, term)
        expect_list(memory.search, term)
        expect_term(memory.past, term)
