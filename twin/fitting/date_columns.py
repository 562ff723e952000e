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
    titles = {part: title for part in _PARTS for title in records.titles if _is_part(title, part)}
    if "year" not in titles or titles.keys().isdisjoint(_PERIODS):
        return None
    parts = {part: pd.Series(records.texts(title), dtype="str") for part, title in titles.items()}
    used, dates = _joined(parts)
    title = " and ".join(titles[part] for part in used)
    cells = records.sheet.cells.drop(columns=list(titles.values()))
    cells.insert(0, title, dates.to_numpy(object))
    return records.with_cells(cells), title


def _joined(parts: dict[str, pd.Series]) -> tuple[list[str], pd.Series]:
    """The parts that make the dates, and the dates as text."""
    year = filled_down(parts["year"])
    has_days = "day" in parts and parts["day"].str.fullmatch(r"\d{0,2}").all()
    if "month" in parts and has_days:
        return ["year", "month", "day"], year + "-" + parts["month"] + "-" + parts["day"]
    period = next(part for part in _PERIODS if part in parts)
    texts = parts[period]
    # A bare number gets its period's initial, as in 2027 w5.
    marked = texts.mask(texts.str.isdigit(), period[0] + texts)
    return ["year", period], year + " " + marked


def filled_down(texts: pd.Series) -> pd.Series:
    """Fills each blank with the text above it, which a pivot table writes only once."""
    return texts.mask(texts == "").ffill().fillna("")
