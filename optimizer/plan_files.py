"""Saves a plan as tables that a model can take, and reads them back as a scenario."""

import codecs
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import scenarios
import twin
from optimizer.decision import Decision
from optimizer.editing import Edit, replacement_edits
from twin import toolkit

PLANNED = "plan"
"""The name of the scenario that executes a saved plan."""
_TABLES = ("plan", "inventory")
_OUTCOME = "outcome.csv"
_MANIFEST = "manifest.json"


def _study_in(folder: Path) -> str:
    """The kind of study whose results the folder holds, if any."""
    try:
        results = scenarios.Results.open(folder)
    except twin.InputError:
        return ""
    return str(results.manifest["study"]["kind"])


def _is_outcome_of_plan(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return b"inventory_digest" in content.readline(10_000)


def check_outcome_file(folder: Path | None) -> None:
    """Makes sure that saving a plan won't replace the user's own `outcome.csv`.

    Args:
        folder: Where the plan will be saved, or None if it won't be.

    Raises:
        InputError: If the folder has an `outcome.csv` that no plan has made.
    """
    if folder is None:
        return
    file = folder / _OUTCOME
    if os.path.lexists(file) and not _is_outcome_of_plan(file):
        raise twin.InputError(f"{file} isn't from an earlier plan. Name another folder.")


def check_plan_folder(folder: Path | None) -> None:
    """Makes sure that a folder can take a plan, before any time is spent on the search.

    Args:
        folder: Where the plan will be saved, or None if it won't be.

    Raises:
        InputError: If the plan would land on a model's tables, a study's, or the user's files.
    """
    if folder is None:
        return
    if folder.is_file():
        raise twin.InputError(f"{folder} is a file. Name a folder.")
    toolkit.undo_broken_save(folder)
    check_outcome_file(folder)
    other_tables = twin.TABLES.keys() - set(_TABLES)
    has_outcome = (folder / _OUTCOME).exists()
    for file in folder.glob("*"):
        table = toolkit.keyword(file.stem)
        if file.name == _MANIFEST or table in other_tables:
            raise twin.InputError(f"{folder} holds a model or results. Name another folder.")
        if table in _TABLES and not has_outcome:
            raise twin.InputError(f"{file} isn't from an earlier plan. Name another folder.")


def write_plan(tables: Mapping[str, pd.DataFrame], folder: Path) -> Path | None:
    """Saves all of a plan's tables, or none.

    `plan.csv` and `inventory.csv` go into a model as they are, so no name in them is altered.

    Args:
        tables: Such as `Plan.findings()`. Those named `plan`, `inventory` and `outcome` are saved.
        folder: A new folder, that of an earlier plan, or that of the results which gave the tables.

    Returns:
        Where the replaced files of an earlier plan are kept, if there were any.

    Raises:
        InputError: If the folder holds a model, other results, or the user's files of those names.
    """
    if _study_in(folder) not in ("plan", "tune stock"):
        check_plan_folder(folder)
    elif "outcome" in tables:
        check_outcome_file(folder)
    folder.mkdir(parents=True, exist_ok=True)
    toolkit.undo_broken_save(folder)

    changed = {}
    for name in (*_TABLES, "outcome"):
        if name not in tables:
            continue
        file = folder / f"{name}.csv"
        content = tables[name].to_csv(index=False).encode("utf-8-sig")
        if not file.exists() or file.read_bytes() != content:
            changed[file.name] = content
    return toolkit.replace_files(folder, changed.items())


class _SavedPlan(NamedTuple):
    """The `scenario` that it was made for, that one's inventory, and the `tables` it must hold."""

    scenario: str
    inventory_digest: str
    tables: tuple[str, ...]


def _identify(folder: Path) -> _SavedPlan:
    toolkit.undo_broken_save(folder)
    outcome = folder / _OUTCOME
    if outcome.exists():
        return _read_outcome(outcome)
    remedy = "Name the folder that the plan was saved in"
    if (folder / "plan.csv").exists() and not (folder / _MANIFEST).exists():
        raise twin.InputError(f"{outcome} is missing. {remedy}, or plan again.")
    if not (folder / "inventory.csv").exists():
        raise twin.InputError(f"{folder} holds no plan. {remedy}.")
    # Tuned stock levels have no outcome, but lie beside their results.
    results = scenarios.Results.open(folder)
    digest = results.model().table_digests["inventory"]
    return _SavedPlan(results.scenarios[0], digest, ("inventory",))


def _read_outcome(file: Path) -> _SavedPlan:
    if _is_outcome_of_plan(file):
        outcome = toolkit.Records.read(file, ["scenario"])
        digests = outcome.texts("inventory_digest")
        if any(digests):
            return _SavedPlan(outcome.texts("scenario")[0], digests[0], _TABLES)
    raise twin.InputError(f"{file} is damaged, or isn't from a plan. Plan again.")


def _edits_from(file: Path, model: twin.Model) -> list[Edit]:
    """Those that put a saved table in the model. Its faults are reported against the file."""
    # Even a plan of no jobs has its titles.
    if file.is_file() and not file.read_bytes().removeprefix(codecs.BOM_UTF8).strip():
        raise twin.InputError(f"{file} is damaged: it is empty. Plan again.")
    name = file.stem
    table = twin.TABLES[name]
    sheet = toolkit.read_sheet(file, table)
    findings = toolkit.Findings({name: str(file)})
    toolkit.type_table(table, sheet, model.network.settings.start, findings)
    findings.raise_faults()
    return replacement_edits(model, name, toolkit.plain_cells(name, sheet))


def with_plan(model: twin.Model, folder: str | os.PathLike[str]) -> twin.Model:
    """Adds a saved plan, or saved stock levels, to a model as the scenario `plan`.

    Args:
        model: The model that was planned. Any table but `inventory` may have changed since.
        folder: Where `write_plan`, `twin plan` or `twin tune --stock` saved the tables.

    Returns:
        The model with that further scenario, which includes the one that the plan was made for.

    Raises:
        InputError: If the folder holds no plan or a damaged one, the `inventory` table has changed,
            or the model has a scenario `plan` already.
    """
    if PLANNED in model.scenarios:
        raise twin.InputError(f"The model has a scenario {PLANNED!r} of its own. Rename it.")
    scenario, edits = _saved_edits(model, Path(folder))
    included = [] if scenario == twin.BASELINE else [scenario]
    return model.with_scenarios({PLANNED: {"include": included, "edits": edits}})


def holds_plan(folder: Path) -> bool:
    """Whether `write_plan` has saved one there."""
    return _is_outcome_of_plan(folder / _OUTCOME)


def saved_decision(model: twin.Model, folder: Path) -> Decision:
    """The plan in a folder. If it was simulated, the whole model must be as it was then."""
    if _study_in(folder):
        Decision.of(scenarios.Results.open(folder)).for_model(model)
    scenario, edits = _saved_edits(model, folder)
    steps = scenarios.Variant.edited(PLANNED, *edits).steps
    return Decision("planned", model.scenario(scenario), steps)


def _saved_edits(model: twin.Model, folder: Path) -> tuple[str, list[Edit]]:
    """The scenario that a plan was made for, and the edits that put the plan in it."""
    saved = _identify(folder)
    unplanned = model.scenario(saved.scenario)
    if unplanned.table_digests["inventory"] != saved.inventory_digest:
        raise twin.InputError(
            f"The inventory table has changed since {folder} was made from it. Plan again."
        )
    edits = []
    for name in saved.tables:
        edits += _edits_from(folder / f"{name}.csv", unplanned)
    return saved.scenario, edits
