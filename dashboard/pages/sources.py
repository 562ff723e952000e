"""The tables that a form can ask about: a file, or one scenario of a run."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pandas as pd

import analytics
import scenarios
import twin
from dashboard import words
from dashboard.views.request import HASH_DIGITS
from twin import toolkit

MOST_VALUES = 200


@dataclass(frozen=True)
class ChosenFile:
    """A file, and how to read it.

    Attributes:
        name: Its name from the dashboard's folder.
        path: Where it is.
        spelling: The keywords that every reader takes.
    """

    name: str
    path: Path
    spelling: twin.Spelling

    @property
    def sheet(self) -> str | None:
        """Its title, if the file is a workbook of several."""
        return self.spelling.get("sheet")

    @property
    def label(self) -> str:
        """Its name and sheet, and the start of its hash, which tells its versions apart."""
        name = words.joined([self.name, self.sheet or ""], ", sheet ")
        return f"{name} ({scenarios.GivenFile.at(self.path).sha256[:HASH_DIGITS]})"

    def first_rows(self) -> pd.DataFrame:
        """As text, under their titles. Raises InputError."""
        return _first_rows(self.path, self.sheet, _version(self.path))

    def values(self, title: str) -> list[str]:
        """The commonest texts of the column with that `title`. Raises InputError."""
        return _values(self.path, self.sheet, title, _version(self.path))

    def table(self, *expected: str | None, is_loose: bool = False) -> pd.DataFrame:
        """All of it, as `analytics.as_frame` reads it with `expected` and `is_loose`."""
        return analytics.as_frame(self.path, expected, is_loose, **self.spelling)


@dataclass(frozen=True)
class ChosenScenario:
    """One `scenario` of some `results`, which the `label` describes."""

    results: scenarios.Results
    scenario: str
    label: str

    def first_rows(self) -> pd.DataFrame:
        """The weekly KPIs of its first replication."""
        return _first_replication(self.results, self.scenario)

    def values(self, title: str) -> list[str]:
        """The commonest texts of the column with that `title`."""
        return _commonest(self.first_rows()[title].dropna().map(toolkit.as_text))

    def table(self, *expected: str | None, is_loose: bool = False) -> pd.DataFrame:
        """Its weekly KPIs. `expected` and `is_loose` matter only to a file."""
        return scenarios.weekly(self.results, self.scenario)


Source = ChosenFile | ChosenScenario


def sheets_of(path: Path) -> list[str]:
    """The titles of a workbook's sheets, with a model's own tables and remarks last.

    Any other file at `path` has none, and nor has one that is damaged.
    """
    return _sheets(path, _version(path))


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


@lru_cache(32)
def _sheets(path: Path, version: object) -> list[str]:
    try:
        titles = toolkit.sheet_titles(path)
    except twin.InputError:
        return []
    is_model = "sites" in map(toolkit.keyword, titles)
    unlikely = {*toolkit.REMARKS, *(twin.TABLES if is_model else ())}
    return sorted(titles, key=lambda title: toolkit.keyword(title) in unlikely)


@lru_cache(32)
def _first_rows(path: Path, sheet: str | None, version: object) -> pd.DataFrame:
    return toolkit.first_rows(path, sheet)


@lru_cache(32)
def _values(path: Path, sheet: str | None, title: str, version: object) -> list[str]:
    texts = toolkit.Records.read(path, [title], sheet).texts(title)
    return _commonest(pd.Series(texts[texts != ""]))


@lru_cache(4)
def _first_replication(results: scenarios.Results, scenario: str) -> pd.DataFrame:
    return scenarios.weekly(results, scenario, replications=1)


def _commonest(texts: pd.Series) -> list[str]:
    return list(texts.value_counts().index[:MOST_VALUES])
