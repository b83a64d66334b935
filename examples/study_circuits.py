"""Build a quantum memory's circuit, then draw it, step through it, count it and export it."""

from pathlib import Path

from qsift import circuits, pqm

memory = pqm.Memory(["01", "11", "11"])
circuit = circuits.pqm_circuit(memory, probe="11", controls=1)

print(circuits.draw_text(circuit))
steps = circuits.step_through(circuit)
print(steps["memory (Eq. 2)"], steps[-1], sep="\n\n", end="\n\n")

cheap = circuits.pqm_circuit(memory, "11", controls=1, storage="compact", retrieval="cheapest")
for name, candidate in (("paper", circuit), ("cheap", cheap)):
    cost = circuits.compiled_resources(candidate, coupling="line")
    print(f"{name}: {cost.qubits} qubits in a line, depth {cost.depth}, {cost.cx} CX")

circuits.draw(circuit, "memory.svg")
Path("memory.qasm").write_text(circuits.to_qasm(cheap))
print("Wrote memory.svg and memory.qasm")
