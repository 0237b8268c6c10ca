"""Which posts have come lately, so that each counts once."""

import numpy as np

from burstline.detectors.contract import State
from burstline.kernels.arrays import Array
from burstline.kernels.hashing import empty_index, enter_all, find_all, number
from burstline.run.online.clock import LATENESS, NEVER

GENERATION = 1 << 17  # posts


class Repeats:
    """Keys, in generations. One is forgotten when a newer one is full, and its posts would be late anyway."""

    def __init__(self) -> None:
        self._indexes = [empty_index(GENERATION)]
        self._ends: list[int] = []  # the clock as each full one ended
        self._count = 0  # in the newest
        self.known_since = NEVER  # no post that came after this time is forgotten

    @property
    def is_full(self) -> bool:
        return self._count == GENERATION

    def enter(self, keys: Array) -> tuple[Array, int]:
        """The positions of the new keys, and how many it went through: it stops where a generation ends."""
        new = number(keys)[1] if len(keys) > 1 else np.arange(len(keys))
        for index in self._indexes:
            new = new[find_all(index, keys[new]) < 0]
        room = GENERATION - self._count
        new, done = new[:room], int(new[room - 1]) + 1 if len(new) >= room else len(keys)
        enter_all(self._indexes[-1], keys[new], self._count)
        self._count += len(new)
        return new, done

    def age(self, clock: int) -> None:
        """Call this after each `enter`, once the new posts have moved the clock."""
        if not self.is_full:
            return
        while self._ends and not clock - LATENESS <= self._ends[0] <= clock:
            self.known_since = self._ends.pop(0)
            del self._indexes[0]
        self._indexes.append(empty_index(GENERATION))
        self._ends.append(clock)
        self._count = 0

    def save(self) -> State:
        facts = np.array([self._count, self.known_since, *self._ends])
        return {"repeats": facts, "repeats_indexes": np.stack(self._indexes)}

    def restore(self, state: State) -> None:
        self._count, self.known_since, *self._ends = np.array(state["repeats"]).tolist()
        self._indexes = [empty_index(GENERATION) for _ in range(len(self._ends) + 1)]
        for index, saved in zip(self._indexes, np.asarray(state["repeats_indexes"]), strict=True):
            index[:] = saved
