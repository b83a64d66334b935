import numpy as np
import pytest
from qiskit import QuantumCircuit

from qsift import circuits, pqm
from qsift.errors import InputError, LimitError


@pytest.fixture(scope="module")
def steps():
    return circuits.step_through(circuits.pqm_circuit(pqm.Memory(["01", "11"]), "11", 1))


def test_the_states_of_equations_4_to_7(steps):
    half = 0.5**0.5
    assert steps[0].registers == ("pattern", "utility", "memory", "control")
    assert steps["load 1 (Eq. 4)"].amplitudes == pytest.approx({("01", "01", "00", "0"): 1})
    assert steps["H 1 (Eq. 5)"].amplitudes == pytest.approx(
        {("11", "00", pattern, control): 0.5 for pattern in ("01", "11") for control in "01"}
    )
    phases = steps["phase 1 (Eq. 6)"].amplitudes
    ratio = phases["11", "00", "01", "0"] / phases["11", "00", "11", "0"]
    assert ratio == pytest.approx(np.exp(1j * np.pi / 4))
    assert steps[-1].amplitudes == pytest.approx(
        {("11", "00", "01", "0"): 0.5, ("11", "00", "01", "1"): 0.5j, ("11", "00", "11", "0"): half}
    )


def test_the_table_in_a_terminal(steps):
    assert str(steps[-1]).splitlines() == [
        "After undo 1 (Eq. 7)",
        "  pattern  utility  memory  control  amplitude  probability",
        "  |11>     |00>     |01>    |0>      +0.5000    0.2500",
        "  |11>     |00>     |01>    |1>      +0.5000i   0.2500",
        "  |11>     |00>     |11>    |0>      +0.7071    0.5000",
    ]
    assert str(steps).count("After ") == len(steps) == 14


def test_a_label_stays_text_in_a_notebook():
    circuit = QuantumCircuit(1)
    circuits.end_stage(circuit, "<script>")
    circuit.x(0)
    page = circuits.step_through(circuit)._repr_html_()
    assert "<script>" not in page
    assert "After end</caption>" in page
    assert "<td>|1&gt;</td>" in page


def test_a_long_table_says_what_it_leaves_out():
    circuit = QuantumCircuit(6)
    circuit.ry(2.5, range(6))
    (stage,) = circuits.step_through(circuit)
    assert len(stage.amplitudes) == 64
    assert "32 of 64" in str(stage)
    assert "|111111>" in str(stage)
    assert "|000000>" not in str(stage)


def test_chosen_stages_and_the_limit(monkeypatch):
    circuit = circuits.storage(pqm.Memory(["00", "01", "10"]))
    monkeypatch.setattr("qsift.circuits.stepping.MAX_KETS", 5)
    assert [stage.label for stage in circuits.step_through(circuit, only="store 2")] == ["store 2"]
    with pytest.raises(LimitError, match="fewer stages"):
        circuits.step_through(circuit)
    with pytest.raises(InputError, match="unknown stage"):
        circuits.step_through(circuit, only=["store 9"])


def test_a_measurement_collapses_the_memory():
    circuit = circuits.pqm_circuit(pqm.Memory(["0", "1"]), "1", 2, reuse_control=True)
    ends = [circuits.step_through(circuit, seed=seed)[-1].amplitudes for seed in range(12)]
    assert {tuple(ket[2] for ket in end) for end in ends} == {("0",), ("1",)}
