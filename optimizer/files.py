"""What was decided, as tables that a model can take."""

import codecs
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
_OUTCOME = "outcome.csv"
_RECOMMENDED = "recommended.yaml"


def place_in_file(model: twin.Model, stem: str) -> tuple[str, list[str]]:
    """A free name for a scenario in the model's file, and the scenarios there that the model is under."""
    known = model.original.scenarios
    name = next(
        each
        for each in (stem, *(f"{stem}-{n}" for n in range(2, len(known) + 3)))
        if each not in known
    )
    return name, [
        step["name"] for step in model.steps if step.keys() == {"name"} and step["name"] in known
    ]


def _study(folder: Path) -> str:
    """The kind of study whose results the folder holds, if any."""
    try:
        return str(scenarios.Results.open(folder).manifest["study"]["kind"])
    except twin.InputError:
        return ""


def _is_our_outcome(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as content:
        return b"inventory_digest" in content.readline(10_000)


def check_outcome_file(folder: Path | None) -> None:
    """Raises InputError if the folder has an `outcome.csv` that no plan has made."""
    if folder and os.path.lexists(file := folder / _OUTCOME) and not _is_our_outcome(file):
        raise twin.InputError(f"{file} isn't from an earlier plan. Name another folder.")


def check_plan_folder(folder: Path | None) -> None:
    """Raises InputError if a plan would land on a model's own tables, on a study's, or on the user's files."""
    if folder is None:
        return
    if folder.is_file():
        raise twin.InputError(f"{folder} is a file. Name a folder.")
    toolkit.undo_broken_save(folder)
    check_outcome_file(folder)
    for file in folder.glob("*"):
        if file.name == "manifest.json" or toolkit.keyword(file.stem) in twin.TABLES.keys() - set(
            _TABLES
        ):
            raise twin.InputError(f"{folder} holds a model or results. Name another folder.")
        if toolkit.keyword(file.stem) in _TABLES and not (folder / _OUTCOME).exists():
            raise twin.InputError(f"{file} isn't from an earlier plan. Name another folder.")


def write_plan(tables: Mapping[str, pd.DataFrame], folder: Path) -> Path | None:
    """Saves all of a plan's tables, or none. Returns where the files of an earlier plan there are kept.

    `plan.csv` and `inventory.csv` go into a model as they are, so no name in them is altered.
    """
    if _study(folder) not in ("plan", "tune stock"):
        check_plan_folder(folder)
    elif "outcome" in tables:
        check_outcome_file(folder)
    files = {
        f"{name}.csv": tables[name].to_csv(index=False).encode("utf-8-sig")
        for name in (*_TABLES, "outcome")
        if name in tables
    }
    folder.mkdir(parents=True, exist_ok=True)
    toolkit.undo_broken_save(folder)
    changed = {
        name: content
        for name, content in files.items()
        if not (folder / name).exists() or (folder / name).read_bytes() != content
    }
    return toolkit.replace_files(folder, changed.items())


def _holds_text(file: Path, text: str) -> bool:
    return file.is_file() and file.read_text(encoding="utf-8", errors="replace") == text


def check_recommendation_folder(folder: Path | None) -> None:
    """Raises InputError if its `recommended.yaml` isn't, to the letter, what the results there recommend."""
    if folder is None or not os.path.lexists(file := folder / _RECOMMENDED):
        return
    if (folder / "manifest.json").exists():
        try:
            results = scenarios.Results.open(folder)
            is_recommendation = "recommendation" in results.manifest["findings"]
            if is_recommendation and _holds_text(file, results.recommendation.scenarios[0]):
                return
        except scenarios.UnfinishedError:
            pass
        except twin.InputError:
            # The run may mend its damaged results. Even then the file isn't replaced.
            return
    raise twin.InputError(
        f"{file} is your own, or has been edited. Move it away, or name another folder."
    )


def write_recommendation(results: scenarios.Results, folder: Path) -> None:
    """Saves the scenario that was recommended as `recommended.yaml`. It replaces no file."""
    text = results.recommendation.scenarios[0]
    if not _holds_text(folder / _RECOMMENDED, text):
        with toolkit.creating(folder / _RECOMMENDED) as draft:
            draft.write_text(text, encoding="utf-8")


def _origin(folder: Path) -> tuple[str, str, list[str]]:
    """The scenario that it was made for, the digest of that one's inventory, and the tables that it must hold."""
    toolkit.undo_broken_save(folder)
    if (file := folder / _OUTCOME).exists():
        outcome = toolkit.Records.read(file, ["scenario"]) if _is_our_outcome(file) else None
        if outcome is None or not any(outcome.texts("inventory_digest")):
            raise twin.InputError(f"{file} is damaged, or isn't from a plan. Plan again.")
        return outcome.texts("scenario")[0], outcome.texts("inventory_digest")[0], list(_TABLES)
    if (folder / "plan.csv").exists() and not (folder / "manifest.json").exists():
        raise twin.InputError(
            f"{file} is missing. Name the folder that twin plan --out has made, or plan again."
        )
    if not (folder / "inventory.csv").exists():
        raise twin.InputError(
            f"{folder} holds no plan. Name the folder that twin plan --out has made."
        )
    results = scenarios.Results.open(folder)
    return results.scenarios[0], results.model().table_digests["inventory"], ["inventory"]


def with_plan(model: twin.Model, folder: str | os.PathLike[str]) -> twin.Model:
    """The model with a further scenario, `plan`, from the tables that `twin plan` or `twin tune --stock` has saved."""
    if PLANNED in model.scenarios:
        raise twin.InputError(f"The model has a scenario {PLANNED!r} of its own. Rename it.")
    base, digest, tables = _origin(Path(folder))
    unplanned, edits = model.scenario(base), []
    if unplanned.table_digests["inventory"] != digest:
        raise twin.InputError(
            f"The inventory table has changed since {folder} was made from it. Plan again."
        )
    for name in tables:
        file = Path(folder, f"{name}.csv")
        # Even a plan of no jobs has its titles.
        if file.is_file() and not file.read_bytes().removeprefix(codecs.BOM_UTF8).strip():
            raise twin.InputError(f"{file} is damaged: it is empty. Plan again.")
        sheet = toolkit.read_sheet(file, twin.TABLES[name])
        findings = toolkit.Findings({name: str(file)})
        toolkit.type_table(twin.TABLES[name], sheet, unplanned.network.settings.start, findings)
        findings.raise_faults()
        edits += replacement_edits(unplanned, name, toolkit.plain_cells(name, sheet))
    return model.with_scenarios(
        {PLANNED: {"include": [base] * (base != twin.BASELINE), "edits": edits}}
    )
