"""A forked process inherits polars' thread pools without their threads, and would wait on them for ever."""

import os
import sys
import threading

import polars as pl

from burstline.errors import BurstlineError

_PATIENCE = 10  # seconds, for work that takes a millisecond
_working_in: int | None = None  # the id of the process in which polars has run


def require_threads() -> None:
    """Call this before work with polars, wherever a user's program may come in."""
    global _working_in
    if _working_in == os.getpid():
        return
    if _working_in is not None or (_is_worker() and not _polars_answers()):
        raise BurstlineError(
            "This process was forked after polars had started its threads, so it cannot run Burstline. "
            'Start workers with multiprocessing.get_context("spawn"), or use threads.'
        )
    _working_in = os.getpid()


def _is_worker() -> bool:
    return "multiprocessing" in sys.modules and sys.modules["multiprocessing"].parent_process() is not None


def _polars_answers() -> bool:
    """The parent may have used polars by itself, and nothing but trying shows that."""
    query = pl.LazyFrame({"a": [2, 1], "b": [1, 2]}).group_by("a").sum().sort("b")
    probe = threading.Thread(target=query.collect, daemon=True)
    probe.start()
    probe.join(_PATIENCE)
    return not probe.is_alive()
