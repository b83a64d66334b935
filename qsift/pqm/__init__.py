"""A probabilistic quantum memory, and what the paper's closed form says it outputs."""

# Eager on purpose: import-linter then sees that `import qsift.pqm` reaches the closed form.
from qsift.pqm.formula import distribution, expected_ones, mixture
from qsift.pqm.memory import Memory

__all__ = ["Memory", "distribution", "expected_ones", "mixture"]
