import pytest
from qiskit import qasm2, qasm3

LOOKUP = ("circuit", "01", "11", "--probe", "11", "--controls", 2)


def test_draws_steps_and_counts(cli):
    result = cli(*LOOKUP, "--steps")
    assert result.code == 0
    for part in ("┤ V^-2 ├", "After undo 2 (Eq. 7)", "control (2)", "written", "compiled"):
        assert part in result.stdout


def test_json(cli):
    found = cli(*LOOKUP, "--retrieval", "chain", "--stage", "memory (Eq. 2)", "--json").json
    assert found["registers"] == {"pattern": 2, "utility": 2, "memory": 2, "control": 2}
    assert found["written"]["gates"]["cz"] == 4
    assert set(found["compiled"]["gates"]) == {"cx", "u"}
    (stage,) = found["stages"]
    assert [ket["bits"]["memory"] for ket in stage["kets"]] == ["01", "11"]
    assert stage["kets"][1]["amplitude"] == pytest.approx([0.5**0.5, 0])


def test_a_device_costs_more(cli):
    def cz(*device):
        return cli(*LOOKUP, "--basis", "cz,rz,sx", *device, "--json").json["compiled"]["gates"][
            "cz"
        ]

    assert cz("--coupling", "0-1,1-2,2-3,3-4,4-5,5-6,6-7") > cz()


def test_storage_alone_is_exported(cli, tmp_path):
    two, three, drawn = (tmp_path / "new" / name for name in ("a.qasm", "a.qasm3", "a.txt"))
    result = cli("circuit", "01,11", "--no-draw", "--out", two, "--out", three, "--out", drawn)
    assert "┤" not in result.stdout
    assert qasm2.load(two).num_qubits == qasm3.load(three).num_qubits == 6
    assert "store 2" in drawn.read_text(encoding="utf-8")


def test_a_large_circuit_is_counted_but_not_drawn(cli):
    result = cli("circuit", "1" * 70, "01" * 35, "--probe", "1" * 70)
    assert "only with --draw" in result.stdout
    assert " 143 " in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--controls", 2), "need a --probe"),
        (("--out", "a.doc"), "file ending"),
        (("--coupling", "0-x"), "pairs"),
        (("--basis", "cnot"), "cnot"),
        (("--stage", "stor 1"), "Did you mean 'store 1'"),
    ],
)
def test_bad_input(cli, arguments, cause):
    result = cli("circuit", "01", *arguments)
    assert (result.code, result.stdout) == (2, "")
    assert cause in result.stderr
