import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qsift.crosscheck import read_counts
from qsift.errors import InputError


@pytest.mark.parametrize(
    "content",
    [
        b'{"00": 12, "01": 30}',
        b"\xef\xbb\xbf{'00': 12,\r\n '01': 10, '01': 20}\r\n",
        b"outcome,count\n00,12\n01,30\n",
        b"00;12\r\n\r\n01;30\r\n",
        b"Count,outcome\n12,00\n30,01\n",
        b"00 12\n01 30",
        b"Run 7\n\nBits\tShots\n00\t12.0\n01\t30.0\n",
        "outcome,count\n00,12\n01,30\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "counts.txt").write_bytes(content)
    assert read_counts(tmp_path / "counts.txt") == {"00": 12, "01": 30}


def test_a_first_row_that_looks_like_column_numbers(tmp_path):
    (tmp_path / "counts.csv").write_text("0,1\n1,9\n")
    assert read_counts(tmp_path / "counts.csv") == {"0": 1, "1": 9}


def test_a_title_with_no_header_loses_no_row(tmp_path):
    (tmp_path / "counts.csv").write_text("Run 7\n00,1\n01,9\n11,4\n")
    assert read_counts(tmp_path / "counts.csv") == {"00": 1, "01": 9, "11": 4}


def test_long_outcomes_keep_every_bit(tmp_path):
    outcomes = ["0" + "10" * 200, "1" * 401]
    (tmp_path / "counts.csv").write_text("".join(f"{outcome},5\n" for outcome in outcomes))
    assert read_counts(tmp_path / "counts.csv") == dict.fromkeys(outcomes, 5)


@pytest.mark.parametrize(
    "text",
    ["", "{", '{"00": 0.5}', "{10: 5}", '{"00": len("a")}', "{**a}", "00,1,2\n01,3,4", "00,\n01,2"],
)
def test_what_is_not_counts(tmp_path, text):
    (tmp_path / "counts.txt").write_text(text)
    with pytest.raises(InputError, match=r"counts\.txt"):
        read_counts(tmp_path / "counts.txt")


@settings(max_examples=100)
@given(text=st.text("{}\"':,; \n01-.e\\\0", max_size=30))
def test_any_text_gives_counts_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text(text)
    try:
        counts = read_counts(path)
    except InputError:
        return
    assert all(isinstance(count, int) and count >= 0 for count in counts.values())
