"""A story's latest authors, who are the evidence of its bursts."""

import numpy as np

from burstline.detectors.fused.memory.stories import Record, Stories
from burstline.detectors.fused.tuning import KEPT_AUTHORS
from burstline.kernels.compiled import inner


@inner
def is_copy(stories: Stories, slot: int, wording: np.uint32) -> bool:
    copied = False
    for i in range(stories.facts[slot]["authors"]):
        copied |= stories.authors[slot, i]["wording"] == wording
    return copied


@inner
def add_author(stories: Stories, slot: int, author: Record, repeating: float) -> bool:
    """Return whether the author is new. The weight of one who is not is multiplied by `repeating`."""
    story, authors = stories.facts[slot], stories.authors[slot]
    for i in range(story["authors"]):
        if authors[i]["author"] == author["author"]:
            authors[i]["weight"] *= repeating
            return False
    at = min(story["authors"], KEPT_AUTHORS - 1)
    if story["authors"] == KEPT_AUTHORS and authors[at]["post"] > author["post"]:
        return False
    story["authors"] = at + 1
    while at and authors[at - 1]["post"] < author["post"]:
        authors[at] = authors[at - 1]
        at -= 1
    authors[at] = author
    return True
