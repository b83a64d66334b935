from pathlib import Path

import pytest


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Write a study of the toy kind into the current, empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))

    def write(grid="size = [1, 2, 3]", seeds=2, top=""):
        path = tmp_path / "toy.toml"
        path.write_text(f'kind = "toy_kind:KIND"\nseeds = {seeds}\n{top}\n[grid]\n{grid}\n')
        return path

    return write
