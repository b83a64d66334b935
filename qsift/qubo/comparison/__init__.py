"""Solvers side by side on the same instances, with controls and intervals."""
