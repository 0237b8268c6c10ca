"""Settings for the whole process. The command owns its process; the library leaves its host's alone."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def tuned() -> Iterator[None]:
    """Enter this before numpy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that we need
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    yield
    gc.freeze()  # or Python spends longer on taking its objects apart than a short run spends on the posts
