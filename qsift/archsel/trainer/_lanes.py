"""The trainer's vectors of float32, and the few instructions on them that Python cannot express.

numba's loop vectoriser cannot keep a block of sums in registers, which is most of the speed of a
small matrix product. Nothing here checks bounds, and arrays that hold vectors are C-contiguous.
"""

import math
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import register_jitable
from numpy.typing import NDArray

from qsift import vectors
from qsift.compiled import Function
from qsift.vectors import instruction, lanewise

Lanes: TypeAlias = Any
Singles: TypeAlias = NDArray[np.float32]

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# Two registers to a vector, with AVX-512 or AVX2. Either number is right on any CPU.
LANES = 32 if "+avx512f" in _FEATURES else 16
SQUARE = 16
REGISTERS = 5

_LANES = vectors.Vector(types.float32, LANES)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS = _INTEGERS([23] * LANES)


def routine(function: Function) -> Function:
    """Compile a function into the kernels that call it. It may take views, but not allocate.

    Without numba's runtime a view costs no reference counting.
    """
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


@routine
def load(array: Singles, row: int, column: int) -> Lanes:
    """`array[row, column : column + LANES]`."""
    return vectors.load(array, row * array.shape[1] + column, LANES)


@routine
def store(array: Singles, row: int, column: int, vector: Lanes) -> None:
    """`array[row, column : column + LANES] = vector`."""
    vectors.store(array, row * array.shape[1] + column, vector)


@routine
def get(array: Singles, row: int) -> Lanes:
    """`array[row]`, for an array that is one vector wide."""
    return vectors.load(array, row * LANES, LANES)


@routine
def put(array: Singles, row: int, vector: Lanes) -> None:
    """`array[row] = vector`, for an array that is one vector wide."""
    vectors.store(array, row * LANES, vector)


def _address(context: Any, builder: Any, kind: Any, value: Any, index: Any) -> Any:
    array = context.make_array(kind)(context, builder, value)
    return cgutils.get_item_pointer(context, builder, kind, array, index)


@instruction
def item(_: Any, array: Any, row: Any, column: Any) -> Any:
    """`array[row, column]`, without the test for negative indices."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1:]))

    return array.dtype(array, types.intp, types.intp), emit


@instruction
def matrix_at(_: Any, array: Any, start: Any, rows: Any, columns: Any) -> Any:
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


@instruction
def registers(_: Any) -> Any:
    """REGISTERS vectors of zeros. Loops over `range(REGISTERS)` unroll, keeping them in the CPU."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.ArrayType(_VECTOR, REGISTERS)
        return builder.bitcast(
            cgutils.alloca_once_value(builder, block(None)), _VECTOR.as_pointer()
        )

    return types.CPointer(_LANES)(), emit


@instruction
def full(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), lanewise(lambda builder, vector: vector)


@instruction
def low_bits_as_exponent(_: Any, vector: Any) -> Any:
    """2 ** (n - 127), where n is the lowest byte of each lane's bits."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, _INTEGERS)
        return builder.bitcast(builder.shl(bits, _MANTISSA_BITS), _VECTOR)

    return _LANES(vector), lanewise(emit)


@instruction
def exponent_bits(_: Any, vector: Any) -> Any:
    """floor(log2(x)) + 127 for each lane's positive x."""

    def emit(builder: Any, value: Any) -> Any:
        bits = builder.bitcast(value, _INTEGERS)
        return builder.sitofp(builder.lshr(bits, _MANTISSA_BITS), _VECTOR)

    return _LANES(vector), lanewise(emit)


def _transposed(builder: Any, lines: list[Any]) -> list[Any]:
    """Swap the off-diagonal halves of a square, then those of its quarters, and so on."""
    mask = ir.VectorType(ir.IntType(32), SQUARE)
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


@instruction
def transpose_square(_: Any, source: Any, target: Any, row: Any, column: Any) -> Any:
    """Copy the SQUARE by SQUARE block at `source[row, column]` to `target[column, row]`, turned."""
    line_type = ir.VectorType(ir.FloatType(), SQUARE)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def pointers(kind: Any, array: Any, top: Any, left: Any) -> list[Any]:
            corners = [(builder.add(top, top.type(line)), left) for line in range(SQUARE)]
            starts = [_address(context, builder, kind, array, at) for at in corners]
            return [builder.bitcast(start, line_type.as_pointer()) for start in starts]

        top, left = values[2:]
        lines = [builder.load(at, align=4) for at in pointers(source, values[0], top, left)]
        places = pointers(target, values[1], left, top)
        for line, place in zip(_transposed(builder, lines), places, strict=True):
            builder.store(line, place, align=4)

    return types.void(source, target, types.intp, types.intp), emit


def aligned_zeros(*shape: int) -> Singles:
    """Zeros that start on a cache line: a load that straddles two lines costs double."""
    size, line = math.prod(shape), 64
    memory = np.zeros(size + line // 4, np.float32)
    start = -memory.ctypes.data % line // 4
    return memory[start : start + size].reshape(shape)
