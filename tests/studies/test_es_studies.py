import sys

import numpy as np
import pandas as pd
import pytest

from qsift import es, studies
from qsift.errors import InputError
from qsift.es import problems
from qsift.studies.kinds import _es_printed as printed
from qsift.studies.kinds import es_functions, es_lcbench, es_neuro


def run(folder, kind, *grids, seeds=2):
    text = f'kind = "{kind}"\nseeds = {seeds}\n' + "".join(f"[[grid]]\n{grid}\n" for grid in grids)
    (folder / "study.toml").write_text(text)
    summary = studies.run_study(studies.load_study(folder / "study.toml"), folder / "out", jobs=1)
    assert not summary.errors
    return studies.load_results(folder / "out")


def table(kind, results, name):
    blocks = (block for section in kind.sections(results) for block in section.blocks)
    (found,) = (block for block in blocks if getattr(block, "name", None) == name)
    return found.frame


@pytest.mark.parametrize(
    ("name", "tasks"),
    [("es-functions", 18 * 18 * 20), ("es-lcbench", 34 * 7 * 10), ("es-neuro", 2 * 7 * 10)],
)
def test_the_built_in_studies_cover_the_chapters_grids(name, tasks):
    full, quick = studies.load_study(name), studies.load_study(name, quick=True)
    assert len(quick.points) * len(quick.seeds) < len(full.points) * len(full.seeds) == tasks


@pytest.mark.parametrize(
    ("deviation", "limit"), [("0.2", 0.4), ("0.0", 0.1), ("0.00", 0.01), ("14.4", 28.8)]
)
def test_a_cell_agrees_within_two_printed_deviations(deviation, limit):
    cell = printed.Cell("1.0", deviation)
    assert cell.agrees_with(1 - 0.99 * limit)
    assert not cell.agrees_with(1 + 1.01 * limit)


def test_the_matching_settings_give_the_tables_and_algorithm_2_does_not(tmp_path):
    methods = '["matching-plus", "matching-comma", "printed-qa-es-comma", "es-comma"]'
    grid = f'function = ["ackley", "griewank"]\ndimension = 20\nmethod = {methods}'
    results = run(tmp_path, "es-functions", grid, seeds=5)
    agreement = table(es_functions, results, "agreement").set_index("reading")["all"]
    assert agreement.to_dict() == {"as printed": "0 of 4", "matching": "6 of 6"}
    selected = table(es_functions, results, "selected").iloc[0]
    assert selected["took everybody"] == selected["selections"] >= 990


def test_other_budgets_and_shifts_are_kept_apart_and_from_the_chapter(tmp_path):
    grid = 'function = "vincent"\ndimension = 3\nmethod = ["es-plus", "default"]'
    results = run(tmp_path, "es-functions", f"{grid}\nshifted = [true, false]\nbudget = [7, 250]")
    page = studies.write_report(tmp_path / "out").read_text()
    assert len(table(es_functions, results, "errors")) == 4
    assert "chapter&#39;s tables" not in page
    for row in results.itertuples():
        problem = problems.function("vincent", 3, shift=row.seed if row.shifted else None)
        options = {"budget": row.budget, "seed": row.seed, "strategy": row.method}
        values = es.minimize(problem, problem.space, **options).history.values
        assert row.best == pytest.approx(values.min())
        assert row.error == row.curve[-1] == pytest.approx(values.min() + 1)
        assert row.curve[0] == pytest.approx(values[: -(-row.budget // 100)].min() + 1)


def test_a_problem_of_the_users_runs_again_when_its_file_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "own_problem", raising=False)
    code = (
        "from qsift.es.problems import Problem\nramp = Problem('ramp', [(2, 3)], lambda x: x[:, 0])"
    )
    (tmp_path / "own_problem.py").write_text(code)
    grid = 'function = "own_problem:ramp"\ndimension = 1\nbudget = 100'
    assert run(tmp_path, "es-functions", grid).best.tolist() == pytest.approx([2, 2], abs=0.05)
    (tmp_path / "own_problem.py").write_text(code + "\n")
    assert studies.run_study(studies.load_study("study.toml"), "out", jobs=1).ran == 2
    with pytest.raises(InputError, match="of dimension 2"):
        es_functions.Settings("own_problem:ramp", 2)


def test_lcbench_means_count_only_tasks_that_every_method_ran(tmp_path, data_folder):
    results = run(
        tmp_path,
        "es-lcbench",
        'task = [3945, 168329]\nmethod = ["printed-qa-es-plus", "random-search"]\nbudget = 300',
        'task = 7593\nmethod = "random-search"\nbudget = 300',
    )
    summary = table(es_lcbench, results, "accuracy-300").set_index("method")
    means = results[results.task != 7593].groupby("method").best.mean()
    for method, accuracy in summary.accuracy.items():
        assert float(accuracy.split()[0]) == pytest.approx(means[method], abs=0.01)
    assert summary["rank"].sum() == 3
    assert all(np.diff(curve).min() >= 0 for curve in results.curve)
    chapter = table(es_lcbench, results.assign(budget=10_000), "accuracy-10000")
    assert chapter["chapter's accuracy"].map(str).tolist() == ["98.49 ± 0.08", "97.76 ± 0.35"]


def test_neuro_scores_policies_on_fresh_episodes(tmp_path):
    grid = 'problem = ["xor", "cartpole"]\nmethod = ["printed-qa-es-plus", "es-plus"]\nbudget = 120'
    results = run(tmp_path, "es-neuro", grid, seeds=1)
    studies.write_report(tmp_path / "out")
    saved = pd.read_csv(tmp_path / "out/results.csv")
    assert saved.fresh_return.notna().tolist() == [False, False, True, True]
    cartpole = results[results.problem == "cartpole"]
    assert cartpole.fresh_return.tolist() == pytest.approx(cartpole.best.tolist(), rel=0.3)


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        (es_functions.Settings, ("akley", 3), "Did you mean 'ackley'"),
        (es_functions.Settings, ("ackley", 3, "matching"), "unknown method"),
        (es_lcbench.Settings, (12,), "unknown lcbench task"),
        (es_neuro.Settings, ("ackley",), "unknown problem"),
        (es_neuro.Settings, ("xor", "default", 0), "budget"),
    ],
)
def test_a_bad_grid_is_refused(settings, arguments, message):
    with pytest.raises(InputError, match=message):
        settings(*arguments)
