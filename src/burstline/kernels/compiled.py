"""How functions become machine code.

A kernel sees arrays and numbers only, and allocates nothing: its Python caller does. That spares it
reference counting, which would otherwise dominate the inner loops, and halves the time to compile.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import event  # numba's documented Event API
from numba.extending import intrinsic, register_jitable

from burstline.kernels.ahead import COMPILING
from burstline.kernels.cache import cache_root, code_folder, seal_code, unwritable
from burstline.system import progress

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


# Numba tests a signed index for being negative at every use. A name that holds both kinds becomes a float.
unsigned = cast(Callable[[Any], int], np.uint64)
signed = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep the result on disk."""
    folder = code_folder(function.__module__)
    # Numba reads this setting as it decorates, so the rest of the program keeps its own.
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(F, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = before


def inner(function: F) -> F:
    """Let kernels call a function, which is compiled into each of them.

    Called from Python it runs as Python, and raises NotImplementedError if it reaches a vector, `choose` or
    `prefetch`.
    """
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        options = [ir.IntType(32)(option) for option in (0, 3, 1)]  # read, keep, data
        shape = ir.FunctionType(ir.VoidType(), [given.type for given in (address, *options)])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=shape), [address, *options])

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


_unsealed = threading.local()  # `module` is that of the kernel that this thread has just compiled


class _Compiling(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("burstline."):
            progress.report(COMPILING)

    def on_end(self, ended: Any) -> None:
        dispatcher = ended.data["dispatcher"]
        if dispatcher.stats.cache_path and dispatcher.py_func.__module__.startswith("burstline."):
            # An error that the caller is in the middle of handling is no failure to save.
            _unsealed.module, _unsealed.handled = dispatcher.py_func.__module__, sys.exception()


class _Saving(event.Listener):  # type: ignore[misc]
    """Numba saves a kernel between compiling it and letting go of the compiler's lock."""

    def on_start(self, started: Any) -> None:
        pass

    def on_end(self, ended: Any) -> None:
        if module := vars(_unsealed).pop("module", None):
            if isinstance(error := sys.exception(), OSError) and error is not _unsealed.handled:
                raise unwritable(cache_root(), error) from None
            seal_code(module)


event.register("numba:compile", _Compiling())
event.register("numba:compiler_lock", _Saving())
