import pytest
from matplotlib import pyplot

from qsift import circuits, pqm
from qsift.errors import InputError, LimitError


@pytest.fixture(scope="module")
def circuit():
    return circuits.pqm_circuit(pqm.Memory(["0", "1"]), "1", 1)


def test_text_has_the_papers_names_and_fits_the_width(circuit):
    text = circuits.draw_text(circuit, width=80)
    for name in ("memory", "CS^2", "V^-2", "load 1 (Eq. 4)", "undo 1 (Eq. 7)"):
        assert name in text
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("name", "mark"), [("a.txt", b"split 2"), ("a.svg", b"split 2"), ("a.PNG", b"\x89PNG")]
)
def test_files(circuit, tmp_path, name, mark):
    circuits.draw(circuit, tmp_path / name)
    assert mark in (tmp_path / name).read_bytes()
    assert not pyplot.get_fignums()


def test_refusals(circuit, tmp_path):
    with pytest.raises(InputError, match="format"):
        circuits.draw(circuit, tmp_path / "a.doc")
    with pytest.raises(LimitError, match="too many to draw"):
        circuits.draw(circuits.storage(pqm.Memory(["1" * 69])), tmp_path / "a.png")
    assert not list(tmp_path.iterdir())
