"""`Lanes`: a vector of float32 for compiled code, which `+ - * /` act on lane by lane.

numba's loop vectoriser cannot keep a block of sums in registers, which is most of the speed of a
small matrix product. These are LLVM's generic vectors, so they compile for any CPU.
Nothing here checks bounds, and the last axis of an array that holds vectors must be contiguous.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numba.extending
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable
from numpy.typing import NDArray

from qsift.compiled import Function

Lanes: TypeAlias = Any
Singles: TypeAlias = NDArray[np.float32]

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# Two registers to a vector, with AVX-512 or AVX2. Any multiple of SQUARE is right on any CPU.
LANES = 32 if "+avx512f" in _FEATURES else 16
SQUARE = 16
REGISTERS = 5

_INDEX = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(_INDEX, LANES)
_MANTISSA_BITS = _INTEGERS([23] * LANES)

intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = numba.extending.intrinsic


def routine(function: Function) -> Function:
    """Compile a function into the kernels that call it. It may take views, but not allocate.

    Without numba's runtime a view costs no reference counting.
    """
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The values as vectors: a number is repeated in every lane."""

    def repeat(kind: Any, value: Any) -> Any:
        single = context.cast(builder, value, kind, types.float32)
        first = builder.insert_element(_VECTOR(ir.Undefined), single, _INDEX(0))
        return builder.shuffle_vector(first, first, _INTEGERS([0] * LANES))

    pairs = zip(kinds, values, strict=True)
    return [value if kind == _LANES else repeat(kind, value) for kind, value in pairs]


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A numba code generator from `emit(builder, *vectors)`."""
    return lambda context, builder, signature, values: emit(
        builder, *_vectors(context, builder, signature.args, values)
    )


def _define_operator(operations: list[Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    def emit(builder: Any, left: Any, right: Any) -> Any:
        # "contract" allows fused multiply-add and nothing else, so NaN still propagates.
        return getattr(builder, instruction)(left, right, flags=["contract"])

    for operation in operations:
        type_callable(operation)(lambda context: result_type)
        for kinds in [(_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)]:
            lower_builtin(operation, *kinds)(_lanewise(emit))


_define_operator([operator.add, operator.iadd], "fadd")
_define_operator([operator.sub], "fsub")
_define_operator([operator.mul], "fmul")
_define_operator([operator.truediv], "fdiv")


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any, element: Any) -> Any:
    """A pointer to `element` at `index` of an array."""
    array = context.make_array(kind)(context, builder, value)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, element.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values, **options)


@intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column : column + LANES]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, array, values[0], values[1:], _VECTOR)
        return builder.load(pointer, align=4)

    return _LANES(array, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, vector: Any) -> Any:
    """`array[row, column : column + LANES] = vector`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _address(context, builder, array, values[0], values[1:3], _VECTOR)
        builder.store(values[3], pointer, align=4)

    return types.void(array, types.intp, types.intp, _LANES), emit


@intrinsic
def item(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column]`, without the test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = context.get_data_type(array.dtype)
        return builder.load(_address(context, builder, array, values[0], values[1:], element))

    return array.dtype(array, types.intp, types.intp), emit


@intrinsic
def matrix_at(typing: Any, array: Any, start: Any, rows: Any, columns: Any) -> Any:
    """`array.ravel()[start : start + rows * columns].reshape(rows, columns)`, at no cost."""
    # With no stated layout, a matrix and its transpose share their compiled code.
    kind = types.Array(types.float32, 2, "A")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        size = context.get_constant(types.intp, 4)
        view = context.make_array(kind)(context, builder)
        shape, strides = values[2:], [builder.mul(values[3], size), size]
        context.populate_array(
            view, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
        )
        return view._getvalue()

    return kind(array, types.intp, types.intp, types.intp), emit


@intrinsic
def registers(typing: Any) -> Any:
    """REGISTERS vectors of zeros. Loops over `range(REGISTERS)` unroll, keeping them in the CPU."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.ArrayType(_VECTOR, REGISTERS)
        return builder.bitcast(
            cgutils.alloca_once_value(builder, block(None)), _VECTOR.as_pointer()
        )

    return types.CPointer(_LANES)(), emit


@intrinsic
def full(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), _lanewise(lambda builder, vector: vector)


@intrinsic
def where_less(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """`np.where(left < right, then, otherwise)`."""

    def emit(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)

    return _LANES(left, right, then, otherwise), _lanewise(emit)


@intrinsic
def sqrt(typing: Any, vector: Any) -> Any:
    """The square root of each lane."""
    return _LANES(vector), _lanewise(lambda builder, value: _call(builder, "sqrt", _VECTOR, value))


@intrinsic
def absolute(typing: Any, vector: Any) -> Any:
    """The magnitude of each lane."""
    return _LANES(vector), _lanewise(lambda builder, value: _call(builder, "fabs", _VECTOR, value))


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, value: Any) -> Any:
        single = _VECTOR.element
        return _call(
            builder, "vector.reduce.fadd", single, single(-0.0), value, fastmath=["reassoc"]
        )

    return types.float32(vector), _lanewise(emit)


@intrinsic
def low_bits_as_exponent(typing: Any, vector: Any) -> Any:
    """2 ** (n - 127), where n is the lowest byte of each lane's bits."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, _INTEGERS)
        return builder.bitcast(builder.shl(bits, _MANTISSA_BITS), _VECTOR)

    return _LANES(vector), _lanewise(emit)


@intrinsic
def exponent_bits(typing: Any, vector: Any) -> Any:
    """floor(log2(x)) + 127 for each lane's positive x."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, _INTEGERS)
        return builder.sitofp(builder.lshr(bits, _MANTISSA_BITS), _VECTOR)

    return _LANES(vector), _lanewise(emit)


def _transposed(builder: Any, lines: list[Any]) -> list[Any]:
    """Swap the off-diagonal halves of a square, then those of its quarters, and so on."""
    mask = ir.VectorType(_INDEX, SQUARE)
    for step in (8, 4, 2, 1):
        upper = [SQUARE + lane - step if lane & step else lane for lane in range(SQUARE)]
        lower = [lane + step for lane in upper]
        lines = [
            builder.shuffle_vector(
                lines[line & ~step], lines[line | step], mask(lower if line & step else upper)
            )
            for line in range(SQUARE)
        ]
    return lines


@intrinsic
def transpose_square(typing: Any, source: Any, target: Any, row: Any, column: Any) -> Any:
    """Copy the SQUARE by SQUARE block at `source[row, column]` to `target[column, row]`, turned."""
    line_type = ir.VectorType(ir.FloatType(), SQUARE)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def pointers(kind: Any, array: Any, top: Any, left: Any) -> list[Any]:
            corners = [(builder.add(top, top.type(line)), left) for line in range(SQUARE)]
            return [_address(context, builder, kind, array, at, line_type) for at in corners]

        top, left = values[2:]
        lines = [builder.load(at, align=4) for at in pointers(source, values[0], top, left)]
        places = pointers(target, values[1], left, top)
        for line, place in zip(_transposed(builder, lines), places, strict=True):
            builder.store(line, place, align=4)

    return types.void(source, target, types.intp, types.intp), emit


def aligned_zeros(*shape: int) -> Singles:
    """Zeros that start on a cache line: a load that straddles two lines costs double."""
    size, line = int(np.prod(shape)), 64
    memory = np.zeros(size + line // 4, np.float32)
    start = -memory.ctypes.data % line // 4
    return memory[start : start + size].reshape(shape)
