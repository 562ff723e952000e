"""The example chain that ships with the package. Its data is synthetic."""

import os
import shutil
from pathlib import Path

from twin.faults import InputError


def example_path() -> Path:
    return Path(__file__).parent / "drinks"


def copy_example(folder: str | os.PathLike[str]) -> Path:
    """Copies the example's tables into a new or empty folder."""
    target = Path(folder)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already holds something. Name a new or empty folder.")
    target.mkdir(parents=True, exist_ok=True)
    for file in example_path().iterdir():
        shutil.copyfile(file, target / file.name)
    return target
