import pytest

from qsift import tables
from qsift.errors import InputError


def read(tmp_path, content):
    path = tmp_path / "patterns.txt"
    path.write_text(content, encoding="utf-8-sig", newline="")
    return tables.read_patterns(path)


@pytest.mark.parametrize(
    "content",
    [
        "001\n010\n",
        "My 2 patterns\r\n\r\npattern\r\n001 \r\n\r\n010",
        '"001";\n"010";\n;\n',
        "b0,b1,b2\n0,0,1\n0,1,0\n",
        "0,1,2\n0,0,1\n0,1,0\n",
        "001, 010 # both\n",
    ],
)
def test_patterns_keep_their_leading_zeros(tmp_path, content):
    assert read(tmp_path, content) == ["001", "010"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("O01\n010\n", "line 1: 'O'"),
        ("101\n10\n", "line 2.*leading zeros"),
        ("001,1\n010,0\n", "one pattern a line"),
        ("pattern\n", "no patterns"),
    ],
)
def test_a_faulty_line_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)
