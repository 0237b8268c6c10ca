"""All that the kernels remember of a stream, and the names under which it is saved."""

from typing import NamedTuple

import numpy as np

from burstline.detectors.fused.memory.history import History
from burstline.detectors.fused.memory.search import Index
from burstline.detectors.fused.memory.stories import AUTHOR, STORY, Stories
from burstline.detectors.fused.tuning import KEPT_EVENTS, MOST_TERMS
from burstline.kernels.arrays import Array

# A saved detector has names of its own for a few things.
_SAVED_STORY = np.dtype([("voices" if name == "authors" else name, kind) for name, kind, *_ in STORY.descr])
_SAVED_NAMES = {"stories_authors": "stories_voices", "search_sizes": "search_heft"}


class Memory(NamedTuple):
    stories: Stories
    search: Index
    history: History
    earlier: Array  # the slots of the latest events, newest first
    author: Array  # room for one
    places: Array  # room for the positions of a post's terms

    @staticmethod
    def new() -> "Memory":
        earlier = np.zeros(KEPT_EVENTS, np.int64)
        return Memory(
            Stories.new(),
            Index.new(),
            History.new(),
            earlier,
            np.zeros(1, AUTHOR),
            np.zeros(MOST_TERMS, np.int64),
        )

    def arrays(self) -> dict[str, Array]:
        """Views of what is saved, which restoring writes into."""
        parts = {
            "stories": self.stories._asdict() | {"facts": self.stories.facts.view(_SAVED_STORY)},
            "search": {"lists": self.search.lists, "sizes": self.search.sizes},
            "history": self.history._asdict(),
        }
        named = {f"{part}_{name}": array for part, arrays in parts.items() for name, array in arrays.items()}
        named["earlier"] = self.earlier
        return {_SAVED_NAMES.get(name, name): array for name, array in named.items()}
