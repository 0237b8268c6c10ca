"""How functions become machine code.

A kernel sees arrays and numbers only, and allocates nothing: its Python caller does. That spares it
reference counting, which would otherwise dominate the inner loops, and halves the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils, event
from numba.extending import intrinsic

from burstline.kernels.cache import cache_root, source_digest
from burstline.system import progress

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


# Numba tests a signed index for being negative at every use. A name that holds both kinds becomes a float.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it could compile, a third of a short run. Kernels need none."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    compiled = numba.njit(**_OPTIONS)(function)
    # Numba only watches a kernel's own file. Naming the folder after its imports too keeps it fresh.
    folder = cache_root() / "code" / source_digest(function.__module__)
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled._cache = _Cache(function)
    finally:
        numba.config.CACHE_DIR = before
    return cast(F, compiled)


def inner(function: F) -> F:
    """Compile a function that only kernels call. Calling it from Python is a crash."""
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    # Numba would compile it once more for each constant that it is called with, such as a count's first 0.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda given, named: typed([*map(numba.types.unliteral, given)], named)
    return cast(F, compiled)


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


def _choose(_: Any, condition: Any, yes: Any, no: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(*arguments)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return yes(numba.boolean, yes, yes), generate


choose: Callable[[Any, T, T], T] = intrinsic(_choose)
"""`yes if condition else no`, in the type of `yes`. It is never made a branch, which chance would upset."""


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("burstline."):
            progress.report("Compiling for this machine (first run only)")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
