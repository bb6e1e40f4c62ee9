"""Sixteen 32-bit words as one value inside a numba kernel, with arithmetic that wraps.

LLVM maps such a value to the machine's vector registers, whatever their width. Left to itself it vectorises only
long, simple loops, and the Mersenne Twister's are neither. The operators take a vector or a whole number on the right.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
Vector = Any

_WORD = ir.IntType(32)
_WORDS, _FLOATS = ir.VectorType(_WORD, WIDTH), ir.VectorType(ir.FloatType(), WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORDS)


_VECTOR = _VectorType()


def _repeated(builder: Any, value: Any) -> Any:
    shape = ir.VectorType(value.type, WIDTH)
    first = builder.insert_element(shape(ir.Undefined), value, _WORD(0))
    return builder.shuffle_vector(first, first, _WORDS(None))


def _instruction(emit: Callable[..., Any], gives: Any = _VECTOR) -> Any:
    """A function of two arguments, for kernels. `emit` gets LLVM's builder and both of them as vectors."""

    def typed(_: Any, left: Any, right: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def widened(value: Any, kind: Any) -> Any:
                if isinstance(kind, types.Integer):
                    value = context.cast(builder, value, kind, types.uint32)
                return value if kind == _VECTOR else _repeated(builder, value)

            return emit(builder, *map(widened, values, signature.args))

        return gives(left, right), build

    return intrinsic(typed)


def _define(symbol: Any, name: str) -> None:
    instruction = _instruction(lambda builder, left, right: getattr(builder, name)(left, right))

    def choose(left: Any, right: Any) -> Any:
        return (lambda left, right: instruction(left, right)) if left == _VECTOR else None

    choose.__annotations__.clear()  # numba wants the same signature as that of the function that it returns.
    overload(symbol)(choose)


for _symbol, _name in {
    operator.add: "add",
    operator.sub: "sub",
    operator.mul: "mul",
    operator.mod: "urem",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define(_symbol, _name)

minimum = _instruction(lambda builder, a, b: builder.select(builder.icmp_unsigned("<", a, b), a, b))
where_odd = _instruction(
    lambda builder, a, b: builder.select(
        builder.trunc(a, ir.VectorType(ir.IntType(1), WIDTH)), b, _WORDS(None)
    )
)
"""b where a is odd, and 0 elsewhere."""
below = _instruction(
    lambda builder, a, b: builder.bitcast(builder.icmp_unsigned("<", a, b), ir.IntType(WIDTH)), types.uint16
)
"""A number with one bit for each place, set where a < b."""
scaled = _instruction(
    lambda builder, a, b: builder.fptosi(builder.fmul(builder.sitofp(a, _FLOATS), b), _WORDS)
)
"""a, which is below 2^31, times the float32 b, rounded towards 0."""


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, values[0])
    place = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(words.data, [place]), _WORDS.as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, words: Any, place: Any) -> Any:
    """From a contiguous uint32 array, counting places in memory's order. Bounds are not checked."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _VECTOR(words, place), build


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, words: Any, place: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(words, place, vector), build
