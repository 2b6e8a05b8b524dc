"""Float vectors of a fixed width that compiled code keeps in registers.

Numba unrolls a short loop of known length and then leaves it scalar. With these, a kernel adds
and multiplies whole rows, and LLVM picks the instructions that the CPU has. Nothing here checks
bounds, and arrays must be contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FLAGS = ("reassoc", "contract")
_CACHE_LINE = 64


class Lanes(types.Type):
    """Supports +, - and *, with other lanes or with a number on the right."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(_FLOAT, lanes.width))


def _instruction(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function` gets the types of a call, and returns its signature and a writer of its code."""
    return intrinsic(prefer_literal=True)(function)


def _address(context: Any, builder: Any, kind: Any, array: Any, width: int) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    element = context.get_data_type(kind.dtype)
    return builder.bitcast(data, ir.VectorType(element, width).as_pointer())


def _spread(builder: Any, number: Any, width: int) -> Any:
    lanes = builder.insert_element(ir.VectorType(_FLOAT, width)(None), number, _INT(0))
    return builder.shuffle_vector(lanes, lanes, ir.VectorType(_INT, width)(None))


@_instruction
def zeros(typer: Any, width: Any) -> Any:
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda context, *_: context.get_value_type(lanes)(None)


@_instruction
def load(typer: Any, array: Any, width: Any) -> Any:
    """The first `width` items of a float32 or int8 array."""
    lanes = Lanes(width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = builder.load(_address(context, builder, array, values[0], lanes.width), align=1)
        is_float = array.dtype == types.float32
        return row if is_float else builder.sitofp(row, context.get_value_type(lanes))

    return lanes(array, width), emit


@_instruction
def store(typer: Any, array: Any, lanes: Any) -> Any:
    """Write to the start of a float32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], _address(context, builder, array, values[0], lanes.width), align=1)

    return types.void(array, lanes), emit


@_instruction
def positive(typer: Any, lanes: Any) -> Any:
    """Each lane, or 0 if it is less."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        zero = values[0].type(None)
        return builder.select(builder.fcmp_ordered(">", values[0], zero), values[0], zero)

    return lanes(lanes), emit


@_instruction
def dot(typer: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_FLOAT, [_FLOAT, values[0].type])
        name = f"llvm.vector.reduce.fadd.v{left.width}f32"
        total = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(
            total, [_FLOAT(-0.0), builder.fmul(*values, flags=_FLAGS)], fastmath=_FLAGS
        )

    return types.float32(left, right), emit


@_instruction
def prefetch(typer: Any, array: Any, row: Any) -> Any:
    """Start to cache a record, an item, or 128 bytes of a row. One out of bounds does no harm."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        view = context.make_array(array)(context, builder, values[0])
        offset = builder.mul(builder.extract_value(view.strides, 0), values[1])
        start = builder.gep(builder.bitcast(view.data, cgutils.voidptr_t), [offset])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        size = (
            array.dtype.size if isinstance(array.dtype, types.Record) else array.ndim * _CACHE_LINE
        )
        for line in range(0, size, _CACHE_LINE):
            builder.call(fetch, [builder.gep(start, [_INT(line)]), _INT(0), _INT(3), _INT(1)])

    return types.void(array, types.intp), emit


@_instruction
def lowest_bit(typer: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return bits(bits), lambda context, builder, _, values: builder.cttz(values[0], cgutils.true_bit)


def _define(instruction: str, *operators: Callable[..., Any]) -> None:
    @_instruction
    def apply(typer: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            other = values[1] if right == left else _spread(builder, values[1], left.width)
            return getattr(builder, instruction)(values[0], other, flags=_FLAGS)

        return left(left, right if right == left else types.float32), emit

    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures.
        return (lambda left, right: apply(left, right)) if isinstance(left, Lanes) else None

    options: Any = {"_nrt": False, "forceinline": True}
    for function in operators:
        overload(function, jit_options=options)(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
