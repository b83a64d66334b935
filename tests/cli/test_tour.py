import pytest


def test_the_tour_runs_end_to_end(cli, tmp_path):
    outcome = cli("tour", "--out", tmp_path, "--json")
    found = outcome.json
    assert outcome.code == 0
    assert found["memory"]["max_error"] < 1e-10
    assert found["solvers"]["fittest_not_optimal_share"] > 0.5
    chances = found["solvers"]["p_optimum"]
    assert chances["exact"] == pytest.approx(1)
    assert chances["qaoa"] > 10 * chances["random subsets"]
    assert found["network"]["best"] == min(found["network"]["tied"])
    assert found["network"]["accuracy"] > 0.95
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == page.count('<img src="data:') == 5
