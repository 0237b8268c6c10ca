"""Vectors: a few numbers that a kernel works on at once, where numba's own optimiser does not find the way.

On the left of + - * | & == < or >, a vector takes a like vector, or a number that stands for every lane. Its
length is a power of two. Its numbers are floats or unsigned, and keep their type. LLVM finds the
instructions for any processor.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16

Vector: TypeAlias = Any

_INSTRUCTIONS = {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.or_: "or_",
    operator.and_: "and_",
}
_COMPARISONS = {operator.eq: "==", operator.lt: "<", operator.gt: ">"}


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"vector({dtype} x {lanes})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(
            manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.lanes)
        )


def _rearranged(builder: Any, one: Any, other: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(one, other, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _like(context: Any, builder: Any, kind: _Vector, given: Any, value: Any) -> Any:
    """The value as a vector of this kind."""
    if isinstance(given, _Vector):
        return value
    number = context.cast(builder, value, given, kind.dtype)
    first = builder.insert_element(context.get_value_type(kind)(ir.Undefined), number, ir.IntType(32)(0))
    return _rearranged(builder, first, first, [0] * kind.lanes)


def _type_operator(operation: Any, _: Any) -> Any:
    def result(one: Any, other: Any) -> _Vector | None:
        if not isinstance(one, _Vector):
            return None
        return _Vector(types.boolean, one.lanes) if operation in _COMPARISONS else one

    return result


def _operate(operation: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    one, other = arguments[0], _like(context, builder, *signature.args, arguments[1])  # type: ignore[call-arg]
    floats = isinstance(signature.args[0].dtype, types.Float)
    if operation in _COMPARISONS:
        return (builder.fcmp_ordered if floats else builder.icmp_unsigned)(
            _COMPARISONS[operation], one, other
        )
    return getattr(builder, "f" * floats + _INSTRUCTIONS[operation])(one, other)


for _operation in (*_INSTRUCTIONS, *_COMPARISONS):
    type_callable(_operation)(partial(_type_operator, _operation))
    lower_builtin(_operation, _Vector, types.Any)(partial(_operate, _operation))


def _address(context: Any, builder: Any, array: Any, kind: _Vector, arguments: Any) -> Any:
    data = context.make_array(array)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), context.get_value_type(kind).as_pointer())


def _load(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    kind = _Vector(array.dtype, lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, kind, arguments), align=1)

    return kind(array, types.int64, lanes), generate


def _store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, vector, arguments), align=1)

    return types.void(array, types.int64, vector), generate


def _zeros_like(_: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, signature, arguments: arguments[0].type(None)


def _where(_: Any, truths: Any, yes: Any, no: Any) -> Any:
    kind = no if isinstance(no, _Vector) else yes if isinstance(yes, _Vector) else _Vector(yes, truths.lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        both = (_like(context, builder, kind, *given) for given in zip((yes, no), arguments[1:], strict=True))
        return builder.select(arguments[0], *both)

    return kind(truths, yes, no), generate


def _bits(_: Any, truths: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(truths.lanes)), ir.IntType(64))

    return types.int64(truths), generate


def _shifted(_: Any, vector: Any, first: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        filling = _like(context, builder, vector, first, arguments[1])
        return _rearranged(builder, arguments[0], filling, [vector.lanes, *range(vector.lanes - 1)])

    return vector(vector, first), generate


def _folding(combine: Callable[..., Any]) -> Any:
    """Combine halves until one number is left. The order is fixed, so every processor rounds alike."""

    def fold(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            rest, lanes = arguments[0], vector.lanes
            while lanes > 1:
                lanes //= 2
                low, high = (list(range(start, start + lanes)) for start in (0, lanes))
                rest = combine(builder, *(_rearranged(builder, rest, rest, half) for half in (low, high)))
            return builder.extract_element(rest, ir.IntType(32)(0))

        return vector.dtype(vector), generate

    return intrinsic(fold)


def _lowest_bit(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))  # with no bit set, it gives the width

    return bits(bits), generate


def _count_bits(_: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


load: Callable[[Any, Any, int], Vector] = intrinsic(prefer_literal=True)(_load)
"""So many lanes of a contiguous array, from array.flat[start]. No bounds are checked."""

store: Callable[[Any, Any, Vector], None] = intrinsic(_store)
zeros_like: Callable[[Vector], Vector] = intrinsic(_zeros_like)
where: Callable[[Vector, Any, Any], Vector] = intrinsic(_where)

bits: Callable[[Vector], int] = intrinsic(_bits)
"""Bit i is set where lane i of a comparison is true."""

shifted: Callable[[Vector, Any], Vector] = intrinsic(_shifted)
"""Each number moved up a lane, with a new one in the first."""

total: Callable[[Vector], float] = _folding(lambda builder, a, b: builder.fadd(a, b))
greatest: Callable[[Vector], int] = _folding(
    lambda builder, a, b: builder.select(builder.icmp_unsigned(">", a, b), a, b)
)

lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
count_bits: Callable[[int], int] = intrinsic(_count_bits)
