"""A SIMD value for kernels, for loops that the compiler does not vectorise by itself.

These are LLVM's portable vectors, which it splits to fit the machine's registers. They support
+, - and *, with each other and with numbers, and a product fuses with the sum that follows it.
The functions work only inside a kernel, and none of them checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model


class Vector(types.Type):  # type: ignore[misc]
    """numba's type for `lanes` floats in one value."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    """`define` gets the argument types, and returns the signature and what emits the code."""
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


def _address(context: Any, builder: Any, array: Any, arguments: Any, vector: Vector) -> Any:
    data = context.make_array(array)(context, builder, arguments[0]).data
    pointer = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointer)


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    number = context.cast(builder, value, kind, vector.dtype)
    empty = context.get_value_type(vector)(ir.Undefined)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * vector.lanes)


@instruction
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` (a constant) elements of a contiguous array, from the flat `index` on."""
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, arguments, vector)
        return builder.load(address, align=array.dtype.bitwidth // 8)

    return vector(array, types.int64, lanes), emit


@instruction
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector into a contiguous array, from the flat `index` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments, vector)
        builder.store(arguments[2], address, align=array.dtype.bitwidth // 8)

    return types.void(array, types.int64, vector), emit


@instruction
def exchange(_: Any, vector: Any, mask: Any) -> Any:
    """Lane i gets lane i ^ mask, for a constant mask."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = [lane ^ mask.literal_value for lane in range(vector.lanes)]
        return _shuffle(builder, arguments[0], lanes)

    return vector(vector, mask), emit


@instruction
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = context.get_constant(vector.dtype, 0.0)
        for lane in range(vector.lanes):
            element = builder.extract_element(arguments[0], ir.IntType(32)(lane))
            result = builder.fadd(result, element)
        return result

    return vector.dtype(vector), emit


def _define_operator(python_operator: Any, name: str) -> None:
    @instruction
    def apply(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = [
                _broadcast(context, builder, value, kind, vector)
                for value, kind in zip(arguments, signature.args, strict=True)
            ]
            return getattr(builder, name)(*operands, flags=["contract"])

        return vector(left, right), emit

    def choose(left, right):  # type: ignore[no-untyped-def]  # numba compares the annotations.
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None

    overload(python_operator)(choose)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
