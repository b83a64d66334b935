import signal
import subprocess
import sys
import time

import pytest

HEAVY = {"numpy", "scipy", "numba", "pandas", "qiskit", "cirq", "sklearn", "matplotlib", "dimod"}


@pytest.mark.parametrize(
    "arguments",
    [["-m", "qsift", "--help"], ["-c", "from qsift import archsel, circuits, es, qubo, simulate"]],
)
def test_starting_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "qsift" in loaded
    assert loaded & HEAVY == set()


def test_a_missing_extra_names_its_install_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "ioh", None)
    outcome = cli("evolve", "bbob/1", "--budget", 10)
    assert outcome.code == 2
    assert 'pip install ".[problems]"' in outcome.stderr


def test_markup_in_an_error_stays_text(cli):
    outcome = cli("solve", "[bold]absent[/x].csv", "--json")
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "[bold]absent[/x].csv" in outcome.stderr


def interrupt(script, *arguments):
    """Press Ctrl-C a moment after the script has printed a line."""
    command = [sys.executable, "-u", "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            process.stdout.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            printed, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode, printed.strip()


@pytest.mark.parametrize("solver", ["TabuSolver(moves={})", "AnnealingSolver(sweeps={})"])
def test_ctrl_c_reaches_python_from_a_compiled_loop(solver):
    script = f"""
from qsift import qubo
problem = qubo.benchmark_qubo(400, seed=0)
print(qubo.{solver.format(10)}.solve(problem).energy)
try:
    qubo.{solver.format(10**9)}.solve(problem)
except KeyboardInterrupt:
    raise SystemExit(7)
"""
    assert interrupt(script) == (7, b"")


def test_ctrl_c_ends_a_command_that_swallows_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stubborn.py").write_text("""
import contextlib, time
def cost(x):
    print("started")
    while True:
        with contextlib.suppress(KeyboardInterrupt):
            time.sleep(1)
""")
    arguments = ["evolve", "stubborn:cost", "--dim", 1, "--bounds", "0..1"]
    assert interrupt("import qsift.__main__", *arguments) == (130, b"")
