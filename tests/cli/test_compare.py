import pytest

SMALL = ("compare", "--sizes", "6,8", "--instances", 3, "--sampler", "engine")


def test_tables_notes_and_page(cli, tmp_path):
    outcome = cli(*SMALL, "--mixer", "x,ring", "--out", tmp_path / "new")
    page = (tmp_path / "new" / "report.html").read_text()
    assert (outcome.code, outcome.stderr) == (0, "")
    for text in ("qaoa ring", "anneal", "random subsets", "depth 0 (qaoa x)", "Before repair"):
        assert text in outcome.stdout
        assert text in page
    assert "Taking the fittest is optimal on" in outcome.stdout
    assert "data:image/svg+xml" in page


def test_json_has_intervals_and_follows_the_seed(cli):
    def ratios(seed):
        summary = cli(*SMALL, "--depth", "1,3", "--json", "--seed", seed).json["summary"]
        return {(row["size"], row["solver"]): row["ratio"] for row in summary}

    first = ratios(1)
    shallow, deep = first[8, "qaoa p=1"], first[8, "qaoa p=3"]
    assert shallow["low"] < shallow["estimate"] < deep["estimate"] < deep["high"]
    assert first == ratios(1) != ratios(2)


def test_own_files_on_aer_with_noise(cli, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("1,2,0\n0,-2,5\n0,0,-1\n")
    trials = cli(
        "compare", path, "--cardinality", 2, "--solver", "qaoa", "--noise", 0.05, "--json"
    ).json["trials"]
    assert {(trial["instance"], trial["optimum"]) for trial in trials} == {(str(path), 0)}
    assert all((trial["feasible_share"] < 1) == (trial["solver"] == "qaoa") for trial in trials)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sizes", "eight"], "--sizes"),
        (["--sizes", "1000000"], "limit"),
        (["--solver", "aneal"], "Did you mean 'anneal'"),
        (["--mixer", "xy"], "mixer"),
        (["--noise", "0.1", "--sampler", "engine"], "aer"),
        (["--cardinality", "3"], "is for files"),
        (["missing.csv", "--sizes", "8"], "--sizes"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_is_named(cli, arguments, message):
    outcome = cli("compare", *arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr
