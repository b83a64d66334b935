"""A SIMD value for kernels, for loops that the compiler does not vectorise by itself.

These are LLVM's portable vectors, which it splits to fit the machine's registers. They support
+, +=, -, * and /, with each other and with numbers. A product fuses with the sum that follows it.
The functions work only inside a kernel, and none of them checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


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


def lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A code generator from `emit(builder, *vectors)`. Numbers are repeated in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = signature.return_type

        def as_vector(value: Any, kind: Any) -> Any:
            if isinstance(kind, Vector):
                return value
            element = context.cast(builder, value, kind, result.dtype)
            empty = context.get_value_type(result)(ir.Undefined)
            first = builder.insert_element(empty, element, ir.IntType(32)(0))
            return _shuffle(builder, first, [0] * result.lanes)

        return emit(builder, *map(as_vector, arguments, signature.args))

    return generate


def _vector_among(*kinds: Any) -> Vector | None:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


def _call(builder: Any, name: str, vector: Vector, result: Any, *values: Any, **flags: Any) -> Any:
    """Call the form of an LLVM intrinsic that takes this kind of vector."""
    signature = ir.FunctionType(result, [value.type for value in values])
    full_name = f"llvm.{name}.v{vector.lanes}f{vector.dtype.bitwidth}"
    function = cgutils.get_or_insert_function(builder.module, signature, full_name)
    return builder.call(function, values, **flags)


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
    """The sum of the lanes, added in pairs."""

    def emit(builder: Any, value: Any) -> Any:
        element = value.type.element
        operands = element(-0.0), value
        return _call(
            builder, "vector.reduce.fadd", vector, element, *operands, fastmath=["reassoc"]
        )

    return vector.dtype(vector), lanewise(emit)


@instruction
def sqrt(_: Any, vector: Any) -> Any:
    """The square root of each lane."""
    return vector(vector), lanewise(lambda builder, x: _call(builder, "sqrt", vector, x.type, x))


@instruction
def absolute(_: Any, vector: Any) -> Any:
    """The magnitude of each lane."""
    return vector(vector), lanewise(lambda builder, x: _call(builder, "fabs", vector, x.type, x))


@instruction
def where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left < right, then, otherwise)`, where `left` or `right` is a vector."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    vector = _vector_among(left, right)
    return vector and (vector(left, right, then, otherwise), lanewise(emit))


def _define_operator(python_operator: Any, name: str) -> None:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        # "contract" allows fused multiply-add and nothing else, so NaN still propagates.
        return getattr(builder, name)(left, right, flags=["contract"])

    type_callable(python_operator)(lambda _: lambda left, right: _vector_among(left, right))
    for kinds in [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)]:
        lower_builtin(python_operator, *kinds)(lanewise(emit))


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
