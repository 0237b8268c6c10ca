"""Settings for the whole process. The command owns its process; the library leaves its host's alone."""

import ctypes
import gc
import os
import sys

# glibc's names for them
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune() -> None:
    """Call this before numpy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that we need
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    # Each batch frees arrays that the next needs again. One pool that keeps them lowers the peak of memory.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_ARENA_MAX, 1)
