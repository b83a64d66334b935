"""Problems by the names that the command line and study files use."""

from qsift.errors import InputError, check_choice
from qsift.es.problems.functions import FUNCTIONS, function
from qsift.es.problems.networks import xor
from qsift.es.problems.policies import CARTPOLE, control
from qsift.es.problems.problem import Problem
from qsift.es.problems.suites import bbob
from qsift.es.problems.yahpo import lcbench

DEFAULT_DIMENSION = 10
_NAMES = (*FUNCTIONS, "xor", "cartpole", "lcbench/TASK", "bbob/NUMBER", "gym/ENVIRONMENT")


def by_name(name: str, *, dimension: int | None = None, shift: int | None = None) -> Problem:
    """A problem such as "rastrigin", "xor", "cartpole", "lcbench/3945" or "gym/Acrobot-v1".

    The six functions and "bbob/1" to "bbob/24" take a `dimension` (default 10) and a `shift`,
    which for BBOB is the instance.
    """
    family, _, member = name.partition("/")
    family = family.lower()
    size = DEFAULT_DIMENSION if dimension is None else dimension
    if family == "bbob" and member.isdecimal():
        return bbob(int(member), size, instance=1 if shift is None else shift)
    if name.lower() in FUNCTIONS:
        return function(family, size, shift=shift)
    problem = _of_fixed_size(name)
    if dimension is not None or shift is not None:
        raise InputError(f"{name} has a fixed space: it takes no dimension and no shift")
    return problem


def environment_of(name: str) -> str | None:
    """The Gymnasium environment that a problem's name stands for, if any."""
    family, _, member = name.partition("/")
    if name.lower() == "cartpole":
        return CARTPOLE
    return member if family.lower() == "gym" and member else None


def _of_fixed_size(name: str) -> Problem:
    family, _, member = name.lower().partition("/")
    if environment := environment_of(name):
        return control(environment)
    if family == "lcbench" and member:
        return lcbench(member)
    if check_choice("problem", name.lower(), _NAMES) == "xor":
        return xor()
    raise InputError(f"{name} is only a pattern: write for example bbob/8")
