import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qsift import tables
from qsift.errors import InputError, LimitError

CLEAN = "größe,count,label\n1.5,2,café\n-0.25,30,tea\n3.0,4,café\n1250.5,5,tea\n"
EXPECTED = {
    "größe": [1.5, -0.25, 3.0, 1250.5],
    "count": [2, 30, 4, 5],
    "label": ["café", "tea", "café", "tea"],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "aligned": CLEAN.replace(",", "   ").encode(),
    "decimal commas": GERMAN.encode("cp1252"),
    "grouped": GERMAN.replace("1250", "1.250").encode(),
    "quoted groups": CLEAN.replace("1250.5", '"1,250.5"').encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "empty rows": CLEAN.replace("tea\n", "tea\n\n,,\n  \n").encode(),
    "title": ("Drinks, 2024\n\n" + CLEAN).encode(),
    "padded title": ("Drinks;;\n;;\n" + GERMAN).encode(),
    "title as wide as the table": ("Drinks, hot, by size\n\n" + CLEAN).encode(),
    "separator hint": ("sep=;\n" + GERMAN).encode(),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n").encode(),
    "trailing separator": CLEAN.replace("\n", ",\n").encode(),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}").encode(),
    "pandas index": pd.DataFrame(EXPECTED).to_csv().encode(),
}


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_give_the_clean_table(save, form):
    assert tables.read_table(save(SAVED[form])).to_dict("list") == EXPECTED


def test_gzip_and_excel(save, tmp_path):
    packed = save(gzip.compress(CLEAN.encode()), "data.csv.gz")
    assert tables.read_table(packed).to_dict("list") == EXPECTED
    book = tmp_path / "data.xlsx"
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame({"note": ["x"]}).to_excel(writer, sheet_name="notes")
        pd.DataFrame(EXPECTED).to_excel(writer, sheet_name="data", index=False, startrow=2)
    assert tables.read_table(book, sheet="data").to_dict("list") == EXPECTED
    with pytest.raises(InputError, match="notes, data; pick one with --sheet"):
        tables.read_table(book)


@pytest.mark.parametrize("first", ["1.5,2,a", "1.5,,", "1.5,2", ",2,a", "1,2,a", "?,2,a"])
def test_the_first_row_of_a_file_without_a_header_is_kept(save, first):
    table = tables.read_table(save(f"{first}\n2.5,3,b\n3.5,4,a\n4.5,5,b\n"))
    assert table.shape == (4, 3)
    assert list(table) == ["column 1", "column 2", "column 3"]


def test_an_empty_row_does_not_make_a_title_of_text_rows(save):
    assert tables.read_table(save("a,b\nx,y\n\nz,y\nx,w\n")).shape == (3, 2)


def test_missing_marks_count_only_among_numbers(save):
    table = tables.read_table(save("x,country\n1.5,NA\nNA,DE\n?,FR\n2,\n"))
    assert table["x"].tolist() == pytest.approx([1.5, np.nan, np.nan, 2], nan_ok=True)
    assert table["country"].fillna("empty").tolist() == ["NA", "DE", "FR", "empty"]


def test_a_decimal_comma_far_down_is_noticed(save):
    assert tables.read_table(save("x;y\n" + "1;2\n" * 500 + "1,5;2\n"))["x"].sum() == 501.5


def test_dates_and_ordinals_are_text(save):
    table = tables.read_table(save("x,day,class\n1,2024-01-05,1st\n2,2024-01-06,2nd\n"))
    assert table.iloc[0].tolist() == [1, "2024-01-05", "1st"]


@pytest.mark.parametrize(
    ("content", "message", "settled_by", "first_column"),
    [
        ("x;y\n1,234;a\n2,500;b\n", "--decimal", {"decimal": ","}, [1.234, 2.5]),
        ("x;y\n1,234;a\n2,500;b\n", "--decimal", {"decimal": "."}, [1234, 2500]),
        ("x,y\n01,a\n2,b\nmany,c\n", "row 3 has 'many'", {"text": ["X"]}, ["01", "2", "many"]),
        ("x,y\n1 kg,a\n2 kg,b\n", "'1 kg'.*--text", {"text": ["x"]}, ["1 kg", "2 kg"]),
        ("0,1,2\n5,6,9\n", "--no-header", {"header": True}, [5]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(
    save, content, message, settled_by, first_column
):
    with pytest.raises(InputError, match=message):
        tables.read_table(save(content))
    assert tables.read_table(save(content), **settled_by).iloc[:, 0].tolist() == first_column


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,x\n1,2\n", "2 columns are called 'x'"),
        ("x,y\n1,5,2\n2,5,3\n", "header has 2 names"),
        ("x,y\n" + "1,2\n" * 99 + "1,2,3\n", "line 100"),
        ("name,y\na,1\nb,2\nTotal,3\n", "totals"),
        ("x,y\n1," + "9" * 400, "too many digits"),
        ("name,x,y\na,1,2\nb,2,3\nSource: me\n", "last row.*note"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
    ],
)
def test_broken_files_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read_table(save(content))


def test_the_size_limit_applies_after_unpacking(save, monkeypatch):
    monkeypatch.setattr("qsift.tables.text.MAX_FILE_BYTES", 1000)
    with pytest.raises(LimitError):
        tables.read_table(save(gzip.compress(b"1,2\n" * 1000), "data.gz"))


def test_columns_are_found_whatever_their_case_and_spacing():
    frame = pd.DataFrame(columns=["Mean Radius", "label"])
    assert tables.find_column(frame, " mean_radius", "--target") == "Mean Radius"
    with pytest.raises(InputError, match="Did you mean 'label'"):
        tables.find_column(frame, "lable", "--target")


@pytest.mark.parametrize(
    "content",
    [
        "0 1.5\n-2 3\n",
        "My cost matrix\n  0   1.5\n -2   3\n",
        "# costs\n0;1,5\n-2;3\n",
        "a,b\n0,1.5\n-2,3\n",
        ",a,b\na,0,1.5\nb,-2,3\n",
        ",0,1\n0,0,1.5\n1,-2,3\n",
        "0,1\n0,1.5\n-2,3\n",
    ],
)
def test_matrices(save, content):
    assert tables.read_matrix(save(content)).tolist() == [[0, 1.5], [-2, 3]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2,5\n3,4,5\n", "square"),
        ("1,2\n3,\n", "row 2, column 2"),
        (",2.5\n3,4\n", "row 1, column 1"),
    ],
)
def test_broken_matrices_are_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read_matrix(save(content))


PIECES = [*'01,;\t" \n\n.-e#é\0', "abc", "1,5", "2.5", "NA", "True", "9" * 30, "sep=;\n", "1,2\n"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@pytest.mark.parametrize("read", ["read_table", "read_matrix", "read_patterns"])
def test_any_text_is_read_or_refused_by_name(save, read, content):
    path = save(content)
    try:
        outcome = len(getattr(tables, read)(path)) > 0
    except InputError as error:
        outcome = str(path) in str(error)
    assert outcome
