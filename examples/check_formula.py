"""Hold Eq. 8 against gates: exactly, at the paper's size, from shots, and under noise."""

import numpy as np
from qiskit.primitives import StatevectorSampler

from qsift import circuits, pqm
from qsift.crosscheck import crosscheck, noise_threshold

memory = pqm.Memory(["011", "101", "101"])
print(crosscheck(memory, "111", controls=3))

large = pqm.Memory(np.random.default_rng(0).random((1000, 69)) < 0.9)
print(crosscheck(large, "1" * 69, controls=100, simulators=["sparse"]))

# A hardware sampler goes in the same place, with a pass_manager for its device.
print(crosscheck(memory, "111", controls=3, sampler=StatevectorSampler(seed=0), shots=2000))

# The angle as printed is pi / 2n, for n = 2 distinct patterns, where pi / 2k is right.
as_printed = circuits.pqm_circuit(memory, "111", controls=3, scale=len(memory) / memory.bits)
print(crosscheck(memory, "111", controls=3, circuit=as_printed))

print(noise_threshold(memory, near="111", far="000", controls=2))
