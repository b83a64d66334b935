"""Probabilistic quantum memories and QUBO-selected evolution strategies, circuit first.

Import the part you need: ``from qsift import archsel, circuits, es, pqm, qubo, simulate``.
"""

__version__ = "0.1.0"
