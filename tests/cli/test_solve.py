import pytest

POPULATION = "name,x,fitness\n[a],0.0,1\nb,0.01,2\nc,1.0,3\nd,0.5,4\ne,0.7,\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "matrix.csv").write_text("1,0\n0,-2\n")
    (tmp_path / "pairs.txt").write_text("3 2\n0 1 1.5\n0 2 4\n1 2 2.5\n")
    (tmp_path / "rows.csv").write_text(POPULATION)


def test_several_solvers_report_in_order(cli):
    names = ["exact", "anneal", "tabu", "greedy", "random", "neal"]
    solvers = [word for name in names for word in ("--solver", name)]
    results = cli("solve", "matrix.csv", *solvers, "--reads", 40, "--json").json["results"]
    assert [row["solver"] for row in results] == names
    assert all((row["best"], row["value"]) == ([0, 1], -2) for row in results)
    assert [row["samples"] for row in results] == [1, 40, 40, 1, 40, 40]


def test_a_maximising_format_is_reported_with_its_own_sign(cli):
    shown = cli("solve", "pairs.txt").stdout
    assert "maximising over 3 variables, exactly 2 selected" in shown
    assert "Selected (tabu): 0, 2" in shown
    (row,) = cli("solve", "pairs.txt", "--json").json["results"]
    assert (row["value"], row["energy"]) == (4, -4)


@pytest.mark.parametrize(("options", "value"), [(["--maximize"], 1), (["--cardinality", 2], -1)])
def test_the_objective_can_be_changed(cli, options, value):
    assert cli("solve", "matrix.csv", *options, "--json").json["results"][0]["value"] == value


def test_a_population_gives_distinct_parents_by_name(cli):
    shown = cli("solve", "rows.csv", "--parents", 2, "--weight", 1).stdout
    assert "Selected (tabu): [a], c" in shown
    assert "not among the 2 fittest: c" in shown
    assert "ranked last: 1" in " ".join(shown.split())


def test_maximising_fitness_takes_the_highest_and_never_a_blank(cli):
    document = cli("solve", "rows.csv", "--parents", 2, "--weight", 0, "--maximize", "--json").json
    assert document["results"][0]["selected"] == document["fittest"] == ["c", "d"]


def test_qaoa_takes_its_options_and_writes_its_circuit(cli, tmp_path):
    options = ["--depth", 1, "--shots", 50, "--sampler", "engine", "--circuit", "qaoa.qasm"]
    (row,) = cli("solve", "pairs.txt", "--solver", "qaoa", *options, "--json").json["results"]
    assert (row["value"], row["samples"], row["info"]["depth"]) == (4, 50, 1)
    assert (tmp_path / "qaoa.qasm").read_text().startswith("OPENQASM")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "there is no file"),
        (["rows.csv"], "add --parents"),
        (["rows.csv", "--parents", 9], "only 5 points"),
        (["rows.csv", "--parents", 2, "--cardinality", 2], "--cardinality is for a QUBO file"),
        (["matrix.csv", "--weight", 1], "--weight is for a population table"),
        (["matrix.csv", "--solver", "aneal"], "Did you mean 'anneal'"),
        (["matrix.csv", "--sweeps", 5], "--sweeps is no option of tabu"),
        (["matrix.csv", "--circuit", "a.qasm"], "needs --solver qaoa"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, message):
    outcome = cli("solve", *arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr
