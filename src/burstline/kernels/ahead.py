"""Compiling a large kernel in a second process, while this one compiles those that it needs sooner.

Numba compiles one function at a time, so a thread would not do. The two processes meet in the cache. Only the
command starts one: a program that imports the library may not be run by a Python that can be started again.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from burstline.kernels.cache import cache_root, has_code
from burstline.system import progress

COMPILING = "Compiling for this machine (first run only)"

_PROGRAM = "import gc, os; gc.disable(); from {} import rehearse; rehearse(); os._exit(0)"
_helpers: dict[str, "subprocess.Popen[bytes]"] = {}


@contextmanager
def compiling_ahead(module: str | None) -> Iterator[None]:
    """Run the module's `rehearse`, which calls its kernel with the usual types, unless the cache has it."""
    if module is None or os.cpu_count() == 1 or has_code(module):
        yield
        return
    # If it fails, this process compiles the kernel itself, and reports whatever is wrong.
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _PROGRAM.format(module)],
        env=os.environ | {"BURSTLINE_CACHE": str(cache_root())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as helper:
        _helpers[module] = helper
        try:
            yield
        finally:
            del _helpers[module]
            helper.kill()


def wait_for(module: str, meanwhile: Callable[[], object]) -> None:
    """Call this before the module's kernel, or both processes would compile it."""
    if (helper := _helpers.get(module)) and helper.poll() is None:
        meanwhile()
        progress.report(COMPILING)
        helper.wait()
