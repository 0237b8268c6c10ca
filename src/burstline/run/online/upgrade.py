"""Bringing the state of a detector that was saved in an earlier format up to date."""

import numpy as np

from burstline.detectors.contract import State


def upgraded(state: State, version: int) -> State:
    if version < 2:
        # Only a method that works by window owed events. They are the `Detector`'s now, under the same name.
        state.setdefault("owed", np.frombuffer(b"[]", np.uint8))
        if "window" in state:  # such a method now learns the stream's language by itself
            state |= {"part_languages": state["languages"], "part": np.zeros(2, np.int64)}
    return state
