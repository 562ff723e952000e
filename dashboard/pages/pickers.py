"""The choice of a file, a workbook's sheet or a run's scenario, and the opening of it."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import analytics
import scenarios
import twin
from dashboard.pages import choice, parts
from dashboard.workspace import Workspace
from twin import toolkit

SOURCE_LABEL = "Results or file"
_RUN = "run:"
_FILE = "file:"
_SHEET = ":"
"""It parts a file's name from a sheet's title, which may not hold it."""

_Option = tuple[str, str]
"""A value, and its label."""


@dataclass(frozen=True)
class ChosenFile:
    """A file, and how to read it."""

    path: Path
    spelling: twin.Spelling

    def table(self, *expected: str | None, is_loose: bool = False) -> pd.DataFrame:
        """The `expected` titles help to find its header."""
        return analytics.as_frame(self.path, expected, is_loose, **self.spelling)


class ChosenScenario(NamedTuple):
    """One scenario of some results."""

    results: scenarios.Results
    scenario: str

    def table(self, *expected: str | None, is_loose: bool = False) -> pd.DataFrame:
        """Its weekly KPIs."""
        return scenarios.weekly(self.results, self.scenario)


Source = ChosenFile | ChosenScenario


def source_picker(workspace: Workspace, key: str, files_first: bool) -> Any:
    """For a scenario of some results, or a file. None if the folder has neither."""
    runs = _scenario_options(workspace)
    files = _table_options(workspace, workspace.root.data_files())
    options = files + runs if files_first else runs + files
    if not options:
        return None
    return parts.select(key, SOURCE_LABEL, options, options[0][0], 340)


def file_picker(
    workspace: Workspace, key: str, label: str, files: list[str], by_sheet: bool = True
) -> Any:
    """For one of the `files`, or `by_sheet` for one sheet of a workbook."""
    options = _table_options(workspace, files) if by_sheet else []
    options = options or [_file_option(name) for name in files]
    return parts.select(key, label, options, options[0][0], 220)


def _scenario_options(workspace: Workspace) -> list[_Option]:
    runs = [each for each in workspace.archive.runs() if each.kind == "run"]
    options = []
    for run in runs[: choice.MOST_RUNS]:
        names = run.manifest["scenarios"]
        for place, name in enumerate(names):
            label = f"{name} in {run.label}" if len(names) > 1 else run.label
            options.append((f"{_RUN}{place}:{run.name}", label))
    return options


def _file_option(name: str, sheet: str = "") -> _Option:
    label = f"{name}, {sheet}" if sheet else name
    return f"{_FILE}{name}{_SHEET}{sheet}", label


def _table_options(workspace: Workspace, files: list[str]) -> list[_Option]:
    """Each file, or each sheet of a workbook that isn't a model's table."""
    options = []
    for name in files:
        titles = _sheet_titles(workspace.root.path / name)
        if len(titles) < 2:
            options.append(_file_option(name))
            continue
        is_model = "sites" in map(toolkit.keyword, titles)
        if is_model:
            titles = [each for each in titles if toolkit.keyword(each) not in twin.TABLES]
        options += [_file_option(name, title) for title in titles]
    return options


def _sheet_titles(file: Path) -> list[str]:
    if file.suffix != ".xlsx" or file.is_symlink():
        return []
    return _cached_sheet_titles(file, file.lstat().st_mtime_ns)


@lru_cache(200)
def _cached_sheet_titles(workbook: Path, changed: int) -> list[str]:
    try:
        return toolkit.sheet_titles(workbook)
    except twin.InputError:
        return []


def is_file(chosen: str) -> bool:
    """Whether a picker's value is a file."""
    return chosen.startswith(_FILE)


def open_file(workspace: Workspace, chosen: str, spelling: twin.Spelling) -> ChosenFile:
    """From a picker's value."""
    name, _, sheet = chosen.removeprefix(_FILE).rpartition(_SHEET)
    is_folder = workspace.root.inside(name).is_dir()
    path = workspace.root.inside(name, "**/*" if is_folder else "")
    return ChosenFile(path, spelling | {"sheet": sheet or None})


def open_scenario(workspace: Workspace, chosen: str) -> ChosenScenario:
    """From a picker's value."""
    place, _, name = chosen.removeprefix(_RUN).partition(":")
    results = workspace.archive.digest(workspace.archive.find(name)).results
    return ChosenScenario(results, results.scenarios[int(place)])
