import contextlib
import csv
import gzip
import json

import dimod
import numpy as np
import pytest
from dimod.serialization import coo
from hypothesis import example, given, settings
from hypothesis import strategies as st

from qsift import qubo
from qsift.errors import InputError, LimitError

ORLIB = " 2\n 3 3\n 1 1 5\n 1 3 -4\n 3 3 6\n 2 1\n 1 2 7\n"
MDPLIB = "3 2\n0 1 1.5\n0 2 4\n1 2 2.5\n"
COO = "# vartype=SPIN\n0 0 1\n0 5 -2.5e-1\n"
MODEL = dimod.BQM({"b": 1, ("a", 1): -2, "c": 0}, {("b", ("a", 1)): 3}, 0.5, "SPIN")
JSON = json.dumps(MODEL.to_serializable())
BINARY = MODEL.to_file().read()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("qubo")

    def save_and_read(content, name="problem.txt", **options):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return qubo.read_qubo(folder / name, **options)

    return save_and_read


def solved(source):
    result = qubo.ExactSolver().solve(source.problem)
    return source.value(result.energy), source.selected(result.best)


def test_or_library_maximises_and_counts_off_diagonal_lines_twice(read):
    first = read(ORLIB, instance=1)
    assert first.value(first.problem.energy([1, 0, 1])) == 5 + 6 - 2 * 4
    assert solved(first) == (6, [3])
    assert solved(read(ORLIB, instance=2)) == (14, [1, 2])


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (MDPLIB, "a.txt"),
        (MDPLIB.replace("\n", " \r\n\r\n").replace(" ", "\t").encode("utf-8-sig"), "a.txt"),
        (MDPLIB.encode("utf-16"), "a.txt"),
        (gzip.compress(MDPLIB.encode(), mtime=0), "a.txt.gz"),
    ],
)
def test_mdplib_however_it_was_saved(read, content, name):
    assert solved(read(content, name)) == (4, [0, 2])


@pytest.mark.parametrize("content", [JSON, BINARY], ids=["json", "binary"])
def test_dimod_files_keep_labels_and_spins(read, content):
    source, first = read(content), dimod.ExactSolver().sample(MODEL).first
    assert source.spin
    assert set(source.labels) == set(MODEL.variables)
    assert solved(source) == (first.energy, [("a", 1)])


def test_coo_files_as_dimod_writes_them_and_with_exponents(read):
    model = dimod.generators.gnp_random_bqm(8, 0.5, "BINARY", random_state=0)
    model.offset = 0  # The format has none.
    value, _ = solved(read(coo.dumps(model, vartype_header=True)))
    assert value == pytest.approx(dimod.ExactSolver().sample(model).first.energy, abs=1e-4)
    assert solved(read(COO)) == (-1.25, [])


@pytest.mark.parametrize(
    ("content", "name"), [("1 0.5\n0 -2\n", "a.txt"), ("x;y\r\n1;0,5\r\n0;-2\r\n", "a.csv")]
)
def test_matrices_minimise_unless_told_otherwise(read, content, name):
    source = read(content, name)
    assert source.problem.matrix.tolist() == [[1, 0.5], [0, -2]]
    assert solved(source) == (-2, [1])
    assert solved(source.maximized().maximized()) == (1, [0])
    assert solved(source.choosing(2)) == (-0.5, [0, 1])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (ORLIB, {}, "holds 2 instances"),
        (ORLIB, {"instance": 3}, "no instance 3"),
        (ORLIB[:-7], {"instance": 1}, "announce 7 lines, but it has 6"),
        (ORLIB.replace("1 3 -4", "0 3 -4"), {"instance": 1}, r"index 0 is outside 1\.\.3"),
        (ORLIB.replace("3 3 6", "3 1 -4"), {"instance": 1}, "pair 1 3 is listed twice"),
        (MDPLIB, {"instance": 2}, "holds one mdplib problem"),
        (MDPLIB[:-8], {}, "each of its 3 pairs"),
        (MDPLIB.replace("2.5", "2,5"), {}, "not '1 2 2,5'"),
        (MDPLIB.replace("4", "nan"), {}, "not '0 2 nan'"),
        (MDPLIB.replace("1 2 2", "2 2 2"), {}, "paired with itself"),
        (MDPLIB.replace("3 2", "3 4"), {}, "cardinality is 4"),
        ("0 1 2\n", {"format": "dimod"}, "vartype=BINARY"),
        (JSON.replace('head": [0]', 'head": [-1]'), {}, "do not match its variables"),
        (BINARY[:200], {}, "not a readable dimod"),
        ("", {"format": "orlib"}, "ends where the number of instances"),
    ],
)
def test_faults_are_named(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_a_negative_index_in_a_binary_model_does_not_reach_dimod(read):
    neighbour = np.int32(0).tobytes() + np.float64(3).tobytes()
    with pytest.raises(InputError, match="does not exist"):
        read(BINARY.replace(neighbour, np.int32(-(2**24)).tobytes() + neighbour[4:]))


def test_a_huge_header_is_refused_before_allocating(read):
    with pytest.raises(LimitError, match="number of variables"):
        read("1\n999999999 0\n")


@settings(max_examples=400)
@given(
    st.sampled_from([ORLIB.encode(), MDPLIB.encode(), COO.encode(), JSON.encode(), BINARY]),
    st.integers(0, 400),
    st.integers(0, 4),
    st.binary(max_size=3) | st.text('0129 \n.-e#"[]', max_size=3).map(str.encode),
)
@example(COO.encode(), 15, 99, b"")
@example(ORLIB.encode(), 1, 1, b"9" * 5000)
def test_damaged_files_give_a_problem_or_a_clear_error(read, content, place, length, patch):
    place %= len(content)
    with contextlib.suppress(InputError):
        source = read(content[:place] + patch + content[place + length :], instance=1)
        assert len(source.labels) == source.problem.size


def test_all_54_best_known_values_are_reached(data_folder):
    folder, solver = data_folder / "qubo", qubo.TabuSolver(moves=500_000)
    with (folder / "best_known.csv").open() as file:
        best_known = {row["instance"]: float(row["best_known"]) for row in csv.DictReader(file)}
    found = {}
    for name in best_known:
        stem, instance = name.split("-") if name.startswith("bqp") else (name, 1)
        source = qubo.read_qubo(next(folder.glob(f"*/{stem}.txt*")), instance=int(instance))
        found[name] = source.value(solver.solve(source.problem, seed=0).energy)
    assert len(found) == 54
    assert found == pytest.approx(best_known, rel=1e-6)
