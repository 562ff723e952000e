"""Reads a logbook's columns by their usual titles. Typed columns are taken as they are, which is far faster."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from twin import toolkit

_PLACEHOLDER = r"(?i)n/?a|nan|null|none|tbd|unknown|[-–.?]+"


class Logbook:
    """`usual` lists the titles of each role. The `columns` of its `spelling` are the user's own, by role.

    The option that names them has that `prefix`.
    """

    def __init__(
        self,
        source: twin.TableSource,
        usual: Mapping[str, Sequence[str]],
        prefix: str = "",
        **spelling: Unpack[twin.Spelling],
    ) -> None:
        self._prefix = prefix
        given = {
            toolkit.keyword(role): name
            for role, name in (spelling.pop("columns", None) or {}).items()
            if name
        }
        self.spelling = spelling
        if unknown := given.keys() - usual.keys():
            raise twin.InputError(
                f"No column has the role {min(unknown)!r}. {toolkit.advise(min(unknown), usual)}"
            )
        self._records: toolkit.Records | None = None
        if not isinstance(source, str | os.PathLike):
            self.file, self.cells = "The table", pd.DataFrame(source).rename(columns=str)
        elif toolkit.is_parquet(Path(source)):
            self.file, self.cells = Path(source).name, toolkit.read_parquet(Path(source))
        else:
            self._records = toolkit.Records.read(
                source, [*given.values(), *np.concatenate([*usual.values()])], **spelling
            )
            self.file, self.cells = self._records.sheet.file, self._records.sheet.cells
        if any(name is not None and name not in self.cells for name in self.cells.index.names):
            self.cells = self.cells.reset_index()
        self.sieve = (
            self._records.sieve() if self._records else toolkit.Sieve(len(self.cells), self.file)
        )
        known = {toolkit.keyword(each): each for each in list(self.cells)[::-1]}
        found = {
            role: [
                known[each]
                for each in map(toolkit.keyword, [given[role]] if role in given else names)
                if each in known
            ]
            for role, names in usual.items()
        }
        filled = {
            role: [name for name in names if self._is_filled(name)] for role, names in found.items()
        }
        self.titles, self.given = {role: names[0] for role, names in filled.items() if names}, given
        self.zone: float | None = None
        """In days east of UTC, once a time has shown it."""
        self.require(*given)

    def _is_filled(self, title: str) -> bool:
        column = self.cells[title]
        return bool((column.notna() & (column != "")).any())

    def require(self, *roles: str) -> None:
        for role in roles:
            if role not in self.titles:
                listed = ", ".join(list(self.cells)[:40])
                raise twin.InputError(
                    f"{self.file} has no {role} among {listed}. Name it with --column {self._prefix}{role}=TITLE."
                )

    def _as_records(self, role: str) -> toolkit.Records:
        return self._records or toolkit.Records.read(
            self.cells[[self.titles[role]]].assign(_=1).reset_index(drop=True), **self.spelling
        )

    def texts(self, role: str) -> pd.Series:
        """Blank where the column or the cell is missing."""
        if role not in self.titles:
            return pd.Series("", range(len(self.cells)), "str")
        codes, distinct = pd.factorize(self.cells[self.titles[role]])
        words = pd.Series([*(toolkit.as_text(each).strip() for each in distinct), ""], dtype="str")
        words = words.where(~words.str.fullmatch(_PLACEHOLDER), "")
        return words.take(codes).reset_index(drop=True)

    def labels(self, role: str) -> pd.Series:
        """Each in its first spelling."""
        codes, distinct = pd.factorize(self.texts(role))
        words = pd.Series(distinct, dtype="str")
        return (
            words.groupby(words.str.casefold())
            .transform("first")
            .take(codes)
            .reset_index(drop=True)
        )

    def numbers(self, role: str, are_times: bool = False) -> np.ndarray:
        if pd.api.types.is_numeric_dtype(column := self.cells[self.titles[role]]):
            return np.asarray(column.to_numpy(float, na_value=np.nan))
        return self._as_records(role).numbers(self.titles[role], are_times=are_times).values

    def _in_zone(self, days: np.ndarray, offsets: np.ndarray | None) -> np.ndarray:
        days, self.zone = toolkit.in_one_zone(days, offsets, self.zone)
        return days

    def is_clock(self, role: str) -> bool:
        first = (
            self.cells[self.titles[role]][:200].astype("str")
            if role in self.titles
            else pd.Series(dtype="str")
        )
        return bool(first.str.match(r"\d\d?:\d\d").any())

    def days(self, role: str) -> np.ndarray:
        """Since 1970. A time of day takes the row's `date`. Zones become the commonest; Unix times stay in UTC."""
        column = self.cells[self.titles[role]]
        if self.is_clock(role) and role != "date" and "date" in self.titles:
            clock = self.texts(role)
            joined = {
                "time": (
                    self.texts("date").str.replace(r"[ T]\d\d?:.*", "", regex=True) + " " + clock
                ).where(clock != "", ""),
                "_": 1,
            }
            return Logbook(joined, {"time": ["time"]}, **self.spelling).days("time")
        if pd.api.types.is_datetime64_any_dtype(column):
            local = column.dt.tz_localize(None)
            days = np.asarray((local - pd.Timestamp(0)) / pd.Timedelta(days=1), float)
            if not column.dt.tz:
                return days
            return self._in_zone(
                days, ((local - column.dt.tz_convert(None)) / pd.Timedelta(days=1)).to_numpy()
            )
        if column[:100].astype("str").str.fullmatch(r"[12]\d{9}(\d{3})?(\.\d+)?").mean() > 0.5:
            stamps = self.numbers(role)
            return np.asarray(np.where(stamps > 1e11, stamps / 1000, stamps) / 86_400)
        (reading,) = self._as_records(role).dates(self.titles[role])
        if np.isnan(reading.values).all():
            example = max(reading.texts[:100], key=len)[:40]
            raise twin.InputError(
                f"{self.file}, column {reading.title}: {example!r} can't be read as a date."
            )
        return self._in_zone(reading.values, reading.offsets)
