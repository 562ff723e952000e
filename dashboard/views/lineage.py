"""Which tables feed which steps and results, as one graph."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd

from dashboard import figures
from dashboard.views.view import Listing, View

MOST_NODES = 300


def graph(steps: pd.DataFrame, named: Callable[[Path], str]) -> View:
    """From `flows.lineage`."""
    nodes, links = dict[object, tuple[str, str, bool, bool]](), list[tuple[object, object]]()
    for row in steps.itertuples():
        nodes[row.Index] = (
            row.step,
            f"{named(row.flow)}: {row.reason or 'up to date'}",
            True,
            row.stale,
        )
        nodes |= {path: (path.name, named(path), False, row.stale) for path in row.outputs}
        links += [(row.Index, path) for path in row.outputs]
    made = [path for paths in steps.outputs for path in paths]
    for row in steps.itertuples():
        for path in row.inputs:
            source = next((each for each in made if path.is_relative_to(each)), path)
            nodes.setdefault(source, (path.name, named(path), False, False))
            links += [
                (source, row.Index),
                *((each, path) for each in made if each.parent == path and each.suffix),
            ]
    places = {key: place for place, key in enumerate(list(nodes)[:MOST_NODES])}
    picture = figures.lineage(
        pd.DataFrame([nodes[key] for key in places], columns=["label", "note", "is_step", "stale"]),
        pd.DataFrame(
            [(places[a], places[b]) for a, b in links if a in places and b in places],
            columns=["source", "target"],
        ),
    )
    return View("What feeds what", "Squares are steps, and dots are files or folders.", picture)


def listing(steps: pd.DataFrame, named: Callable[[Path], str]) -> View:
    paths = {
        side: steps[side].map(lambda each: ", ".join(map(named, each)))
        for side in ("inputs", "outputs")
    }
    table = steps.assign(flow=steps.flow.map(named), **paths).drop(columns="after")
    columns = {
        "Flow": lambda row: row.flow,
        "Step": lambda row: row.step,
        "Stale, because": lambda row: row.reason,
        "Made": lambda row: row.made,
    }
    return View(
        "Steps",
        f"{steps.stale.sum():,} of {len(steps):,} are stale.",
        None,
        Listing.of(table, columns, 4, 40),
        table,
    )


def results(changes: Mapping[str, tuple[list[str], list[str]]]) -> View:
    """For each folder: the tables that it was made from, and those of them that differ in the open model."""
    table = pd.DataFrame(
        [(name, *map(", ".join, each)) for name, each in changes.items()],
        columns=["results", "tables", "changed"],
    )
    columns = {
        "Results": lambda row: row.results,
        "Made from": lambda row: row.tables,
        "Differs from the open model in": lambda row: row.changed,
    }
    finding = f"{(table.changed == '').sum():,} of {len(table):,} are up to date with the open model's tables."
    return View("Results", finding, None, Listing.of(table, columns, 3, 30), table, wide=True)
