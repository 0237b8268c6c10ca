"""Settings for the whole process. The command owns its process; the library leaves its host's alone."""

import atexit
import gc
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def tuned() -> Iterator[None]:
    """Enter this before numpy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that we need
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # The exit handler that is registered first runs last, once temporary copies of the posts have gone.
    terminated: list[int] = []
    atexit.register(lambda: signal.raise_signal(signal.SIGTERM) if terminated else None)

    def unwind(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        terminated.append(number)
        raise SystemExit(128 + number)

    signal.signal(signal.SIGTERM, unwind)
    yield
    gc.freeze()  # or Python spends longer on taking its objects apart than a short run spends on the posts
