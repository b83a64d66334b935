import contextlib
import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

# Two test workers share two cores, and spinning BLAS threads would slow both.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if "QSIFT_DATA" in os.environ:  # Tests change directory.
    os.environ["QSIFT_DATA"] = str(Path(os.environ["QSIFT_DATA"]).resolve())

settings.register_profile("qsift", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("qsift")


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def cli(capsys):
    """Run a qsift command in this process: cli("check", "01", "--probe", "11")."""
    from qsift.cli.main import execute

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            execute([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public data sets, which the project does not ship."""
    if "QSIFT_DATA" not in os.environ:
        pytest.skip("set QSIFT_DATA to a folder that holds the public data sets")
    return Path(os.environ["QSIFT_DATA"])


@pytest.fixture(scope="module")
def page_folder(tmp_path_factory):
    """The snippets of one docs page run one after another in an empty folder."""
    with contextlib.chdir(tmp_path_factory.mktemp("page")):
        yield


def run_commands(example):
    for line in example.parsed.replace("\\\n", " ").splitlines():
        if line.startswith("qsift "):
            command = [sys.executable, "-m", *shlex.split(line, comments=True)]
            finished = subprocess.run(command, capture_output=True, text=True)
            assert finished.returncode == 0, f"{line}\n{finished.stderr}"


pytest_collect_file = Sybil(
    [PythonCodeBlockParser(), CodeBlockParser("sh", run_commands)],
    patterns=["*.md"],
    fixtures=["page_folder"],
).pytest()
