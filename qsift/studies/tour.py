"""The whole toolkit on one page: the memory, QAOA against annealing, and choosing a network."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.datasets import load_breast_cancer

from qsift import archsel, circuits, pqm, qubo, seeds
from qsift.crosscheck import crosscheck
from qsift.stats import Interval
from qsift.studies import analysis
from qsift.studies.comparison import comparison_blocks
from qsift.studies.instances import live_instances, selection_run
from qsift.studies.page import Block, Code, Plot, Section, Table, cell_text, write_page
from qsift.studies.plots.archsel import choice_figure
from qsift.studies.plots.es import convergence
from qsift.studies.plots.memory import formula_plot
from qsift.tables.text import FilePath

_INTRODUCTION = (
    "qsift builds two published ideas as circuits: a quantum memory that can choose a neural "
    "network, and an evolution strategy that picks its parents by solving a QUBO. Everything on "
    "this page was computed just now, by simulators on an ordinary computer. None of it shows a "
    "quantum advantage."
)
_PATTERNS, _PROBE, _CONTROLS = ["011", "101", "101", "000"], "111", 4
_SIZES, _INSTANCES = [8, 12, 16], 9
_POPULATION, _GENERATIONS, _RUNS, _SHOTS = 12, 40, 8, 4


@dataclass(frozen=True)
class Stop:
    """One part of the tour."""

    section: Section
    summary: str
    figures: dict[str, Any]


@dataclass(frozen=True)
class Tour:
    """The page that was written, and its stops by name."""

    page: Path
    stops: dict[str, Stop]


def run_tour(
    folder: FilePath, *, seed: int = 0, progress: Callable[[int, int], None] | None = None
) -> Tour:
    """Run every part of qsift on a small case, and write `folder`/report.html."""
    page = Path(folder, "report.html")
    page.parent.mkdir(parents=True, exist_ok=True)
    route = {"memory": _memory, "solvers": _solvers, "strategies": _strategies, "network": _network}
    stops: dict[str, Stop] = {}
    for name, visit in route.items():
        if progress:
            progress(len(stops), len(route))
        stops[name] = visit(seed)
    write_page(page, "A tour of qsift", _INTRODUCTION, [stop.section for stop in stops.values()])
    return Tour(page, stops)


def _memory(seed: int) -> Stop:
    drawn = circuits.pqm_circuit(pqm.Memory(["01", "11"]), "11", controls=1)
    simulators = ["aer", "cirq", "sparse"]
    check = crosscheck(pqm.Memory(_PATTERNS), _PROBE, _CONTROLS, simulators=simulators)
    blocks: list[Block] = [
        "A probabilistic quantum memory holds binary patterns in superposition. To ask how near "
        "they are to another pattern, the probe, the circuit turns each control qubit by an angle "
        "that grows with the number of differing bits. Few controls reading 1 means near.",
        Plot(
            "circuit",
            circuits.draw_figure(drawn, columns=26),
            "Store 01, store 11, then retrieve with the probe 11 and one control. Each line is a "
            "qubit, time runs from left to right, and a grey bar names the stage that it ends.",
        ),
        "The paper's Eq. 8 predicts how many controls read 1. Here it stands against three "
        f"simulators that ran the gates and know nothing of the formula, for the patterns "
        f"{', '.join(_PATTERNS)}, the probe {_PROBE} and {_CONTROLS} controls.",
        Plot("formula", formula_plot(check), str(check)),
        Code(f"qsift check {' '.join(_PATTERNS)} --probe {_PROBE} --controls {_CONTROLS}"),
    ]
    figures = {"passed": check.passed, "max_error": check.max_error}
    return Stop(Section("A quantum memory and its formula", blocks), str(check), figures)


def _solvers(seed: int) -> Stop:
    solvers: dict[str, qubo.QuboSolver] = {
        "qaoa": qubo.QaoaSolver(),
        "anneal": qubo.AnnealingSolver(reads=64),
        "exact": qubo.ExactSolver(),
    }
    comparison = qubo.compare(live_instances(_SIZES, _INSTANCES, seed=seed), solvers, seed=seed)
    largest = comparison.summary[comparison.summary["size"] == max(_SIZES)]
    chances = {row.solver: row.p_optimum.estimate for row in largest.itertuples()}
    hard_share = 1 - comparison.fittest_share
    summary = (
        f"Taking the fittest is not the optimum on {hard_share:.0%} of the live QUBOs. "
        f"At {max(_SIZES)} variables, the share of samples that are optimal is: "
        + ", ".join(f"{name} {chances[name]:.2%}" for name in [*solvers, "random subsets"])
        + "."
    )
    blocks: list[Block] = [
        "An evolution strategy keeps half of each generation as parents. Wanting them both fit and "
        "unlike each other makes the choice a QUBO: a quadratic cost over yes-or-no variables. "
        "These QUBOs come from a running strategy. QAOA is a quantum circuit, run here on Qiskit "
        "Aer, whose shots favour cheap choices. Annealing is a classical random search, and exact "
        "search tries every subset. Random subsets and QAOA at depth 0 show what luck alone gives.",
        *comparison_blocks(comparison)[:3],  # The notes, the plot and the main table.
        "For times to solution, gate counts and paired tests, run:",
        Code(f"qsift compare --sizes {','.join(map(str, _SIZES))}"),
    ]
    figures = {"fittest_not_optimal_share": hard_share, "p_optimum": chances}
    return Stop(Section("QAOA against annealing", blocks), summary, figures)


def _strategies(seed: int) -> Stop:
    solvers: dict[str, qubo.QuboSolver] = {
        "qaoa": qubo.QaoaSolver(angles="fixed", shots=_SHOTS),
        "anneal": qubo.AnnealingSolver(),
        "exact": qubo.ExactSolver(),
        "random subsets": qubo.RandomSolver(reads=_SHOTS),
    }
    run_seeds = [seeds.integer(child) for child in seeds.children(seed, _RUNS)]
    runs = {
        name: [
            selection_run(solver, _POPULATION, generations=_GENERATIONS, seed=each)
            for each in run_seeds
        ]
        for name, solver in solvers.items()
    }
    finals = [{"solver": name, "best fitness": run.fun} for name in runs for run in runs[name]]
    table = analysis.means(pd.DataFrame(finals), ["best fitness"], by=["solver"])
    means = dict(zip(table["solver"], table["best fitness"], strict=True))
    summary = (
        "Best fitness (lower is better): "
        + ", ".join(f"{name} {cell_text(mean)}" for name, mean in means.items())
        + "."
    )
    blocks: list[Block] = [
        f"Each solver now picks {_POPULATION // 2} parents of {_POPULATION} in every generation of "
        "a strategy that minimises Rastrigin's function in 20 dimensions. QAOA uses fixed angles "
        f"and the best of {_SHOTS} shots on Aer; the control takes the best of {_SHOTS} random "
        "subsets. With many more, both would simply find the optimum.",
        Plot(
            "convergence",
            convergence({name: [run.history for run in runs[name]] for name in runs}),
            f"The median and quartiles of {_RUNS} runs. Lower is better. Solvers that always find "
            "the optimum make the same choices, so their lines lie on each other.",
        ),
        Table(
            "strategies",
            table,
            "The end of the runs, with 95% intervals. So few runs show only large differences.",
        ),
        Code("qsift run qaoa-vs-annealing --out study"),
    ]
    figures = {"best_fitness": {name: mean.estimate for name, mean in means.items()}}
    return Stop(Section("Does the solver change the strategy?", blocks), summary, figures)


def _network(seed: int) -> Stop:
    X, y = load_breast_cancer(return_X_y=True)
    choice = archsel.select_architecture(X, y, hidden=range(1, 21), seed=seed)
    rows = choice.table
    accuracy = float(rows.loc[rows["chosen"], "accuracy"].item())
    summary = (
        f"Hidden size {choice.best} is chosen, with accuracy {accuracy:.1%}; the twenty sizes "
        f"range from {rows['accuracy'].min():.1%} to {rows['accuracy'].max():.1%}."
    )
    table = pd.DataFrame({"hidden": rows["hidden"], "parameters": rows["parameters"]})
    for title, name in {"accuracy": "accuracy", "E(X)": "expected_ones"}.items():
        table[title] = list(map(Interval, rows[name], rows[f"{name}_low"], rows[f"{name}_high"]))
    table["choice"] = rows["tied"].map({True: "tied", False: ""}).mask(rows["chosen"], "chosen")
    blocks: list[Block] = [
        "Which hidden size suits scikit-learn's breast-cancer data? For each size from 1 to 20, a "
        "thousand networks are trained over ten folds. Each network's right and wrong answers on "
        "its test fold become a pattern in a quantum memory, which is probed with all ones: a "
        "perfect score. E(X) is the expected number of 100 controls that read 1, so lower is "
        "better. The smallest network within one standard error of the lowest E(X) is chosen.",
        " ".join([summary, *choice.notes]),
        Plot(
            "choice",
            choice_figure(choice),
            "Accuracy by size; accuracy against E(X); and what a single measurement would read.",
        ),
        Table("architectures", table, "Means over the folds, with 95% intervals."),
        Code("qsift archsel your-data.csv --target label --hidden 1..20"),
    ]
    figures = {"best": choice.best, "accuracy": accuracy, "tied": choice.tied}
    return Stop(Section("Choosing a network with the memory", blocks), summary, figures)
