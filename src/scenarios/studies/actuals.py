"""Reads what really happened, as rows that a simulation can be held against."""

import numpy as np
import pandas as pd

import twin

TOTALS = (
    *("due_units", "missed_units", "shipped_units", "lost_units", "produced_units", "revenue"),
    *(name for name in twin.COSTS if name != "stock_change_cost"),
)
LEVELS = ("on_hand", "backlog")
RATES = {"fill_rate": "due_units", "utilization": "scheduled_hours"}
"""Each, and what weighs its days."""
_OTHER_NAMES = {"demand": "due_units", "ordered_units": "due_units", "stock": "on_hand"}
EXPECTED = ("date", "kpi", "value", *twin.KPIS, *TOTALS, *_OTHER_NAMES)


def _periods(records: twin.Records, model: twin.Model, sieve: twin.Sieve) -> dict[str, np.ndarray]:
    """Each row's first day, and the day after its last. Periods are months, or as long as the shortest gap."""
    settings = model.network.settings
    dates = pd.DatetimeIndex(twin.as_dates(sieve.require(records.dates("date")[0]))).normalize()
    known, start = dates.dropna().unique().sort_values(), pd.Timestamp(settings.start).normalize()
    if len(known) > 1 and ((known.day == 1).all() or known.is_month_end.all()):
        dates = dates.to_period("M").to_timestamp()
        ends = dates + pd.DateOffset(months=1)
    elif len(known) > 1:
        ends = dates + np.diff(known).min()
    else:
        raise records.fault("date", "one date doesn't show how long a period is", "Add more, or leave the column out")
    first, end = ((each - start).days.to_numpy(float) for each in (dates, ends))
    sieve.drop(first < settings.warmup, "the period starts before the run, or in its warm-up")
    sieve.drop(end > np.ceil(settings.horizon), "the period ends after the horizon")
    return {"date": dates.to_numpy("datetime64[ms]"), "first": first, "end": end}


def _measures(records: twin.Records, known: tuple[str, ...], splits: list[str]) -> tuple[dict[str, str], list[str]]:
    """The KPI in each column, and warnings."""
    found, warnings = {}, []
    for title in (each for each in records.titles if twin.keyword(each) not in ("date", *splits)):
        name = twin.keyword(title)
        if (name := name if name in known else _OTHER_NAMES.get(name, name)) in known:
            found[title] = name
        else:
            warnings.append(f"{records.sheet.file}: the column {title!r} is ignored. {twin.advise(name, known)}")
    if not found:
        raise records.fault(None, "no column is a KPI", f"Name some of {', '.join(known)}")
    return found, warnings


def read_actuals(records: twin.Records, model: twin.Model) -> tuple[pd.DataFrame, list[str], list[str]]:
    """A row for each `kpi` and period, with its `actual`; the columns that split them; and warnings.

    Without dates, the figures are of the whole run.
    """
    sieve, network, place, splits = twin.Sieve(len(records)), model.network, {}, []
    if records.find("date"):
        attributes = [*network.selectors.sites.columns, *network.selectors.products.columns]
        splits = [name for name in dict.fromkeys(attributes) if records.find(name) and name not in EXPECTED]
        place = _periods(records, model, sieve) | {name: records.texts(name) for name in splits}
    known = (*TOTALS, *LEVELS, *RATES) if place else tuple(twin.KPIS)
    if records.find("kpi") and records.find("value"):
        names = [twin.keyword(each) for each in records.texts("kpi")]
        kpis = np.array([each if each in known else _OTHER_NAMES.get(each, each) for each in names], object)
        if not (is_known := np.isin(kpis, known)).all():
            row, name = records.sheet.cells.index[is_known.argmin()], kpis[is_known.argmin()]
            raise records.fault("kpi", f"{name!r} can't be checked", twin.advise(name, known).rstrip("."), int(row))
        columns, warnings = [("value", kpis)], list[str]()
    else:
        found, warnings = _measures(records, known, splits)
        columns = [(title, np.full(len(records), kpi, object)) for title, kpi in found.items()]
    parts = [_rows(records, title, kpis, place)[sieve.kept] for title, kpis in columns]
    if (table := pd.concat(parts, ignore_index=True).dropna(subset="actual")).empty:
        raise records.fault(
            None, f"it has no figure to check: {twin.account(sieve.left_out) or 'all are blank'}", "Check `start`"
        )
    if table.duplicated(["kpi", *place]).any():
        raise records.fault(
            None, "it gives a KPI twice for one period", "Add a column date, or one of sites or products"
        )
    left_out = [f"{records.sheet.file}: rows are left out: {twin.account(sieve.left_out)}."] * bool(sieve.left_out)
    return table.reset_index(drop=True), splits, warnings + left_out


def _rows(records: twin.Records, title: str, kpis: np.ndarray, place: dict[str, np.ndarray]) -> pd.DataFrame:
    reading = records.numbers(title)
    for is_wrong, problem, remedy in (
        (np.isnan(reading.values) & (reading.texts != ""), "is not a number", "Correct it, or leave it blank"),
        (np.isin(kpis, [*RATES, "otif"]) & (reading.values > 1), "is above 1", "Add a % sign"),
    ):
        if is_wrong.any():
            row = int(records.sheet.cells.index[is_wrong.argmax()])
            raise records.fault(title, f"{reading.texts[is_wrong.argmax()]!r} {problem}", remedy, row)
    return pd.DataFrame({"kpi": kpis, **place, "actual": reading.values})
