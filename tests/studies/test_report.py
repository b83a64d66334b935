import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qsift import studies
from qsift.studies import analysis
from qsift.studies.plots import style

NAMES = ["<b>x</b>", "=1+1", "a_b%", "$x^"]


def sections(results):
    figure, (axes,) = style.panels()
    axes.bar([style.literal(name) for name in results["name"]], results["value"])
    means = analysis.means(results, ["value"], by=["name"])
    blocks = [studies.Table("../means", means, NAMES[2]), studies.Plot("bars", figure, NAMES[0])]
    return [studies.Section(NAMES[0], [NAMES[0], *blocks])]


@pytest.fixture
def page(toy):
    study = studies.load_study(toy(f"size = 1\nname = {NAMES}", top=f"title = '{NAMES[0]}'"))
    studies.run_study(study, "out", jobs=1)
    return studies.write_report("out", kind=studies.Kind(object, dict, sections))


def test_names_stay_text_in_the_csv_and_the_latex(page):
    results = pd.read_csv("out/results.csv")
    assert results["name"].unique().tolist() == ["<b>x</b>", "'=1+1", "a_b%", "$x^"]
    assert list(results)[-3:] == ["seed", "value", "task_seconds"]
    latex = Path("out/tables/-means.tex").read_text()
    assert r"a\_b\%" in latex
    assert r"\ensuremath{<}b\ensuremath{>}x" in latex
    assert Path("out/figures/bars.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_shows_the_page_with_names_as_text(page, tmp_path):
    quiet = ["background-networking", "component-update", "sync", "quic", "gpu"]
    flags = [f"--disable-{feature}" for feature in quiet] + ["--headless", "--no-first-run"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    shown = subprocess.run(
        [*command, page.resolve().as_uri()], capture_output=True, text=True, check=True, timeout=120
    ).stdout
    assert "<h1>&lt;b&gt;x&lt;/b&gt;</h1>" in shown
    assert "<td>=1+1</td>" in shown
    assert "<b>" not in shown
    assert re.findall(r'src="(\w+)', shown) == ["data"]


def test_the_command_reports_without_importing_a_stored_kind(toy, cli, monkeypatch):
    studies.run_study(studies.load_study(toy()), "out", jobs=1)
    monkeypatch.delattr("qsift.references.resolve")
    page = Path(cli("report", "out", "--json").json["report"]).read_text()
    assert "6 of 6 tasks" in page
    assert f"numpy {np.__version__}" in page
    assert cli("report", "nowhere").code == 2


def test_pairs_are_matched_by_seed_and_equal_methods_are_called_so():
    rng = np.random.default_rng(1)
    luck = rng.normal(0, 100, 12)
    shifts = {"a": 0, "b": 0, "c": 1}
    rows = [
        {"method": method, "seed": seed, "error": luck[seed] + shift + rng.normal(0, 0.1)}
        for method, shift in shifts.items()
        for seed in range(12)
    ]
    shuffled = pd.DataFrame(rows).sample(frac=1, random_state=0)
    pairs = [("a", "b"), ("c", "a"), ("a", "absent")]
    table = analysis.paired(shuffled, "error", between="method", pairs=pairs)
    assert table["verdict"].tolist() == ["no detectable difference", "a is better"]
    assert table["p (Wilcoxon, Holm)"][1] == pytest.approx(2 * 2 / 2**12)
