"""`qsift evolve`: optimise a built-in problem or the user's own function."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qsift.cli import options, output
from qsift.cli.objectives import Objective, ObjectiveError, find_objective
from qsift.cli.spaces import read_point
from qsift.errors import InputError, check_choice

if TYPE_CHECKING:
    from qsift.es.result import Result

_FRESH_EPISODES = 100
_COORDINATES_SHOWN = 20


def evolve(
    problem: Annotated[
        str,
        typer.Argument(
            help="module:function, or ackley, rastrigin, griewank, vincent, lunacek, weierstrass, "
            "xor, cartpole, bbob/NUMBER, lcbench/TASK or gym/ENVIRONMENT."
        ),
    ],
    dim: Annotated[
        int | None, typer.Option(help="The dimension; 10 by default for a test function.")
    ] = None,
    shift: Annotated[
        int | None, typer.Option(help="Move a test function's optimum; the number is a seed.")
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            help="One parameter of your function, which gets a dict: rate=log:1e-4..0.1, "
            "layers=int:1..5, units=logint:16..512, x=real:-5..5 or activation=relu,tanh."
        ),
    ] = None,
    bounds: Annotated[
        str | None, typer.Option(help="LOW..HIGH for each of --dim numbers, given as an array.")
    ] = None,
    maximize: Annotated[bool, typer.Option("--maximize", help="Seek the highest value.")] = False,
    vectorized: Annotated[
        bool, typer.Option("--vectorized", help="Your function takes many points at once.")
    ] = False,
    start: Annotated[
        str | None, typer.Option(help="A point to try first: 0.5,2 or rate=0.01,layers=2.")
    ] = None,
    budget: Annotated[int, typer.Option(help="The most evaluations.")] = 10_000,
    target: Annotated[float | None, typer.Option(help="Stop at this value.")] = None,
    max_seconds: Annotated[float | None, typer.Option(help="Stop after this time.")] = None,
    preset: Annotated[
        str,
        typer.Option(
            help="default, self-adaptive, many-optima, qa-es-plus, qa-es-comma, es-plus, "
            "es-comma, paper or random-search."
        ),
    ] = "default",
    selection: Annotated[
        str | None, typer.Option(help="Replace the preset's: qubo, rank, random or paper.")
    ] = None,
    solver: Annotated[
        str | None, typer.Option(help="The selection QUBO's solver, as in `qsift solve`.")
    ] = None,
    parents: Annotated[int | None, typer.Option(help="Parents in a generation.")] = None,
    offspring: Annotated[int | None, typer.Option(help="Offspring in a generation.")] = None,
    jobs: Annotated[int, typer.Option(help="Worker processes; -1 for one on each core.")] = 1,
    skip_errors: Annotated[
        bool, typer.Option("--skip-errors", help="Count an exception as a failed evaluation.")
    ] = False,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep every evaluation here. Use it again to resume.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the convergence to a .png, .svg or .pdf.")
    ] = None,
    policy: Annotated[
        Path | None, typer.Option(help="Save the best policy of cartpole or gym/... as JSON.")
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Optimise a built-in problem or your own function with an evolution strategy."""
    from qsift.es.problems.catalogue import environment_of

    objective = find_objective(
        problem,
        dimension=dim,
        shift=shift,
        parameters=param or [],
        bounds=bounds,
        maximize=maximize,
        vectorized=vectorized,
    )
    environment = environment_of(problem)
    _check_files(plot, policy, checkpoint, has_policy=environment is not None)
    found, interruption = _search(
        objective,
        budget=budget,
        seed=seed,
        strategy=_strategy(preset, selection, solver, parents=parents, offspring=offspring),
        x0=None if start is None else read_point(start, objective.space),
        target=objective.best_possible if target is None else target,
        max_seconds=max_seconds,
        n_jobs=jobs,
        on_error="skip" if skip_errors else "raise",
        checkpoint=checkpoint,
        name=objective.name,
    )
    summary = _summary(objective, found) | {"seed": seed, "plot": plot, "policy": policy}
    if environment:
        summary["fresh_return"] = _try_policy(found, environment, policy, seed)
    if plot:
        _plot(objective, found, plot)
    (output.document if as_json else _print)(summary)
    if interruption:
        raise interruption


def _check_files(
    plot: Path | None, policy: Path | None, checkpoint: Path | None, *, has_policy: bool
) -> None:
    """Refuse now what would otherwise fail after all the evaluations."""
    if policy and not has_policy:
        raise InputError("--policy is for cartpole and gym/ENVIRONMENT")
    if plot:
        from qsift.studies.plots.style import check_format

        check_format(plot)
    paths = [path.resolve() for path in (plot, policy, checkpoint) if path]
    if len(set(paths)) < len(paths):
        raise InputError("--plot, --policy and --checkpoint each need a file of their own")
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise InputError(f"{path} is a folder; name a file")


def _strategy(preset: str, selection: str | None, solver: str | None, **sizes: int | None) -> Any:
    import dataclasses

    from qsift import es
    from qsift.qubo.registry import make_solver

    selections = {
        "qubo": es.QuboSelection,
        "rank": es.RankSelection,
        "random": es.RandomSelection,
        "paper": es.PaperSelection,
    }
    chosen = getattr(es.preset(check_choice("--preset", preset, es.PRESETS)), "selection", None)
    if selection is not None:
        wanted = selections[check_choice("--selection", selection, selections)]
        chosen = chosen if isinstance(chosen, wanted) else wanted()
    if solver is not None:
        if not isinstance(chosen, es.QuboSelection | es.PaperSelection):
            raise InputError("--solver needs a QUBO to solve: add --selection qubo")
        chosen = dataclasses.replace(chosen, solver=make_solver(solver))
    return es.preset(preset, selection=chosen, **sizes)


def _search(objective: Objective, **settings: Any) -> tuple["Result", BaseException | None]:
    """The result, and what cut the run short. Whatever was found by then is still shown."""
    from qsift.es.minimization import minimize

    settings |= {"maximize": objective.maximize, "vectorized": objective.vectorized}
    try:
        with output.progress("Evaluating") as progress:
            found = minimize(objective.function, objective.space, progress=progress, **settings)
    except (InputError, OSError, KeyboardInterrupt) as error:
        if isinstance(error, ObjectiveError):
            error.args = (f"{error}. With --skip-errors such a point only counts as failed",)
        if (so_far := getattr(error, "partial_result", None)) is None:
            raise
        return so_far, error
    return found, None


def _summary(objective: Objective, found: "Result") -> dict[str, Any]:
    history = found.history
    return {
        "problem": objective.name,
        "measure": objective.measure,
        "best": found.fun,
        "point": found.x,
        "evaluations": found.nfev,
        "failures": found.failures,
        "stop": found.stop or "interrupted",
        "optima": found.optima,
        "optimum_values": found.optimum_values,
        "history": {"evaluations": history.evaluations, "best": history.best},
    }


def _try_policy(found: "Result", environment: str, path: Path | None, seed: int) -> float:
    from qsift.es.problems.policies import Policy

    policy = Policy(found.x, environment)
    if path:
        policy.save(path)
    return float(policy.returns(_FRESH_EPISODES, seed=seed).mean())


def _plot(objective: Objective, found: "Result", path: Path) -> None:
    from qsift.studies.plots import style
    from qsift.studies.plots.es import convergence

    measure = f"best {objective.measure}"
    style.save(convergence({"run": found.history}, measure=measure, title=objective.name), path)


def _print(summary: dict[str, Any]) -> None:
    output.say("{problem}: best {measure} {best:.6g}".format_map(summary))
    output.say(
        "Evaluations: {evaluations:,} ({failures:,} failed). Stop: {stop}".format_map(summary)
    )
    if "fresh_return" in summary:
        output.say(f"Mean return on {_FRESH_EPISODES} fresh episodes: {summary['fresh_return']:g}")
    if len(summary["optima"]) > 1:
        output.say(f"Distinct optima: {len(summary['optima'])} (--json lists them)")
    point = summary["point"]
    if isinstance(point, dict):
        output.table(["parameter", "best"], point.items())
    else:
        shown = [f"{value:.6g}" for value in point[:_COORDINATES_SHOWN]]
        more = ", ... (--json gives all)" if len(point) > len(shown) else ""
        output.say(f"Point: {', '.join(shown)}{more}")
    for kind in ("plot", "policy"):
        if summary[kind]:
            output.say(f"{kind.capitalize()}: {summary[kind]}")
