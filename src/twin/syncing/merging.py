"""Adds a snapshot's rows to a history, each once, however its exports overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import Reference
from twin.fitting import TITLES
from twin.schema import TABLES
from twin.tables import Array, Records, Sheet, as_dates

_KEYS = {key for table in TABLES.values() for key in table.key if table.columns[key].names} | {"mode", "disruption"}


@dataclass(frozen=True)
class _Roles:
    """What a history's columns are for, by their titles."""

    numbers: list[str]
    dates: list[str]
    ends: list[str]
    keys: list[str]
    id: str | None
    is_demand: bool

    @classmethod
    def of(cls, records: Records, cells: Sequence[Reference]) -> "_Roles":
        ends = [records.title(cell.column) for cell in cells if cell.since]
        dates = [*ends, *(records.title(cell.since) for cell in cells if cell.since)]
        numbers = [records.title(cell.column) for cell in cells if not cell.since]
        dates += [each for each in [records.find(*TITLES["date"])] if each and each not in numbers]
        keys = [title for title in records.titles if spelling.keyword(title) in _KEYS]
        is_demand = any(cell.method == "resample" for cell in cells)
        return cls(list(dict.fromkeys(numbers)), list(dict.fromkeys(dates)), ends, keys, records.find("id"), is_demand)


def _plain(sheet: Sheet, roles: _Roles, titles: list[str]) -> pd.DataFrame:
    """Under the history's own titles, with numbers and dates spelt one way. What is unreadable stays as it is."""
    records, needed = Records(sheet), [*roles.numbers, *roles.dates, *roles.keys, roles.id]
    cells = {title: records.texts(title) if title in needed or records.find(title) else "" for title in titles}
    for title in roles.numbers:
        reading = records.numbers(title, are_times=True)
        cells[title] = np.where(np.isnan(reading.values), reading.texts, [f"{each:.15g}" for each in reading.values])
    for title, reading in zip(roles.dates, records.dates(*roles.dates) if roles.dates else (), strict=True):
        stamps = pd.Series(np.datetime_as_string(as_dates(reading.values)), dtype="str").str.removesuffix("T00:00:00")
        cells[title] = np.where(np.isnan(reading.values), reading.texts, stamps.to_numpy(object))
    return pd.DataFrame(cells, range(len(records)), dtype=object)


def _identities(rows: pd.DataFrame, columns: Sequence[str]) -> pd.MultiIndex:
    """Rows that are alike are told apart by their turn."""
    cells = rows[list(columns)].astype("str").apply(lambda column: column.str.lower())
    return pd.MultiIndex.from_frame(cells.assign(**{" turn": cells.groupby(list(columns)).cumcount()}))


def _among(rows: pd.DataFrame, others: pd.DataFrame, columns: Sequence[str]) -> Array:
    if rows.empty or others.empty:
        return np.zeros(len(rows), bool)
    return np.asarray(_identities(rows, columns).isin(_identities(others, columns)))


def _merged(old: pd.DataFrame, new: pd.DataFrame, roles: _Roles) -> pd.DataFrame:
    place = [*roles.keys, *roles.dates]
    if roles.id:
        return pd.concat([old[~old[roles.id].isin(new[roles.id][new[roles.id] != ""])], new]).drop_duplicates()
    if not roles.dates:
        used = [*place, *roles.numbers]
        before, after = old[used].to_numpy().tolist(), new[used].to_numpy().tolist()
        return (
            new if after[: len(before)] == before else old if before[-len(after) :] == after else pd.concat([old, new])
        )
    if roles.is_demand and not (old.duplicated(place).any() or new.duplicated(place).any()):
        return pd.concat([old[~_among(old, new, place)], new])
    new = new[~_among(new, old, [*place, *roles.numbers])]
    for end in roles.ends:
        was_open = (old[end] == "").to_numpy().copy()
        was_open[was_open] = _among(
            old[was_open], new[new[end] != ""], [each for each in place if each not in roles.ends]
        )
        old = old[~was_open]
    return pd.concat([old, new])


def merge(own: Sheet, previous: Sheet | None, new: Sheet | None, cells: Sequence[Reference]) -> Sheet:
    """The model's `own` rows, then those of its `previous` version, then the `new`."""
    if not (later := [each for each in (previous, new) if each and len(each.cells)]):
        return own
    roles, titles = _Roles.of(Records(own), cells), list(own.cells)
    rows = _plain(own, roles, titles)
    for sheet in later:
        rows = _merged(rows, _plain(sheet, roles, titles), roles)
    rows = rows.sort_values([*roles.dates, *titles], kind="stable") if roles.dates or roles.id else rows
    return Sheet(own.file, rows.set_axis(range(2, len(rows) + 2)))
