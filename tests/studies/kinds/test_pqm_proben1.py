import pytest

from qsift import archsel, studies
from qsift.errors import InputError


def run(tmp_path, grid):
    path = tmp_path / "study.toml"
    path.write_text(f'kind = "pqm-proben1"\nseeds = 1\n[grid]\nn_init = 4\n{grid}')
    studies.run_study(studies.load_study(path), tmp_path / "out")
    studies.write_report(tmp_path / "out")
    return studies.load_results(tmp_path / "out"), (tmp_path / "out/report.html").read_text()


def test_tasks_add_up_to_one_selection_beside_the_printed_numbers(tmp_path, data_folder):
    results, page = run(tmp_path, 'dataset = "cancer"\nhidden = [1, 5, 19, 25]')
    whole = archsel.select_architecture(
        *archsel.load_proben1("cancer"), hidden=[1, 5, 19, 25], n_init=4, protocol="paper", seed=0
    )
    assert results["expected_ones"].tolist() == whole.table["expected_ones"].tolist()
    for printed in ("0.5269", "46.37", "0.9775", "printed: 0.9874", "Fig. 3", "of 3 accuracies"):
        assert printed in page


def test_a_users_file_and_a_single_size_get_a_report(tmp_path, data_folder):
    own = tmp_path / "<b>own.dt"
    own.write_bytes((data_folder / "proben1/glass/glass1.dt").read_bytes())
    results, page = run(tmp_path, f"dataset = '{own}'\nhidden = 2\nprotocol = 'default'")
    assert results["parameters"].tolist() == [38]
    assert "&lt;b&gt;own.dt" in page
    assert "Table 3" not in page


def test_the_built_in_study_has_the_papers_160000_networks():
    points = studies.load_study("pqm-proben1").points
    assert sum(10 * point["n_init"] for point in points if point["protocol"] == "paper") == 160_000


def test_a_misspelt_set_stops_the_study_before_it_runs(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'gene'"):
        run(tmp_path, 'dataset = "genes"\nhidden = 1')
