"""Write docs/reference.md from the commands and docstrings: `python docs/write_reference.py`."""

import importlib
import inspect
from pathlib import Path

import typer

from qsift.cli.main import app

PAGE = Path(__file__).with_name("reference.md")
PARTS = "pqm circuits simulate crosscheck qubo es es.problems archsel studies tables"
HEAD = """# Command and API reference

<!-- Written by docs/write_reference.py. Edit the help texts and docstrings, then run it. -->

- Every command takes `--json`, which prints one document on stdout and nothing else. Progress
  goes to stderr, and only to a terminal.
- Exit codes: 0 done, 1 a check or a task failed, 2 bad input, 130 Ctrl-C.
- Commands use `--seed 0` unless told otherwise. In Python, `seed` is an int, a `SeedSequence`, a
  `Generator`, or None for fresh entropy. A seed gives the same result with any number of workers.
- Bad input raises `qsift.errors.InputError`, a `ValueError`. Past a limit it is a `LimitError`.
- `help(name)` gives the whole docstring of each name below.
"""


def cell(text):
    return " ".join(str(text).split()).replace("|", r"\|")


def command_lines(name, command):
    yield f"\n## qsift {name}\n\n{command.help}\n\n| Option | Meaning | Default |\n|---|---|---|"
    for parameter in command.params:
        if parameter.name != "as_json":
            spellings = " / ".join([*parameter.opts, *parameter.secondary_opts])
            shown = spellings if spellings.startswith("-") else spellings.upper()
            default = getattr(parameter, "show_default", None)
            default = default if isinstance(default, str) else parameter.default
            default = "" if default is None or default is False else default
            yield f"| `{shown}` | {cell(parameter.help or '')} | {cell(default)} |"


def call_form(name, member):
    """The required arguments in full, and the options by name."""
    parameters = inspect.signature(member).parameters.values()
    listed = [p.name + ("" if p.default is p.empty else "=") for p in parameters]
    return name if getattr(member, "_is_protocol", False) else f"{name}({', '.join(listed)})"


def part_lines(name):
    part = importlib.import_module(f"qsift.{name}")
    yield f"\n## qsift.{name}\n\n{part.__doc__.splitlines()[0]}\n\n| Name | Purpose |\n|---|---|"
    for public in sorted(part.__all__):
        member = getattr(part, public)
        if inspect.isfunction(member) or inspect.isclass(member):
            purpose = inspect.getdoc(member).split("\n\n")[0]
            yield f"| `{call_form(public, member)}` | {cell(purpose)} |"


def render():
    lines = [HEAD.rstrip()]
    for name, command in typer.main.get_command(app).commands.items():
        lines += command_lines(name, command)
    for name in PARTS.split():
        lines += part_lines(name)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
