"""QAOA as a QUBO solver: its objective, the search for angles, shots and sub-problems."""
