"""How functions become machine code.

A kernel sees arrays and numbers only, and allocates nothing: its Python caller does. That spares it
reference counting, which would otherwise dominate the inner loops, and halves the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from burstline import progress
from burstline.cache import cache_root, source_digest

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    # Numba only watches a kernel's own file. Naming the folder after its imports too keeps it fresh.
    folder = cache_root() / "code" / source_digest(function.__module__)
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = before


def inner(function: F) -> F:
    """Compile a function that only kernels call. Calling it from Python is a crash."""
    return cast(F, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return numba.void(array, index), generate


prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""Ask the processor to start loading array.flat[index], which a kernel will soon need."""


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("burstline."):
            progress.report("Compiling for this machine (first run only)")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
