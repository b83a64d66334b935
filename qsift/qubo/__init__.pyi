from .problem import Qubo as Qubo
from .solver import QuboResult as QuboResult
from .solver import QuboSolver as QuboSolver
