import numpy as np
import pytest

from qsift import qubo
from qsift.errors import InputError


@pytest.fixture
def read(tmp_path):
    def save_and_read(text, **options):
        (tmp_path / "rows.csv").write_text(text)
        return qubo.read_population(tmp_path / "rows.csv", **options)

    return save_and_read


def test_an_id_column_names_the_rows_and_is_no_coordinate(read):
    population = read("Run 3\nID;x;y; Fitness\n007;0,5;1;3\n008;1,5;2;\n009;2,5;4;1\n")
    assert (population.labels, population.coordinates) == (["007", "008", "009"], ["x", "y"])
    assert population.points.tolist() == [[0.5, 1], [1.5, 2], [2.5, 4]]
    assert np.array_equal(population.fitness, [3, np.nan, 1], equal_nan=True)


def test_columns_can_be_named_and_ignored(read):
    text = "loss,kind,grid\n1,a,5\nnan,a,6\ninf,b,7\n"
    population = read(text, fitness="Loss", ignore=["kind", "kind"])
    assert (list(population.labels), population.coordinates) == ([1, 2, 3], ["grid"])
    assert np.isfinite(population.fitness).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,loss\n1,2\n3,4\n", "--fitness column"),
        ("x,fitness\n1,good\n3,bad\n", "holds text, not numbers"),
        ("x,kind,fitness\n1,a,2\n3,a,4\n", "--ignore 'kind'"),
        ("x,y,fitness\n1,2,2\n3,,4\n", "'y' is empty or infinite in data row 2"),
        ("name,fitness\na,2\nb,4\n", "no columns of coordinates"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
