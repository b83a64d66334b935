"""The inner loop of annealing and tabu search, in explicit vector instructions.

Left to itself, the compiler spends as long entering and leaving this short loop as inside it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from qsift.vectors import instruction

LANES = 16


@instruction
def scan(
    _: Any, fields: Any, stamps: Any, row: Any, last: Any, allowed: Any, mask: Any, noise: Any
) -> Any:
    """Apply the last flip, and return the allowed variable that is cheapest to flip next:

        variable, stamp, change = last
        fields += change * row
        stamps[variable] = stamp
        costs = where(stamps < 0, -fields, fields)
        costs -= noise[0] * noise[1]  # unless noise is None
        return argmin(costs) over allowed[0] <= stamps <= allowed[1]

    Each index replaces the bits of `mask` in its cost, so that a plain minimum finds it. The
    length of `fields` is a multiple of LANES.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature.args[0].dtype)
        fields, stamps, row, last, allowed, mask, noise = map(lanes.of, signature.args, arguments)
        (variable, stamp, change), (earliest, latest) = last, allowed
        cheapest = cgutils.alloca_once_value(builder, lanes.largest)
        with lanes.loop(fields) as (start, indices):
            field = builder.add(
                lanes.load(fields, start), builder.mul(change, lanes.load(row, start))
            )
            # A scalar store just before the loop would stall the load of its vector.
            marks = builder.select(
                builder.icmp_signed("==", indices, variable), stamp, lanes.load(stamps, start)
            )
            lanes.store(fields, start, field)
            lanes.store(stamps, start, marks)
            costs = builder.xor(field, lanes.signs(marks))
            if noise is not None:
                costs = builder.sub(costs, builder.mul(noise[0], lanes.load(noise[1], start)))
            keys = builder.or_(builder.and_(costs, builder.not_(mask)), indices)
            free = builder.icmp_unsigned(
                "<=", builder.sub(marks, earliest), builder.sub(latest, earliest)
            )
            before = builder.load(cheapest)
            builder.store(builder.select(free, lanes.minimum(keys, before), before), cheapest)
        return lanes.smallest(builder.load(cheapest), mask)

    return types.int64(fields, stamps, row, last, allowed, mask, noise), emit


class _Lanes:
    """Emits operations on vectors of one integer type."""

    def __init__(self, context: Any, builder: Any, dtype: Any) -> None:
        self.context, self.builder, self.bits = context, builder, dtype.bitwidth
        self.element = ir.IntType(self.bits)
        self.vector = ir.VectorType(self.element, LANES)
        self.largest = self.vector([2 ** (self.bits - 1) - 1] * LANES)

    def of(self, kind: Any, value: Any) -> Any:
        """An argument: an array as numba's structure, and a number copied to every lane."""
        if isinstance(kind, types.Array):
            return self.context.make_array(kind)(self.context, self.builder, value)
        if isinstance(kind, types.BaseTuple):
            return list(map(self.of, kind, cgutils.unpack_tuple(self.builder, value)))
        if kind is types.none:
            return None
        number = self.builder.trunc(value, self.element)
        first = self.builder.insert_element(self.largest, number, ir.IntType(32)(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    @contextmanager
    def loop(self, array: Any) -> Iterator[Any]:
        """Run the body once for each vector in `array`, given its start and its lanes' indices."""
        indices = cgutils.alloca_once_value(self.builder, self.vector(list(range(LANES))))
        index = array.nitems.type
        with cgutils.for_range_slice(
            self.builder, index(0), array.nitems, index(LANES)
        ) as counters:
            current = self.builder.load(indices)
            yield counters[0], current
            self.builder.store(self.builder.add(current, self.vector([LANES] * LANES)), indices)

    def load(self, array: Any, start: Any) -> Any:
        return self.builder.sext(
            self.builder.load(self._address(array, start), align=2), self.vector
        )

    def store(self, array: Any, start: Any, vector: Any) -> None:
        self.builder.store(vector, self._address(array, start), align=2)

    def signs(self, vector: Any) -> Any:
        """-1 in the negative lanes, and 0 in the others."""
        return self.builder.ashr(vector, self.vector([self.bits - 1] * LANES))

    def minimum(self, left: Any, right: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", left, right), left, right)

    def smallest(self, vector: Any, mask: Any) -> Any:
        """The bits of `mask` in the lowest lane, as a 64-bit number."""
        name = f"llvm.vector.reduce.smin.v{LANES}i{self.bits}"
        shape = ir.FunctionType(self.element, [self.vector])
        reduce = cgutils.get_or_insert_function(self.builder.module, shape, name)
        bits = self.builder.extract_element(mask, ir.IntType(32)(0))
        lowest = self.builder.and_(self.builder.call(reduce, [vector]), bits)
        return self.builder.zext(lowest, ir.IntType(64))

    def _address(self, array: Any, start: Any) -> Any:
        pointer = ir.VectorType(array.data.type.pointee, LANES).as_pointer()
        return self.builder.bitcast(self.builder.gep(array.data, [start]), pointer)
