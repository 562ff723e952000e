"""Which files feed which steps and results, and what is out of date."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from dashboard import words
from dashboard.views import Columns, Findings, Listing, View, figures

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_NODES = 300
MOST_RESULTS = 30

Namer = Callable[[Path], str]
"""Spells a path as the reader knows it."""
_Key = int | Path
"""A step's row, or a file."""
_Link = tuple[_Key, _Key]

_STEPS: Columns = {
    "Flow": lambda row: row.flow,
    "Step": lambda row: row.step,
    "State": lambda row: "stale" if row.stale else "up to date",
    "Because": lambda row: row.reason,
    "Made": lambda row: row.made,
}
_RUN: Columns = {
    "Step": lambda row: row.step,
    "State": lambda row: f"ran in {row.seconds:.1f} s" if row.ran else "up to date",
    "Because": lambda row: row.reason,
}
_RESULTS: Columns = {
    "Results": lambda row: row.results,
    "Made from": lambda row: row.tables,
    "Differs from the open model in": lambda row: row.changed,
}


class _Node(NamedTuple):
    label: str
    note: str
    is_step: bool
    stale: bool


def status(steps: pd.DataFrame, named: Namer) -> Findings:
    """From `flows.lineage`."""
    stale = steps[steps.stale]
    headline = "Every step is up to date."
    if len(stale):
        headline = f"The step {stale.step.iloc[0]} is stale: {stale.reason.iloc[0]}."
    graph = View(
        "What feeds what",
        "",
        draw=lambda: _graph(steps, named),
        caption="Squares are steps, and dots are files or folders.",
    )
    return Findings("Lineage", headline, [graph, _steps(steps, named)])


def run(steps: pd.DataFrame) -> Findings:
    """From `flows.run`."""
    warnings = []
    for row in steps.itertuples():
        warnings += [f"{row.step}: {warning}" for warning in row.warnings]
    listing = Listing.of(steps, _RUN, left=3, most=len(steps))
    view = View("This run", "", listing=listing, wide=True)
    ran = f"Ran {steps.ran.sum():,} of {words.count(len(steps), 'step')}."
    return Findings("Flow", f"{ran} Every step is up to date.", [view], warnings)


def _steps(steps: pd.DataFrame, named: Namer) -> View:
    def listed(paths: list[Path]) -> str:
        return ", ".join(map(named, paths))

    table = steps.drop(columns="after").assign(
        flow=steps.flow.map(named),
        inputs=steps.inputs.map(listed),
        outputs=steps.outputs.map(listed),
    )
    return View(
        "Steps",
        f"{steps.stale.sum():,} of {len(steps):,} are stale.",
        listing=Listing.of(table, _STEPS, left=len(_STEPS), most=len(table)),
        data=table,
    )


def _graph(steps: pd.DataFrame, named: Namer) -> "Figure":
    nodes, links = _steps_and_outputs(steps, named)
    made = [key for key in nodes if isinstance(key, Path)]
    for row in steps.itertuples():
        for path in row.inputs:
            source = _drawn_as(path, made)
            nodes.setdefault(source, _file(path, named, stale=False))
            links.append((source, row.Index))
            links += _links_into(path, made)
    return figures.lineage(*_numbered(nodes, links))


def _steps_and_outputs(steps: pd.DataFrame, named: Namer) -> tuple[dict[_Key, _Node], list[_Link]]:
    nodes: dict[_Key, _Node] = {}
    links: list[_Link] = []
    for row in steps.itertuples():
        state = row.reason or "up to date"
        note = f"{named(row.flow)}: {state}"
        nodes[row.Index] = _Node(row.step, note, is_step=True, stale=row.stale)
        for path in row.outputs:
            nodes[path] = _file(path, named, row.stale)
            links.append((row.Index, path))
    return nodes, links


def _file(path: Path, named: Namer, stale: bool) -> _Node:
    return _Node(path.name, named(path), is_step=False, stale=stale)


def _drawn_as(path: Path, made: list[Path]) -> Path:
    """A file within an output is drawn as that output."""
    return next(filter(path.is_relative_to, made), path)


def _links_into(folder: Path, made: list[Path]) -> list[_Link]:
    """From the files that steps put in a folder."""
    return [(file, folder) for file in made if file.parent == folder and file.suffix]


def _numbered(nodes: Mapping[_Key, _Node], links: list[_Link]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The nodes that can be drawn, and the links between their rows."""
    drawn = list(nodes)[:MOST_NODES]
    rows = {key: row for row, key in enumerate(drawn)}
    pairs = [(rows[one], rows[other]) for one, other in links if one in rows and other in rows]
    node_table = pd.DataFrame([nodes[key] for key in drawn])
    return node_table, pd.DataFrame(pairs, columns=["source", "target"])


def results(made_from: Mapping[str, Mapping[str, str]], now: Mapping[str, str] | None) -> View:
    """Compares the hashes of the tables that each result was `made_from` with the open model's."""
    rows = []
    for name, then in made_from.items():
        changed = _differing(then, now) if now else []
        rows.append((name, ", ".join(then), ", ".join(changed)))
    table = pd.DataFrame(rows, columns=["results", "tables", "changed"])
    current = (table.changed == "").sum()
    return View(
        "Results",
        f"{current:,} of {len(table):,} are up to date with the open model's tables.",
        listing=Listing.of(table, _RESULTS, left=3, most=MOST_RESULTS),
        data=table,
        wide=True,
    )


def _differing(then: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return [table for table in {**then, **now} if then.get(table) != now.get(table)]
