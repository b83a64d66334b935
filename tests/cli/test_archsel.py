import pickle

import numpy as np
import pandas as pd
import pytest

from qsift import archsel

SMALL = ("--hidden", "1,6", "--cv", 3, "--n-init", 3, "--jobs", 1)


@pytest.fixture
def pets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    weight, coat = rng.normal(size=90).round(2), rng.choice(["short", "long"], 90)
    label = np.where((weight > 0) == (coat == "long"), "cat", "[b]dog")
    frame = pd.DataFrame({"Pet ID": range(90), "weight": weight, "coat": coat, "Label": label})
    frame.loc[3, "weight"] = np.nan
    frame.to_csv("pets.csv", index=False)
    return frame


def test_from_a_table_to_a_plot_and_a_fitted_model(cli, pets, tmp_path):
    files = ("--plot", "out/plot.svg", "--save", "out/model.pkl")
    done = cli("archsel", "pets.csv", "--target", "label", *SMALL, *files)
    assert done.code == 0
    for part in ("[b]dog", "weight (1 blank)", "coat (2 values)", "Pet ID (an ID", "hidden 6"):
        assert part in done.stdout
    assert (tmp_path / "out/plot.svg").stat().st_size > 10_000
    model = pickle.loads((tmp_path / "out/model.pkl").read_bytes())
    assert np.mean(model.predict(pd.read_csv("pets.csv")) == pets["Label"]) > 0.9


def test_json_is_the_librarys_result_however_the_file_was_saved(cli, pets):
    pets.to_excel("pets.xlsx", index=False)
    pets.to_csv("german.csv", index=False, sep=";", decimal=",", encoding="utf-16")
    pets.to_csv("pets.tsv", index=False, sep="\t", na_rep="?")
    expected = archsel.select_architecture(
        pets.drop(columns="Label"), pets["Label"], hidden=[1, 6], cv=3, n_init=3, seed=0
    )
    for name in ("pets.csv", "pets.xlsx", "german.csv", "pets.tsv"):
        document = cli("archsel", name, "--target", "Label", *SMALL, "--json").json
        assert document["best"] == expected.best
        assert document["table"] == expected.table.to_dict("records")


def test_options_reach_the_library(cli, pets):
    pets.assign(home=np.arange(90) // 3, zone=np.arange(90) % 4).to_csv("more.csv", index=False)
    document = cli(
        *("archsel", "more.csv", "--target", "label", "--hidden", "2..3x2", "--n-init", 1),
        *("--groups", "home", "--text", "Zone", "--ignore", "coat", "--number", "pet id"),
        *("--training", "max_iter=7", "--training", "activation=tanh", "--json"),
    ).json
    assert [(row["hidden"], row["epochs"]) for row in document["table"]] == [
        ([2, 2], 7),
        ([3, 2], 7),
    ]
    kinds = {column["name"]: column["kind"] for column in document["columns"]}
    assert kinds == {"Pet ID": "number", "weight": "number", "coat": "ignore", "zone": "category"}


def test_rows_without_a_label_are_reported_and_labels_stay_whole(cli, pets, tmp_path):
    pets.assign(Label=pd.array([None, *[3, 7] * 44, 3])).to_csv("blank.csv", index=False)
    document = cli(
        "archsel", "blank.csv", "--target", "label", *SMALL, "--save", "m", "--json"
    ).json
    assert document["rows"] == 89
    assert "1 row(s) were left out" in document["notes"][0]
    assert repr(pickle.loads((tmp_path / "m").read_bytes()).classes_.tolist()) == "[3, 7]"


def test_a_proben1_name_and_its_file_agree(cli, data_folder):
    by_name = cli("archsel", "Glass", *SMALL, "--protocol", "paper", "--json").json
    path = data_folder / "proben1/glass/glass1.dt"
    assert by_name == cli("archsel", path, *SMALL, "--protocol", "paper", "--json").json
    assert by_name["rows"] == 214


def test_training_in_superposition_finds_that_xor_needs_the_product_unit(cli, tmp_path):
    path, exported = tmp_path / "xor.csv", tmp_path / "xor.qasm"
    path.write_text("a,b,y\n" + "0,0,0\n0,1,1\n1,0,1\n1,1,0\n" * 2)
    done = cli("archsel", path, "--target", "y", "--circuit", "--epochs", 3, "--export", exported)
    assert "Chosen: product" in done.stdout
    assert exported.read_text().startswith("OPENQASM 2")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("pets.csv", "--target"),
        ("pets.csv --target lable", "Did you mean 'Label'"),
        ("pets.csv --target weight", "continuous"),
        ("missing.csv --target label", "missing.csv"),
        ("pets.csv --target label --groups LABEL", "different columns"),
        ("canser --target y", "neither a file nor a PROBEN1 set (cancer"),
        ("set.dt --target y", "no named columns"),
        ("pets.csv --target label --hidden 3x", "--hidden"),
        ("pets.csv --target label --hidden 1..999x1..999x1..999", "past the limit"),
        ("pets.csv --target label --cv 100", "90 rows cannot fill 100 folds"),
        ("pets.csv --target label --training 5", "name=value"),
        ("pets.csv --target label --training alpha=much", "alpha"),
        ("pets.csv --target label --plot plot.bmp", "--plot ending"),
        ("pets.csv --target label --save pets.csv", "would be overwritten"),
        ("pets.csv --target label --save ..", "cannot be written"),
        ("pets.csv --target label --epochs 3", "--epochs needs --circuit"),
        ("pets.csv --target label --circuit --save m.pkl", "--save does not apply"),
        ("pets.csv --target label --circuit", "column 'weight'"),
    ],
)
def test_bad_input_exits_with_its_cause(cli, pets, tmp_path, arguments, cause):
    header = "bool_in=1 real_in=0 bool_out=1 real_out=0 training_examples=1 validation_examples=0"
    (tmp_path / "set.dt").write_text("\n".join([*header.split(), "test_examples=0", "1 0"]))
    done = cli("archsel", *arguments.split(), "--json")
    assert (done.code, done.stdout) == (2, "")
    assert cause in done.stderr
