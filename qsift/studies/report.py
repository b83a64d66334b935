"""From a study's folder to its page, results.csv, LaTeX tables and vector figures."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from qsift.studies import analysis, export, store
from qsift.studies.kind import Kind
from qsift.studies.page import Block, Code, Plot, Section, Table, write_page
from qsift.studies.spec import BUILT_IN, find_kind
from qsift.tables.text import FilePath


def load_results(folder: FilePath) -> pd.DataFrame:
    """One row for each finished task of the latest grid: settings, seed and measurements."""
    return pd.DataFrame(store.read(Path(folder)).results)


def write_report(folder: FilePath, *, kind: Kind[Any] | None = None) -> Path:
    """Write report.html, results.csv, tables/ and figures/, and return the page's path.

    A study of your own kind gets a plain summary unless you pass that `kind`: reporting never
    imports code that a stored study names.
    """
    folder = Path(folder)
    contents = store.read(folder)
    results = pd.DataFrame(contents.results)
    if kind is None and contents.kind in BUILT_IN:
        kind = find_kind(contents.kind)
    summarise = kind.sections if kind and kind.sections else _plain_summary
    findings = summarise(results) if contents.results else []
    export.write_csv(_without_lists(results), folder / "results.csv")
    sections = [*findings, _provenance(contents)]
    _write_parts(folder, [block for section in sections for block in section.blocks])
    write_page(folder / "report.html", contents.title, _status(contents), sections)
    return folder / "report.html"


def _without_lists(results: pd.DataFrame) -> pd.DataFrame:
    objects = results.select_dtypes(exclude=["number", "bool"])
    nested = [name for name in objects if any(isinstance(v, list | dict) for v in objects[name])]
    return results.drop(columns=nested)


def _plain_summary(results: pd.DataFrame) -> list[Section]:
    split = results.columns.get_loc("seed")
    varied = [name for name in results.columns[:split] if results[name].nunique() > 1]
    metrics = list(results.iloc[:, split + 1 :].select_dtypes(["number", "bool"]))
    means = analysis.means(results, metrics, by=varied)
    caption = "Means over seeds, with 95% bootstrap intervals."
    return [Section("Results", [Table("means", means, caption)])]


def _status(contents: store.Contents) -> str:
    status = f"{len(contents.results):,} of {contents.planned:,} tasks have finished."
    if len(contents.results) < contents.planned:
        status += " This report is incomplete: run the study again to do the rest."
    if contents.quick:
        status += " This is the quick size, which shows the method and is too small to cite."
    if contents.outside_grid:
        status += f" {contents.outside_grid:,} more results are stored from other grids or seeds."
    return status


def _provenance(contents: store.Contents) -> Section:
    seeds = dict.fromkeys(result["seed"] for result in contents.results)
    blocks: list[Block] = [f"Seeds: {', '.join(map(str, seeds)) or 'none yet'}."]
    blocks += [f"Versions: {versions}." for versions in contents.versions]
    if contents.errors:
        causes = pd.DataFrame(Counter(contents.errors).most_common(), columns=["error", "tasks"])
        blocks.append(Table("failures", causes, "Tasks that failed. The next run retries them."))
    return Section("How this was run", [*blocks, Code(contents.source)])


def _write_parts(folder: Path, blocks: Sequence[Block]) -> None:
    for block in blocks:
        if isinstance(block, Table) and not block.frame.empty:
            _part(folder / "tables", block.name, "tex").write_text(export.to_latex(block), "utf-8")
        elif isinstance(block, Plot):
            _part(folder / "figures", block.name, "svg").write_bytes(block.svg)
            block.figure.savefig(_part(folder / "figures", block.name, "pdf"))


def _part(folder: Path, name: str, ending: str) -> Path:
    """A block's name may come from a user's text, so it is never taken for a path."""
    folder.mkdir(exist_ok=True)
    stem = re.sub(r"[^\w-]+", "-", name)
    return folder / f"{stem}.{ending}"
