"""Run benchmark suites and print each figure beside its peer's, as Markdown table rows."""

import argparse
import importlib
import pkgutil

import benchmarks
from benchmarks.harness import Figure


def row(figure: Figure) -> str:
    ours = f"{figure.ours:.4g} {figure.unit}"
    if figure.peer is None:
        return f"| {figure.name} | {ours} | | |"
    peer = f"{figure.peer:.4g} {figure.unit} ({figure.peer_name})"
    return f"| {figure.name} | {ours} | {peer} | {figure.ratio:.3g}x |"


def main() -> None:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    suites = [name for name in modules if name not in ("__main__", "harness")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"SUITE or SUITE.case, from: {', '.join(suites)}")
    parser.add_argument("--quick", action="store_true", help="fewer repeats and smaller inputs")
    arguments = parser.parse_args()
    for name in arguments.names or suites:
        suite, _, case = name.partition(".")
        if suite not in suites:
            parser.error(f"no suite is called {suite}")
        members = vars(importlib.import_module(f"benchmarks.{suite}"))
        cases = [key.removeprefix("bench_") for key in members if key.startswith("bench_")]
        if case and case not in cases:
            parser.error(f"{suite} has the cases {', '.join(cases)}")
        for chosen in [case] if case else cases:
            print(f"\n| {suite}.{chosen} | qsift | peer | ratio |\n|---|---|---|---|")
            try:
                for figure in members[f"bench_{chosen}"](arguments.quick):
                    print(row(figure), flush=True)
            except ModuleNotFoundError as error:
                print(f"Skipped the rest: install {error.name} to run this case.")


if __name__ == "__main__":
    main()
