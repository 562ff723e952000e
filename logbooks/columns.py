"""Reads a logbook's columns by their usual titles. Typed ones aren't parsed, which is faster."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from twin import toolkit

_PLACEHOLDER = r"(?i)n/?a|nan|null|none|tbd|unknown|[-–.?]+"
_TIME_OF_DAY = r"\d\d?:\d\d"
_UNIX_TIME = r"[12]\d{9}(\d{3})?(\.\d+)?"
_DAY = pd.Timedelta(days=1)


class Logbook:
    """A table whose columns are asked for by their role, such as `time` or `latitude`.

    Args:
        source: A file or a table.
        usual: The usual titles of each role, likeliest first.
        prefix: What the user writes before a role to name one of this table's columns.
        **spelling: How to read it. Its `columns` are the user's own titles, by role.

    Attributes:
        file: What messages call the table.
        cells: The table as it was read.
        titles: The column of each role that has one.
        sieve: Which rows are left out, and why.
        zone: In days east of UTC, once a time has shown it.
    """

    def __init__(
        self,
        source: twin.TableSource,
        usual: Mapping[str, Sequence[str]],
        prefix: str = "",
        **spelling: Unpack[twin.Spelling],
    ) -> None:
        given = _given_titles(spelling.pop("columns", None) or {}, usual)
        self._prefix = prefix
        self._spelling = spelling
        self._records: toolkit.Records | None = None
        self.zone: float | None = None
        self.file, self.cells = self._read(source, chain(given.values(), *usual.values()))
        index_names = [name for name in self.cells.index.names if name is not None]
        if any(name not in self.cells for name in index_names):
            self.cells = self.cells.reset_index()
        self.sieve: toolkit.Sieve
        if self._records:
            self.sieve = self._records.sieve()
        else:
            self.sieve = toolkit.Sieve(len(self.cells), self.file)
        only_given = {role: [title] for role, title in given.items()}
        self.titles = self._find_titles({**usual, **only_given})
        self.require(*given)

    def _read(self, source: twin.TableSource, titles: Iterable[str]) -> tuple[str, pd.DataFrame]:
        if not isinstance(source, str | os.PathLike):
            return "The table", pd.DataFrame(source).rename(columns=str)
        path = Path(source)
        if toolkit.is_parquet(path):
            return path.name, toolkit.read_parquet(path)
        self._records = toolkit.Records.read(source, list(titles), **self._spelling)
        return self._records.sheet.file, self._records.sheet.cells

    def _find_titles(self, candidates: Mapping[str, Sequence[str]]) -> dict[str, str]:
        """For each role, the first of its candidates that the table has and that isn't empty."""
        by_keyword: dict[str, str] = {}
        for title in self.cells:
            by_keyword.setdefault(toolkit.keyword(title), title)
        titles = {}
        for role, names in candidates.items():
            for name in names:
                title = by_keyword.get(toolkit.keyword(name))
                if title is not None and _is_filled(self.cells[title]):
                    titles[role] = title
                    break
        return titles

    def require(self, *roles: str) -> None:
        """Raises InputError unless each role has a column."""
        for role in roles:
            if role not in self.titles:
                listed = ", ".join(self.cells.columns[:40])
                remedy = toolkit.option("columns", {self._prefix + role: "TITLE"})
                raise twin.InputError(
                    f"{self.file} has no {role} among {listed}. Name it with {remedy}."
                )

    def left_out(self) -> list[str]:
        """A note on the rows that are left out, if any. Raises InputError if most are."""
        self.sieve.refuse_most()
        if not self.sieve.left_out:
            return []
        return [f"Left out: {toolkit.describe_left_out(self.sieve.left_out)}."]

    def _column(self, role: str) -> pd.Series:
        return self.cells[self.titles[role]]

    def _as_records(self, role: str) -> toolkit.Records:
        if self._records:
            return self._records
        # A second, filled column keeps blank rows in their places.
        table = self._column(role).to_frame().assign(_=1)
        return toolkit.Records.read(table.reset_index(drop=True), **self._spelling)

    def texts(self, role: str) -> pd.Series:
        """Blank where the column or the cell is missing."""
        if role not in self.titles:
            return pd.Series("", range(len(self.cells)), "str")
        codes, distinct = pd.factorize(self._column(role))
        written = [toolkit.as_text(each).strip() for each in distinct]
        words = pd.Series([*written, ""], dtype="str")  # a missing cell's code is -1
        words = words.mask(words.str.fullmatch(_PLACEHOLDER), "")
        return words.take(codes).reset_index(drop=True)

    def labels(self, role: str) -> pd.Series:
        """Texts that differ only in letter case take their first spelling."""
        codes, distinct = pd.factorize(self.texts(role))
        words = pd.Series(distinct, dtype="str")
        first_spelling = words.groupby(words.str.casefold()).transform("first")
        return first_spelling.take(codes).reset_index(drop=True)

    def numbers(self, role: str, are_times: bool = False) -> np.ndarray:
        """NaN where a cell is no number. With `are_times`, such as `2 h` is read in days."""
        column = self._column(role)
        if pd.api.types.is_numeric_dtype(column):
            return np.asarray(column.to_numpy(float, na_value=np.nan))
        records = self._as_records(role)
        return records.numbers(self.titles[role], are_times=are_times).values

    def is_clock(self, role: str) -> bool:
        """Whether the column holds times of day without dates."""
        if role not in self.titles:
            return False
        first_cells = self._column(role)[:200].astype("str")
        return bool(first_cells.str.match(_TIME_OF_DAY).any())

    def days(self, role: str) -> np.ndarray:
        """Since 1970. A time of day takes the row's `date`.

        Time zones become the commonest one. Unix times stay in UTC.
        """
        column = self._column(role)
        if self.is_clock(role) and role != "date" and "date" in self.titles:
            return self._days_from_clock(role)
        if pd.api.types.is_datetime64_any_dtype(column):
            return self._days_from_timestamps(column)
        is_unix_time = column[:100].astype("str").str.fullmatch(_UNIX_TIME)
        if is_unix_time.mean() > 0.5:
            stamps = self.numbers(role)
            is_milliseconds = stamps > 1e11
            seconds = np.where(is_milliseconds, stamps / 1000, stamps)
            return np.asarray(seconds / 86_400)
        return self._days_from_text(role)

    def _days_from_clock(self, role: str) -> np.ndarray:
        clock = self.texts(role)
        date = self.texts("date").str.replace(r"[ T]\d\d?:.*", "", regex=True)
        joined = (date + " " + clock).where(clock != "", "")
        book = Logbook({"time": joined, "_": 1}, {"time": ["time"]}, **self._spelling)
        return book.days("time")

    def _days_from_timestamps(self, column: pd.Series) -> np.ndarray:
        local = column.dt.tz_localize(None)
        days = np.asarray((local - pd.Timestamp(0)) / _DAY, float)
        if not column.dt.tz:
            return days
        offsets = (local - column.dt.tz_convert(None)) / _DAY
        return self._in_zone(days, offsets.to_numpy())

    def _days_from_text(self, role: str) -> np.ndarray:
        (reading,) = self._as_records(role).dates(self.titles[role])
        if np.isnan(reading.values).all():
            example = max(reading.texts[:100], key=len)[:40]
            raise twin.InputError(
                f"{self.file}, column {reading.title}: {example!r} can't be read as a date."
            )
        return self._in_zone(reading.values, reading.offsets)

    def _in_zone(self, days: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
        days, self.zone = toolkit.in_one_zone(days, offsets, self.zone)
        return days


def _given_titles(columns: Mapping[str, str], usual: Mapping[str, Sequence[str]]) -> dict[str, str]:
    given = {toolkit.keyword(role): title for role, title in columns.items() if title}
    if unknown := given.keys() - usual.keys():
        role = min(unknown)
        raise twin.InputError(f"No column has the role {role!r}. {toolkit.advise(role, usual)}")
    return given


def _is_filled(column: pd.Series) -> bool:
    is_written = column.notna() & (column != "")
    return bool(is_written.any())
