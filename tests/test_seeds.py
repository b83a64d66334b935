import numpy as np
import pytest

from qsift import seeds
from qsift.errors import InputError


def test_a_shared_generator_gives_new_seeds_that_replay():
    def two_calls():
        shared = np.random.default_rng(5)
        return seeds.integer(shared), seeds.integer(shared)

    assert two_calls() == two_calls()
    assert len(set(two_calls())) == 2


def test_children_are_numpys_own_and_leave_the_root_alone():
    root = np.random.SeedSequence(3)
    expected = [seeds.integer(child) for child in np.random.SeedSequence(3).spawn(4)]
    for _ in range(2):
        assert [seeds.integer(child) for child in seeds.children(root, 4)] == expected


@pytest.mark.parametrize("seed", [-1, 1.5, "7"])
def test_a_bad_seed_is_named(seed):
    with pytest.raises(InputError, match="seed"):
        seeds.generator(seed)
