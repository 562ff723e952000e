"""Finds the dates of an export's rows: in one column, or in a year and its month or week."""

import re

import numpy as np
import pandas as pd

from twin.fitting.roles import holds_dates
from twin.fitting.wording import naming_remedy
from twin.tables import Records, squeezed

_DATE_TITLES = ("date", "order date", "orderdate", "ordered")
_PERIOD_TITLES = ("year month", "yearmonth", "year week", "yearweek", "month", "week", "period")
_PARTS = {
    "year": r"year|yr|jahr",
    "month": r"month(no|nr|number|name)?|monat",
    "day": r"day(ofmonth)?|tag",
    "week": r"(iso|calendar)?week(no|nr|number|ofyear)?|wk|cw|kw",
    "quarter": r"quarter|qtr",
}
_PERIODS = ("week", "month", "quarter")
"""The parts that make a date with a year alone, the finest first."""
_COLUMNS_SEARCHED = 30


def with_dates(records: Records) -> tuple[Records, str]:
    """Finds the dates, where the user hasn't named their column.

    That is the column called date or order date; else the only one that holds dates; else a year
    and its month, week or quarter, joined.

    Args:
        records: The table.

    Returns:
        The records with their dates in one column, and its title.

    Raises:
        ModelError: There is no such column, or there are several.
    """
    if title := records.find(*_DATE_TITLES) or _only_column_of_dates(records):
        return records, title
    if joined := _with_parts_joined(records):
        return joined
    if title := records.find(*_PERIOD_TITLES):
        return records, title
    problem = "no column holds dates, and the titles aren't dates"
    raise records.fault(None, problem, naming_remedy(records, "date"))


def with_named_dates(records: Records, title: str) -> tuple[Records, str]:
    """As `with_dates`, where the user has given the `title`. A bare month or week gets its year."""
    is_part = any(_is_part(title, part) for part in _PARTS)
    if is_part:
        (dates,) = records.dates(title)
        if not np.isfinite(dates.values).any():
            return _with_parts_joined(records) or (records, title)
    return records, title


def _only_column_of_dates(records: Records) -> str | None:
    titles = records.titles[:_COLUMNS_SEARCHED]
    found = [title for title in titles if holds_dates(records, title)]
    if len(found) > 1:
        problem = f"the date could be {' or '.join(found[:4])}"
        raise records.fault(None, problem, naming_remedy(records, "date"))
    return found[0] if found else None


def _is_part(title: str, part: str) -> bool:
    return bool(re.fullmatch(_PARTS[part], squeezed(title)))


def _with_parts_joined(records: Records) -> tuple[Records, str] | None:
    titles = _titles_of_parts(records)
    periods = [part for part in _PERIODS if part in titles]
    if "year" not in titles or not periods:
        return None
    parts = {part: _texts(records, title) for part, title in titles.items()}
    if "month" in parts and _has_days_of_month(parts):
        used = ["year", "month", "day"]
        dates = _join_days(parts)
    else:
        used = ["year", periods[0]]
        dates = _join_periods(parts, periods[0])
    title = " and ".join(titles[part] for part in used)
    cells = records.sheet.cells.drop(columns=list(titles.values()))
    cells.insert(0, title, dates.to_numpy(object))
    return records.with_cells(cells), title


def _titles_of_parts(records: Records) -> dict[str, str]:
    titles = {}
    for part in _PARTS:
        for title in records.titles:
            if _is_part(title, part):
                titles[part] = title
    return titles


def _texts(records: Records, title: str) -> pd.Series:
    return pd.Series(records.texts(title), dtype="str")


def _has_days_of_month(parts: dict[str, pd.Series]) -> bool:
    """A column called day may hold weekdays instead."""
    if "day" not in parts:
        return False
    return bool(parts["day"].str.fullmatch(r"\d{0,2}").all())


def _join_days(parts: dict[str, pd.Series]) -> pd.Series:
    year = filled_down(parts["year"])
    return year + "-" + parts["month"] + "-" + parts["day"]


def _join_periods(parts: dict[str, pd.Series], period: str) -> pd.Series:
    """A bare number gets its period's initial, as in `2027 w5`."""
    year = filled_down(parts["year"])
    texts = parts[period]
    marked = texts.mask(texts.str.isdigit(), period[0] + texts)
    return year + " " + marked


def filled_down(texts: pd.Series) -> pd.Series:
    """Fills each blank with the text above it, which a pivot table writes only once."""
    return texts.mask(texts == "").ffill().fillna("")
