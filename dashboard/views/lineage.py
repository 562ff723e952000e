"""Which files feed which steps and results, and what is out of date."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from dashboard import words
from dashboard.views import Columns, Findings, Listing, View, figures

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_NODES = 300
MOST_RESULTS = 30
_CURRENT = "up to date"

Namer = Callable[[Path], str]
"""Spells a path as the reader knows it."""
_Key = int | Path
"""A step's row, or a file."""
_Link = tuple[_Key, _Key]

_STEPS: Columns = {
    "Flow": lambda row: row.flow,
    "Step": lambda row: row.step,
    "State": lambda row: row.state,
    "Because": lambda row: row.because,
    "Made": lambda row: row.made,
}
_RUN: Columns = {
    "Step": lambda row: row.step,
    "State": lambda row: f"ran in {row.seconds:.1f} s" if row.ran else _CURRENT,
    "Because": lambda row: row.reason,
}
_RESULTS: Columns = {
    "Results": lambda row: row.results,
    "Study": lambda row: row.study,
    "State": lambda row: row.state,
    "Because": lambda row: row.because,
}


class _Node(NamedTuple):
    label: str
    note: str
    is_step: bool
    stale: bool


class Result(NamedTuple):
    """The `results` of a `study` in that folder, and `because` of what they are stale, if they are.

    That is None if there is nothing to hold them against.
    """

    results: str
    study: str
    because: str | None


def status(
    steps: pd.DataFrame,
    named: Namer,
    results: Sequence[Result] = (),
    faults: Mapping[str, str] | None = None,
) -> Findings:
    """What is stale. Nothing is called up to date in the headline while anything else isn't.

    Args:
        steps: From `flows.lineage`; perhaps none.
        named: Spells a path.
        results: Those to tell of as well.
        faults: The first of each flow or model that can't be used, by what it is called.
    """
    faults = faults or {}
    troubles = [f"{name} has a fault." for name in faults][:1]
    troubles += [*_trouble_of_steps(steps), *_trouble_of_results(results)]
    warnings = list(faults.values())
    views = []
    if len(steps):
        views += [_feeds(steps, named), _steps(steps, named)]
        failed = steps[steps.failure != ""]
        warnings += [f"{row.step}: {row.failure}" for row in failed.itertuples()]
    if results:
        views.append(_results(results))
    headline = " ".join(troubles) or _all_is_well(steps, results)
    return Findings("Lineage", headline, views, warnings)


def _trouble_of_steps(steps: pd.DataFrame) -> list[str]:
    if steps.empty:
        return []
    failed = [f"The step {name} failed." for name in steps.step[steps.failure != ""]]
    stale = [
        f"The step {row.step} is stale: {row.reason}." for row in steps[steps.stale].itertuples()
    ]
    return [*failed, *stale][:1]


def _trouble_of_results(results: Sequence[Result]) -> list[str]:
    stale = sum(bool(each.because) for each in results)
    if len(results) == stale == 1:
        return [f"The results are stale: {results[0].because}."]
    if stale:
        return [f"{stale:,} of {len(results):,} results {'is' if stale == 1 else 'are'} stale."]
    if any(each.because is None for each in results):
        return ["No model is open to hold the results against."]
    return []


def _all_is_well(steps: pd.DataFrame, results: Sequence[Result]) -> str:
    kinds = [kind for kind, some in (("step", steps), ("result", results)) if len(some)]
    return f"Every {' and '.join(kinds)} is up to date." if kinds else "Nothing has been made yet."


def run(steps: pd.DataFrame) -> Findings:
    """From `flows.run`."""
    warnings = []
    for row in steps.itertuples():
        warnings += [f"{row.step}: {warning}" for warning in row.warnings]
    listing = Listing.of(steps, _RUN, left=3, most=len(steps))
    view = View("This run", "", listing=listing, data=steps.drop(columns="warnings"), wide=True)
    ran = f"Ran {steps.ran.sum():,} of {words.count(len(steps), 'step')}."
    return Findings("Flow", f"{ran} Every step is up to date.", [view], warnings)


def _feeds(steps: pd.DataFrame, named: Namer) -> View:
    links = [
        (named(row.flow), row.step, role, named(path))
        for row in steps.itertuples()
        for role, paths in (("reads", row.inputs), ("writes", row.outputs))
        for path in paths
    ]
    return View(
        "What feeds what",
        "",
        draw=lambda: _graph(steps, named),
        data=pd.DataFrame(links, columns=["flow", "step", "link", "path"]),
        caption="Squares are steps, and dots are files or folders.",
    )


def _steps(steps: pd.DataFrame, named: Namer) -> View:
    state = steps.stale.map({True: "stale", False: _CURRENT}).mask(steps.failure != "", "failed")
    columns = {
        "flow": steps.flow.map(named),
        "step": steps.step,
        "state": state,
        "because": steps.reason,
        "made": steps.made,
    }
    table = pd.DataFrame(columns)
    return View(
        "Steps",
        f"{steps.stale.sum():,} of {len(steps):,} are stale.",
        listing=Listing.of(table, _STEPS, left=len(_STEPS), most=len(table)),
        data=table,
    )


def _results(results: Sequence[Result]) -> View:
    states = {None: "unknown", "": _CURRENT}
    table = pd.DataFrame(results).fillna("")
    table.insert(2, "state", [states.get(each.because, "stale") for each in results])
    return View(
        "Results",
        f"{(table.state == _CURRENT).sum():,} of {len(table):,} are up to date.",
        listing=Listing.of(table, _RESULTS, left=len(_RESULTS), most=MOST_RESULTS),
        data=table,
        note="A step's results go by that step, and others by the open model as it is now.",
        wide=True,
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
        state = row.reason or _CURRENT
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
