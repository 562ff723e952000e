"""Writes what was decided as tables that a model folder can take."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

import twin
from twin import toolkit

_TABLES = ("plan", "inventory")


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
