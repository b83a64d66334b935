import json

import pytest

from qsift import circuits, pqm

LOOKUP = ("check", "011", "101", "110", "--probe", "111", "--controls", 2)


def test_formula_against_all_simulators(cli):
    result = cli(*LOOKUP, "--json")
    assert result.code == 0
    assert result.json["passed"]
    assert list(result.json["distributions"]) == ["aer", "cirq", "sparse"]
    assert result.json["distributions"]["aer"] == pytest.approx([9 / 16, 6 / 16, 1 / 16])


def test_patterns_from_a_file_and_many_controls(cli, tmp_path):
    (tmp_path / "patterns.csv").write_bytes(b"\xef\xbb\xbfpattern\r\n011\r\n001\r\n")
    result = cli("check", tmp_path / "patterns.csv", "--probe", "111", "--controls", 100)
    assert result.code == 0
    assert "extended to 100 by independence" in result.stdout
    assert "21 of 101" in result.stdout


@pytest.mark.parametrize(
    ("counts", "code"),
    [({"00": 560, "01": 190, "10": 185, "11": 65}, 0), ({"00": 250, "01": 500, "11": 250}, 1)],
)
def test_counts_decide_the_exit_code(cli, tmp_path, counts, code):
    (tmp_path / "counts.json").write_text(json.dumps(counts))
    result = cli(*LOOKUP, "--counts", tmp_path / "counts.json")
    assert result.code == code
    assert ("FAILED" in result.stdout) == bool(code)


@pytest.mark.parametrize(("scale", "code"), [(1, 0), (0.9, 1)])
def test_a_users_own_circuit(cli, tmp_path, scale, code):
    circuit = circuits.pqm_circuit(pqm.Memory(["011", "101", "110"]), "111", 2, scale=scale)
    (tmp_path / "mine.qasm").write_text(circuits.to_qasm(circuit))
    assert cli(*LOOKUP, "--circuit", tmp_path / "mine.qasm", "--simulator", "sparse").code == code


def test_noisy_shots_fail_and_are_plotted(cli, tmp_path):
    noisy = ("--noise", 0.1, "--shots", 500, "--storage", "compact", "--retrieval", "chain")
    assert cli(*LOOKUP, *noisy, "--plot", tmp_path / "check.svg").code == 1
    assert "500 shots" in (tmp_path / "check.svg").read_text()


def test_noise_threshold(cli, tmp_path):
    result = cli(*LOOKUP, "--far", "000", "--plot", tmp_path / "noise.svg", "--json")
    assert 0.05 < result.json["rate"] < 0.6
    assert f"threshold {result.json['rate']:.2g}" in (tmp_path / "noise.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("01", "011", "--probe", "01"), "unequal lengths"),
        (("012", "--probe", "011"), "'2'"),
        (("missing.txt", "--probe", "01"), "nor a file"),
        (("01", "--probe", "01", "--controls", 0), "controls"),
        (("01", "--probe", "01", "--counts", "c.json", "--shots", 5), "--shots does not go"),
        (("01", "--probe", "01", "--far", "10", "--noise", 0.1), "--noise does not go"),
        (("01", "--probe", "01", "--plot", "a.doc"), "format"),
        (("1" * 70, "--probe", "1" * 70, "--simulator", "aer"), "sparse"),
        (("1" * 300 + "x", "--probe", "1"), "nor a file"),
    ],
)
def test_bad_input(cli, arguments, cause):
    result = cli("check", *arguments)
    assert (result.code, result.stdout) == (2, "")
    assert cause in result.stderr
