import pytest

from qsift import studies
from qsift.errors import InputError

GRIDS = {
    "size": 'size = [6, 24]\nsolver = ["qaoa", "anneal", "random"]',
    "depth": 'size = 6\nmixer = ["ring", "x"]\ndepth = [0, 2]',
    "noise": "size = 4\ndepth = 1\nnoise = [0.0, 0.05]",
    "strategy": 'size = 6\ngenerations = 5\nqubo = "default"\nsolver = ["qaoa", "anneal", "rank"]',
}


def load(tmp_path, grids, seeds=2):
    tables = "".join(f'[[grid]]\nquestion = "{name}"\n{grid}\n' for name, grid in grids.items())
    path = tmp_path / "study.toml"
    path.write_text(f'kind = "qaoa-vs-annealing"\nseeds = {seeds}\n{tables}')
    return studies.load_study(path)


def test_a_small_study_answers_every_question(tmp_path):
    studies.run_study(load(tmp_path, GRIDS), tmp_path / "out")
    results = studies.load_results(tmp_path / "out")
    size, depth, noise, strategy = (results[results["question"] == name] for name in GRIDS)
    assert (size.groupby(["size", "seed"])["optimum"].std() < 1e-9).all()  # The same instances.
    assert depth.groupby("depth")["ratio"].mean().is_monotonic_increasing
    assert list(noise["feasible_share"] < 1) == list(noise["noise"] > 0)
    assert [curve[-1] for curve in strategy["curve"]] == list(strategy["fitness"])
    page = studies.write_report(tmp_path / "out").read_text()
    for text in ("qaoa complete in sub-problems", "Depth and mixer at 6", "Noise and", "rank"):
        assert text in page
    assert "no detectable difference" in page


@pytest.mark.parametrize("question", ["size", "strategy"])
def test_a_single_task_can_be_reported(tmp_path, question):
    study = load(tmp_path, {question: 'solver = "anneal"\nsize = 6\ngenerations = 3'}, seeds=1)
    studies.run_study(study, tmp_path / "out")
    assert "<td>anneal</td>" in studies.write_report(tmp_path / "out").read_text()


@pytest.mark.parametrize("setting", ['mixer = "xy"', 'solver = "rank"', "noise = 2.0"])
def test_a_bad_grid_stops_before_any_task(tmp_path, setting):
    with pytest.raises(InputError, match=r"mixer|solver|error rate"):
        studies.run_study(load(tmp_path, {"size": setting}), tmp_path / "out")
