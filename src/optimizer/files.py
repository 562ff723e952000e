"""What was decided, as tables that a model can take."""

import os
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

import scenarios
import twin
from optimizer.inventory import replacement_edits
from twin import toolkit

PLANNED = "plan"
_TABLES = ("plan", "inventory")


def place_in_file(model: twin.Model, stem: str) -> tuple[str, list[str]]:
    """A free name for a scenario in the model's file, and the scenarios there that the model is under."""
    known = model.original.scenarios
    name = next(each for each in (stem, *(f"{stem}-{n}" for n in range(2, len(known) + 3))) if each not in known)
    return name, [step["name"] for step in model.steps if step.keys() == {"name"} and step["name"] in known]


def check_plan_folder(folder: Path | None) -> None:
    """Raises InputError if a plan would land on a model's own tables, or on a study's."""
    for file in folder.glob("*") if folder else ():
        if file.name == "manifest.json" or toolkit.keyword(file.stem) in twin.TABLES.keys() - set(_TABLES):
            raise twin.InputError(f"{folder} holds a model or results. Name another folder.")
        if file.stem in _TABLES and not (file.parent / "outcome.csv").exists():
            raise twin.InputError(f"{file} isn't from an earlier plan. Name another folder.")


def write_plan(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """`plan.csv` and `inventory.csv` go into a model as they are, so no name in them is altered."""
    files = {
        f"{name}.csv": tables[name].to_csv(index=False).encode("utf-8-sig")
        for name in (*_TABLES, "outcome")
        if name in tables
    }
    folder.mkdir(parents=True, exist_ok=True)
    changed = {
        name: content
        for name, content in files.items()
        if not (folder / name).exists() or (folder / name).read_bytes() != content
    }
    toolkit.replace_files(folder, changed.items())


def _origin(folder: Path) -> tuple[str, str, list[str]]:
    """The scenario that it was made for, the digest of that one's inventory, and the tables that it must hold."""
    if (folder / "outcome.csv").exists():
        outcome = toolkit.Records.read(folder / "outcome.csv", ["scenario"])
        return outcome.texts("scenario")[0], outcome.texts("inventory_digest")[0], list(_TABLES)
    if not (folder / "inventory.csv").exists():
        raise twin.InputError(f"{folder} holds no plan. Name the folder that twin plan --out has made.")
    results = scenarios.Results.open(folder)
    return results.scenarios[0], results.model().table_digests["inventory"], ["inventory"]


def with_plan(model: twin.Model, folder: str | os.PathLike[str]) -> twin.Model:
    """The model with a further scenario, `plan`, from the tables that `twin plan` or `twin tune --stock` has saved."""
    if PLANNED in model.scenarios:
        raise twin.InputError(f"The model has a scenario {PLANNED!r} of its own. Rename it.")
    base, digest, tables = _origin(Path(folder))
    unplanned, edits = model.scenario(base), []
    if unplanned.table_digests["inventory"] != digest:
        raise twin.InputError(f"The inventory table has changed since {folder} was made from it. Plan again.")
    for name in tables:
        sheet = toolkit.read_sheet(file := Path(folder, f"{name}.csv"), twin.TABLES[name])
        findings = toolkit.Findings({name: str(file)})
        toolkit.type_table(twin.TABLES[name], sheet, unplanned.network.settings.start, findings)
        findings.raise_faults()
        edits += replacement_edits(unplanned, name, toolkit.plain_cells(name, sheet))
    return model.with_scenarios({PLANNED: {"include": [base] * (base != twin.BASELINE), "edits": edits}})
