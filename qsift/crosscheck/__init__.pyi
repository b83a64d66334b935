from .comparison import check_counts as check_counts
from .comparison import crosscheck as crosscheck
from .from_gates import circuit_distribution as circuit_distribution
from .from_gates import extended_distribution as extended_distribution
from .from_gates import gate_distribution as gate_distribution
from .result import CrossCheck as CrossCheck
