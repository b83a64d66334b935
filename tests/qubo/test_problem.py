import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError


def test_energy_is_the_quadratic_form_of_any_square_matrix():
    problem = qubo.Qubo([[1, 2], [5, -3]], offset=10)
    assert problem.energies([[0, 0], [1, 0], [0, 1], [1, 1]]).tolist() == [10, 11, 7, 15]
    assert problem.linear.tolist() == [1, -3]
    assert problem.couplings.tolist() == [[0, 7], [7, 0]]


def test_the_callers_matrix_is_copied():
    matrix = np.eye(2)
    problem = qubo.Qubo(matrix)
    matrix[0, 0] = 9
    assert problem.energy([1, 0]) == 1


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e308])
def test_a_bad_entry_is_refused_with_its_position(value):
    matrix = np.zeros((3, 3))
    matrix[2, 1] = value
    with pytest.raises(InputError, match=r"matrix\[2, 1\]"):
        qubo.Qubo(matrix)


@pytest.mark.parametrize("matrix", [[1, 2], [[1, 2]], [[1, 2], [3]], [["a"]], [[1j]], {(0, 1): 1}])
def test_what_is_no_square_matrix_is_refused(matrix):
    with pytest.raises(InputError, match="matrix must be"):
        qubo.Qubo(matrix)


@pytest.mark.parametrize("cardinality", [4, -1, 1.5, True])
def test_an_impossible_cardinality_is_refused(cardinality):
    with pytest.raises(InputError, match="cardinality"):
        qubo.Qubo(np.eye(3), cardinality=cardinality)


def test_samples_are_repaired_by_the_cheapest_flips_and_counted():
    matrix = np.diag([1.0, 2, 3, 4])
    matrix[0, 1] = 10
    raw = [[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1]]
    result = qubo.QuboResult.from_samples(qubo.Qubo(matrix, cardinality=2), raw, note="kept")
    assert result.samples.tolist() == [[1, 0, 1, 0], [1, 0, 1, 0], [0, 0, 1, 1]]
    assert result.raw_samples.tolist() == raw
    assert (result.repaired, result.energy, result.info) == (2, 4, {"note": "kept"})


@pytest.mark.parametrize("samples", [[[1, -1]], [[0.5, 1]], [[1, 0, 1]], [1, 0], np.zeros((0, 2))])
def test_samples_that_are_no_rows_of_bits_are_refused(samples):
    with pytest.raises(InputError, match="samples must"):
        qubo.QuboResult.from_samples(qubo.Qubo(np.eye(2)), samples)
