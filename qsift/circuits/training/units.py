"""A threshold unit in reversible arithmetic. Weights are in two's complement, low bit first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from qiskit import QuantumCircuit, QuantumRegister
from qiskit.circuit import Qubit
from qiskit.synthesis import adder_ripple_c04

Signal: TypeAlias = "bool | Qubit"
"""What a weight is multiplied by: a bit of the pattern, or the output of a hidden unit."""


def register_width(fan_in: int, weight_bits: int, steps: int) -> int:
    """Enough bits for every weighted sum, and so every weight, within `steps` learning steps.

    A step moves each weight by at most 1. It is taken only on a mistake, so it also adds at most
    `fan_in` to the squared length of the weight vector (Novikoff); Cauchy-Schwarz bounds the sum.
    """
    initial = 2 ** (weight_bits - 1)
    largest = min(fan_in * (initial + steps), math.isqrt(fan_in**2 * (initial**2 + steps)))
    # Two's complement reaches one further down than up, as the initial weights do.
    return max(weight_bits, (largest - (steps == 0)).bit_length() + 1)


@dataclass(frozen=True)
class Unit:
    """The registers of one unit. `carry` and `scratch` are at 0 between uses."""

    bias: QuantumRegister
    weights: Sequence[QuantumRegister]
    carry: Qubit
    scratch: Sequence[Qubit] = ()

    def superpose(self, circuit: QuantumCircuit, weight_bits: int) -> None:
        """Give each weight every signed value of `weight_bits` bits."""
        for register in (self.bias, *self.weights):
            circuit.h(register[:weight_bits])
            for qubit in register[weight_bits:]:
                circuit.cx(register[weight_bits - 1], qubit)

    def flip_on_answer(
        self,
        circuit: QuantumCircuit,
        signals: Sequence[Signal],
        answer: bool,
        target: Qubit,
        only_if: Sequence[Qubit] = (),
    ) -> None:
        """Flip `target` where the unit gives `answer`. The sum is made in the bias, then undone."""
        summing = circuit.copy_empty_like()
        for weight, signal in zip(self.weights, signals, strict=True):
            self._add(summing, weight, signal)
        negative = self.bias[-1]
        if answer:
            summing.x(negative)
        circuit.compose(summing, inplace=True, copy=False)
        circuit.mcx([*only_if, negative], target)
        circuit.compose(summing.reverse_ops(), inplace=True, copy=False)  # Each gate undoes itself.

    def learn(
        self, circuit: QuantumCircuit, signals: Sequence[Signal], label: bool, mistake: Qubit
    ) -> None:
        """Where `mistake` is set, move the weight of each active signal by 1 towards the label."""
        for weight, signal in zip((self.bias, *self.weights), (True, *signals), strict=True):
            if signal is False:
                continue
            controls = [mistake] if signal is True else [mistake, signal]
            places = range(len(weight))
            for place in reversed(places) if label else places:  # An increment, or its inverse.
                circuit.mcx([*controls, *weight[:place]], weight[place])

    def _add(self, circuit: QuantumCircuit, weight: QuantumRegister, signal: Signal) -> None:
        adder = _adder(len(weight))
        if isinstance(signal, Qubit):
            circuit.ccx([signal] * len(weight), weight, self.scratch)
            circuit.compose(adder, [*self.scratch, *self.bias, self.carry], inplace=True)
            circuit.ccx([signal] * len(weight), weight, self.scratch)
        elif signal:
            circuit.compose(adder, [*weight, *self.bias, self.carry], inplace=True)


@cache
def _adder(width: int) -> QuantumCircuit:
    """Cuccaro's adder in CX and Toffoli gates. A Fourier adder would make the state dense."""
    return adder_ripple_c04(width, kind="fixed").decompose(["MAJ", "UMA"])
