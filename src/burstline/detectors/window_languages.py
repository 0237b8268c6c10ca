"""Giving a live stream's posts the languages that a windowed method gives them in a file.

The language of the posts just before breaks ties. A file's parts are read side by side, so that memory
starts afresh with each of them. Here it does so at the same posts.
"""

import numpy as np

from burstline.detectors.contract import State
from burstline.detectors.windows import period_of, spans
from burstline.kernels.arrays import Array
from burstline.posts import Posts
from burstline.settings import Settings, zone
from burstline.text.languages import infer, new_history
from burstline.text.tokens import tokenise


class WindowLanguages:
    def __init__(self, settings: Settings, part: int) -> None:
        """A part starts with each period, and after so many of its posts."""
        self._period, self._zone = period_of(settings.window_length), zone(settings.timezone)
        self._part, self._history = part, new_history()
        self._end = self._room = 0  # of the period, and the posts left in the part

    def infer(self, posts: Posts) -> Array:
        languages = np.empty(len(posts), np.int8)
        for _, end, first, stop in spans(posts, self._period, self._zone):
            while first < stop:
                if end != self._end or not self._room:
                    self._history, self._end, self._room = new_history(), end, self._part
                some = posts.slice(first, min(stop - first, self._room))
                languages[first : first + len(some)] = infer(
                    tokenise(some["text"]), some["lang"], self._history
                )
                first, self._room = first + len(some), self._room - len(some)
        return languages

    def save(self) -> State:
        return {"part_languages": self._history, "part": np.array([self._end, self._room])}

    def restore(self, state: State) -> None:
        self._history = np.array(state["part_languages"])
        self._end, self._room = np.array(state["part"]).tolist()
