import functools
import hashlib
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from qsift import archsel
from qsift.archsel import proben1
from qsift.errors import InputError

HEADER = (
    "bool_in=0\nreal_in=2\nbool_out=3\nreal_out=0\n"
    "training_examples=1\nvalidation_examples=1\ntest_examples=1\n"
)
SMALL = HEADER + "0.5 -1  0 0 1\n 0.25   1 1 0 0\n1 1 0 1 0\n"


def read(tmp_path, text):
    path = tmp_path / "set.dt"
    path.write_bytes(text.encode())
    return archsel.read_proben1(path)


@pytest.mark.parametrize("text", [SMALL, "\ufeff" + SMALL.replace("\n", "\r\n\r\n")])
def test_reads_features_and_one_hot_classes(tmp_path, text):
    X, y = read(tmp_path, text)
    assert X.tolist() == [[0.5, -1], [0.25, 1], [1, 1]]
    assert y.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a PROBEN1 file"),
        (SMALL.replace("real_in=2", "real_in=two"), "real_in"),
        (SMALL.replace("real_out=0", "real_out=1"), "no classification set"),
        (SMALL.removesuffix("1 1 0 1 0\n"), "2 examples, but its header promises 3"),
        (SMALL.removesuffix(" 1 0\n"), "cannot be read"),
        (SMALL.replace("0.25", "x"), "cannot be read"),
        (SMALL.replace("real_in=2", "real_in=3"), "5 values an example"),
        (SMALL.replace("0 0 1", "1 0 1"), "example 1 does not have exactly one"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "features", "classes", "examples"),  # The paper's Table 1.
    [
        ("cancer", 9, 2, 699),
        ("gene", 120, 3, 3175),
        ("diabetes", 8, 2, 768),
        ("card", 51, 2, 690),
        ("glass", 9, 6, 214),
        ("heart", 35, 2, 920),
        ("horse", 58, 3, 364),
        ("mushroom", 125, 2, 8124),
    ],
)
def test_the_named_sets_are_the_papers(data_folder, name, features, classes, examples):
    X, y = archsel.load_proben1(name)
    assert (X.shape, len(np.unique(y))) == ((examples, features), classes)
    digest = hashlib.sha256(proben1.proben1_path(name).read_bytes()).hexdigest()
    assert digest == proben1._SHA256[name]


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'cancer'"):
        archsel.load_proben1("canser")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a loopback server offers as the cancer set."""
    path = tmp_path / "site" / "cancer" / "cancer1.dt"
    path.parent.mkdir(parents=True)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.delenv("QSIFT_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setattr(proben1, "_SOURCE", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setitem(proben1._SHA256, "cancer", hashlib.sha256(SMALL.encode()).hexdigest())
        yield path
        server.shutdown()


def test_a_set_is_downloaded_once(served):
    served.write_bytes(SMALL.encode())
    assert archsel.load_proben1("cancer")[1].tolist() == [2, 0, 1]
    served.unlink()
    assert archsel.load_proben1("cancer")[1].tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    "wrong", [SMALL[:-8], SMALL.replace("0.25", "0.75")], ids=["cut", "changed"]
)
def test_a_bad_download_is_refused_and_not_kept(served, tmp_path, wrong):
    served.write_bytes(wrong.encode())
    with pytest.raises(InputError, match=r"could not download.*SHA256"):
        archsel.load_proben1("cancer")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    served.write_bytes(SMALL.encode())
    assert archsel.load_proben1("cancer")[0].shape == (3, 2)


def test_a_missing_download_names_the_way_out(served):
    with pytest.raises(InputError, match="QSIFT_DATA"):
        archsel.load_proben1("cancer")
