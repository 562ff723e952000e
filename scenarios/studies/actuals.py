"""Reads what really happened, as rows that a simulation can be held against."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import twin
from twin import toolkit

TOTALS = (
    *("due_units", "missed_units", "shipped_units", "lost_units", "produced_units", "revenue"),
    "due_lines",
    "cash_flow",
    *(name for name in twin.COSTS if name != "stock_change_cost"),
)
LEVELS = ("on_hand", "backlog", "stock_value", "working_capital")
RATES = {"fill_rate": "due_units", "line_fill_rate": "due_lines", "utilization": "scheduled_hours"}
"""Each, and what weighs its days."""
VALIDATED = tuple(dict.fromkeys(["demand", *RATES, *LEVELS, *TOTALS, *twin.KPIS]))
"""All that a column of real figures may hold, with or without dates."""
_DAY = pd.Timedelta(days=1)
_ENDINGS = (
    "week_ending",
    "week_end",
    "month_ending",
    "month_end",
    "period_ending",
    "period_end",
    "end_date",
)
_DATES = (
    "date",
    "day",
    "week",
    "month",
    "period",
    "week_starting",
    "week_beginning",
    "week_commencing",
    *_ENDINGS,
)
_SPLITS = {"product": ("sku", "item", "material"), "site": ("warehouse", "plant", "location")}
EXPECTED = (*_DATES, "kpi", "value", "demand", "stock", *twin.KPIS, *TOTALS)


def _spans(known: pd.DatetimeIndex, are_ends: bool) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    """Each period's first day, and the day after its last.

    A period runs from its date to the next, unless a row seems to be missing. Month ends close
    their periods, and so do dates that `are_ends` by their title.
    """
    gaps = np.diff(known) / _DAY
    usual_gap = np.median(gaps)
    is_same_day_of_month = known.day.nunique() == 1 or known.is_month_end.all()
    if is_same_day_of_month and usual_gap >= 28:
        return _monthly_spans(known)

    # One period, at the start or the end, has no neighbour to show its length.
    unbounded = 0 if are_ends else len(gaps)
    gaps = np.insert(gaps, unbounded, usual_gap)
    skips_a_row = gaps > 1.6 * usual_gap
    days = np.where(skips_a_row, usual_gap, gaps).round()
    lengths = pd.to_timedelta(days, "D")
    starts = known + _DAY - lengths if are_ends else known
    return starts, starts + lengths


def _monthly_spans(known: pd.DatetimeIndex) -> tuple[pd.DatetimeIndex, pd.DatetimeIndex]:
    month_numbers = 12 * known.year + known.month
    months = int(np.diff(month_numbers).min())
    length = pd.DateOffset(months=months)
    starts = known
    if known.is_month_end.all():
        starts = known + _DAY - length
    return starts, starts + length


def _periods(
    records: toolkit.Records, title: str, model: twin.Model, sieve: toolkit.Sieve
) -> dict[str, np.ndarray]:
    """Each row's first day, and the day after its last."""
    settings = model.network.settings
    dates = pd.DatetimeIndex(toolkit.as_dates(sieve.require(records.dates(title)[0]))).normalize()
    known = dates.dropna().unique().sort_values()
    start = pd.Timestamp(settings.start).normalize()
    if len(known) < 2:
        raise records.fault(
            title, "one date doesn't show how long a period is", "Add more, or leave the column out"
        )
    renamed = records.sheet.written - set(map(toolkit.keyword, records.titles))
    are_ends = not {toolkit.keyword(title), *renamed}.isdisjoint(_ENDINGS)
    starts, ends = (each[known.get_indexer(dates)] for each in _spans(known, are_ends))
    first, end = ((each - start).days.to_numpy(float) for each in (starts, ends))
    sieve.drop(
        first < settings.warmup,
        "the period starts before the run, or in its warm-up",
        is_meant=True,
    )
    sieve.drop(end > np.ceil(settings.horizon), "the period ends after the horizon", is_meant=True)
    return {"date": starts.to_numpy("datetime64[ms]"), "first": first, "end": end}


def _measures(
    records: toolkit.Records, known: Mapping[str, str], used: list[str]
) -> list[tuple[str, np.ndarray]]:
    """Each column of figures, and the KPI in each of its rows."""
    if (names := records.find("kpi")) and (values := records.find("value")):
        kpis = np.array(
            [known.get(toolkit.keyword(each), "") for each in records.texts(names)], object
        )
        if (kpis == "").any():
            row = records.sheet.cells.index[kpis.argmin()]
            name = records.texts(names)[kpis.argmin()]
            raise records.fault(
                names,
                f"{name!r} can't be checked",
                toolkit.advise(name, known).rstrip("."),
                int(row),
            )
        return [(values, kpis)]
    found = [
        title for title in records.titles if title not in used and toolkit.keyword(title) in known
    ]
    if not found:
        raise records.fault(None, "no column is a KPI", f"Name some of {', '.join(known)}")
    return [
        (title, np.full(len(records), known[toolkit.keyword(title)], object)) for title in found
    ]


def _daily_kpis(model: twin.Model) -> dict[str, str]:
    """By every name. What is ordered is what is due only if orders are due at once."""
    network = model.network
    orders = network.orders if network.replay is None else network.replay
    is_due_later = network.demand.due_in.any() or (orders.due > orders.date).any()
    names = {name: name for name in (*TOTALS, *LEVELS, *RATES)}
    if not is_due_later:
        names["demand"] = "due_units"
        names["ordered_units"] = "due_units"
        names["order_lines"] = "due_lines"
    names["stock"] = "on_hand"
    return names


def _split_titles(records: toolkit.Records, model: twin.Model) -> dict[str, str]:
    """The file's title for each column of sites, products or customers that it has."""
    selectors = model.network.selectors
    of_sites = list(selectors.sites.columns)
    of_customers = ["customer", *(f"customer_{name}" for name in of_sites)]
    titles = {}
    for name in [*of_sites, *selectors.products.columns, *of_customers]:
        if name in EXPECTED:
            continue
        if title := records.find(name, *_SPLITS.get(name, ())):
            titles[name] = title
    return titles


def read_actuals(
    records: toolkit.Records, model: twin.Model
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """A row for each `kpi` and period with its `actual`, the splitting columns, and warnings.

    Without dates, the figures are of the whole run.
    """
    sieve = records.sieve()
    date = records.find(*_DATES)
    if date:
        splits = _split_titles(records, model)
        place = _periods(records, date, model, sieve)
        place |= {name: records.texts(title) for name, title in splits.items()}
        known = _daily_kpis(model)
    else:
        splits = {}
        place = {}
        known = {name: name for name in twin.KPIS} | {"demand": "ordered_units"}
    used = [date or "", records.find("kpi") or "", *splits.values()]
    columns = _measures(records, known, used)

    parts = [_rows(records, title, kpis, place)[sieve.kept] for title, kpis in columns]
    table = pd.concat(parts, ignore_index=True).dropna(subset="actual")
    _check_figures(records, table, sieve, list(place))
    warnings = _warnings(records, sieve, known, [*used, *dict(columns)])
    return table.reset_index(drop=True), list(splits), warnings


def _check_figures(
    records: toolkit.Records, table: pd.DataFrame, sieve: toolkit.Sieve, keys: list[str]
) -> None:
    if table.empty:
        reason = toolkit.describe_left_out(sieve.left_out) or "all are blank"
        raise records.fault(None, f"it has no figure to check: {reason}", "Check `start`")
    sieve.refuse_most()
    if table.duplicated(["kpi", *keys]).any():
        naming = toolkit.option("columns", {"date": "TITLE"})
        remedy = f"Add a column date, site or product, or name it with {naming}"
        raise records.fault(None, "it gives a KPI twice for one period", remedy)


def _warnings(
    records: toolkit.Records, sieve: toolkit.Sieve, known: Mapping[str, str], used: list[str]
) -> list[str]:
    file = records.sheet.file
    warnings = []
    for title in records.titles:
        if title not in used:
            advice = toolkit.advise(toolkit.keyword(title), known)
            warnings.append(f"{file}: the column {title!r} is ignored. {advice}")
    if sieve.left_out:
        warnings.append(f"{file}: rows are left out: {toolkit.describe_left_out(sieve.left_out)}.")
    return warnings


def _rows(
    records: toolkit.Records, title: str, kpis: np.ndarray, place: dict[str, np.ndarray]
) -> pd.DataFrame:
    reading = records.numbers(title)
    is_unreadable = np.isnan(reading.values) & (reading.texts != "")
    is_above_all = np.isin(kpis, [*RATES, "otif"]) & (reading.values > 1)
    for is_wrong, problem, remedy in (
        (is_unreadable, "is not a number", "Correct it, or leave it blank"),
        (is_above_all, "is above 1", "Add a % sign"),
    ):
        if is_wrong.any():
            first = is_wrong.argmax()
            cell = records.texts(title)[first]
            row = int(records.sheet.cells.index[first])
            raise records.fault(title, f"{cell!r} {problem}", remedy, row)
    return pd.DataFrame({"kpi": kpis, **place, "actual": reading.values})
