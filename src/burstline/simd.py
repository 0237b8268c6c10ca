"""Comparing sixteen numbers at once, which numba's own optimiser does not find."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros as _trailing_zeros
from numba.extending import intrinsic

LANES = 16


def _matches(_: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = ir.VectorType(data.type.pointee, LANES)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        wanted = builder.insert_element(vector(ir.Undefined), arguments[2], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))
        equal = builder.icmp_unsigned("==", builder.load(address, align=1), everywhere)
        return builder.zext(builder.bitcast(equal, ir.IntType(LANES)), ir.IntType(64))

    return numba.int64(array, numba.int64, array.dtype), generate


matches: Callable[[Any, Any, Any], int] = intrinsic(_matches)
"""For a contiguous array of whole numbers: bit i is set where array.flat[start + i] equals the value."""

lowest_bit: Callable[[int], int] = _trailing_zeros
