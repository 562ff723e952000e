"""Reads a model and its scenarios from where the user keeps them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from twin.faults import Findings, InputError
from twin.files import MODEL_AS_RUN, PREVIOUS, VERSIONS_BESIDE, VERSIONS_INSIDE, undo_broken_save
from twin.model.model import Model, build
from twin.model.scenario_file import read_scenarios
from twin.tables import SCENARIO_FILES, Source, read_sheets


def load(
    source: Source, scenarios: str | os.PathLike[str] | Mapping[str, Any] | None = None
) -> Model:
    """Reads a model's tables, and checks them.

    Args:
        source: A folder with a CSV, TSV or Parquet file for each table; a workbook with a sheet for
            each; or a dict of DataFrames by table. `twin.TABLES` declares the tables and columns.
        scenarios: A YAML file of scenarios and levers, or its content as a dict. By default, the
            scenarios.yaml in the folder or beside the workbook, if there is one.

    Returns:
        The baseline. See its `warnings` for what is allowed but looks wrong.

    Raises:
        ModelError: With every fault found, each by file, row and column, and with its remedy.

    Example:
        model = twin.load("my-chain")
        twin.Simulation(model.scenario("fire")).run().kpis
    """
    return _load(source, scenarios, Findings())


def load_for_sync(path: Path) -> Model:
    """Reads a model whose start is about to move, so that its events may lie beyond its horizon."""
    return _load(path, None, Findings(is_for_sync=True))


def load_as_run(folder: Path) -> Model:
    """Reads a model that an earlier release ran, with what is now a fault in its `tolerated`."""
    return _load(folder, None, Findings(), is_tolerant=True)


def _load(
    source: Source,
    scenarios: str | os.PathLike[str] | Mapping[str, Any] | None,
    findings: Findings,
    is_tolerant: bool = False,
) -> Model:
    source_name = ""
    if not isinstance(source, Mapping):
        path = Path(source)
        source_name = name_of_source(path)
        _refuse_results(path)
        undo_broken_save(path)
        if scenarios is None:
            scenarios = scenario_path(path)
    scenario_file = read_scenarios(scenarios, findings)
    sheets = read_sheets(source, findings, repr(scenario_file.written))
    # No release ran files that can't be read.
    findings.is_tolerant = is_tolerant and not findings.faults
    return build(sheets, scenario_file, findings, source_name)


def _refuse_results(path: Path) -> None:
    """Their tables are named like a model's, and would give dozens of faults."""
    if (path / MODEL_AS_RUN).is_dir() and (path / "manifest.json").exists():
        raise InputError(
            f"{path} holds results, not a model. Give the model, or {path / MODEL_AS_RUN}."
        )


def name_of_source(path: Path) -> str:
    """The name of a folder or workbook, even if its `path` is `.`. A version adds its model's."""
    path = path.resolve()
    versions = path.parent
    if versions.name == PREVIOUS or not versions.name.endswith(VERSIONS_BESIDE):
        return path.name
    is_inside = versions.name == VERSIONS_INSIDE
    model = versions.parent.name if is_inside else versions.name.removesuffix(VERSIONS_BESIDE)
    return f"{model} {path.name}"


def scenario_path(model: Path) -> Path | None:
    """The file of scenarios in a model's folder or beside its workbook, if there is one."""
    if not model.exists():
        return None
    folder = model if model.is_dir() else model.parent
    for file in sorted(folder.iterdir()):
        if file.name.lower() in SCENARIO_FILES:
            return file
    return None
