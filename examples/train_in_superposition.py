"""Algorithm 1 in gates: train every small network at once, and let the memory choose."""

import numpy as np

from qsift import archsel, circuits

# Each of the two folds is one copy of the truth table, so this measures fit, not generalisation.
X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (2, 1))
architectures = [circuits.Network(inputs=[0]), "perceptron", "product", "hidden2"]

for name, y in {"AND": X[:, 0] & X[:, 1], "XOR": X[:, 0] ^ X[:, 1]}.items():
    choice = archsel.select_in_superposition(X, y, architectures, cv=2, controls=100)
    print(f"{name}: the best architecture is {choice.best}")
    print(choice.table.round(3).to_string(index=False), end="\n\n")

print("The registers of the last choice's circuit:")
print(", ".join(f"{register.name}[{register.size}]" for register in choice.circuit.qregs))
