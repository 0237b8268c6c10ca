"""Bringing the state of a detector that was saved in an earlier format up to date."""

import numpy as np
import polars as pl

from burstline.detectors.contract import State
from burstline.posts import DAY, SCHEMA
from burstline.run.online.clock import NEVER, QUORUM, Clock
from burstline.run.online.repeats import Repeats

RELEASED = "released"  # marks a state whose method's part is still that of 0.1.0; see `Driver.upgraded`


def upgraded(state: State, version: int) -> State:
    if version < 2:
        state[RELEASED] = np.empty(0)
        # Only a method that works by window owed events. They are the `Detector`'s now, under the same name.
        state.setdefault("owed", np.frombuffer(b"[]", np.uint8))
        if "window" in state:  # such a method now learns the stream's language by itself
            state |= {"part_languages": state["languages"], "part": np.zeros(2, np.int64)}
        state |= _arrivals(state)
    return state


def _arrivals(state: State) -> State:
    """Version 1 kept no record of its clock, but the method's own posts show how well it is founded."""
    time, late = np.array(state["arrivals"]).tolist()[:2]
    clock, repeats = Clock(), Repeats()
    if time != NEVER:
        held = [pl.DataFrame(state[name])["time"] for name in ("archive_posts", "waiting") if name in state]
        times = pl.concat(held).to_physical().to_numpy()
        times = times[times >= time - DAY]
        clock = Clock.at(time, times, doubtful=len(times) < max(late, QUORUM))
        repeats.known_since = time
    counts = np.array([late, 0, 0])
    return {**clock.save(), **repeats.save(), "dissenting": SCHEMA.to_frame(), "arrivals": counts}
