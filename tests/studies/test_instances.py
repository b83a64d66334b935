import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError
from qsift.studies.instances import live_instances


def test_instances_come_from_every_stage_and_are_no_sort():
    instances = live_instances([8, 13], 12, seed=0)
    assert [name.rpartition(" ")[2] for name in instances] == ["early", "middle", "late"] * 8
    shapes = [(problem.size, problem.cardinality) for problem in instances.values()]
    assert shapes == [(8, 4)] * 12 + [(13, 6)] * 12
    sorts = [
        problem.linear[qubo.ExactSolver().solve(problem).best == 1].max()
        <= np.median(problem.linear)
        for problem in instances.values()
    ]
    assert np.mean(sorts) < 0.4


def test_an_instance_depends_only_on_its_name_and_the_seed():
    few, more = live_instances([8], 2, seed=1), live_instances([6, 8], 4, seed=1)
    other = live_instances([8], 2, seed=2)
    for name, problem in few.items():
        assert np.array_equal(problem.matrix, more[name].matrix)
        assert not np.array_equal(problem.matrix, other[name].matrix)


def test_a_tiny_population_is_refused():
    with pytest.raises(InputError, match="size"):
        live_instances([3])
