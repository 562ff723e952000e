"""Holds a simulation against what really happened."""

import hashlib
from typing import Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.batch import Batch
from scenarios.options import Options, check_count
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics.estimates import Array
from scenarios.studies.actuals import EXPECTED, LEVELS, RATES, read_actuals
from twin import toolkit

LEVEL = 0.9
ROUNDING = 0.001
"""Real figures are rounded, so one this near an interval counts as in it."""
FEWEST = 40
"""Replications that can show a result to be outside the middle 95%."""


def _series(table: pd.DataFrame, labels: pd.DataFrame, splits: list[str]) -> Array:
    """Each row's place among the daily series."""
    if not splits:
        return np.zeros(len(table), int)
    simulated = _keys(labels, splits)
    actual = _keys(table, splits)
    exact = {key: place for place, key in enumerate(simulated)}
    caseless = {_casefolded(key): place for place, key in enumerate(simulated)}
    places = caseless | exact

    found = []
    for key in actual:
        place = places.get(key, places.get(_casefolded(key)))
        if place is None:
            raise _no_such_stock(key, simulated)
        found.append(place)
    return np.array(found)


def _keys(table: pd.DataFrame, splits: list[str]) -> list[tuple[str, ...]]:
    rows = table[splits].astype(str).fillna("").to_numpy()
    return [tuple(row) for row in rows.tolist()]


def _casefolded(key: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(str.casefold, key))


def _no_such_stock(key: tuple[str, ...], simulated: list[tuple[str, ...]]) -> twin.InputError:
    name = " / ".join(key)
    known = [" / ".join(each) for each in simulated if any(each)]
    advice = toolkit.advise(name, known[:50])
    return twin.InputError(f"The model has no stock for {name!r}. {advice}")


def _by_period(results: Results, table: pd.DataFrame, splits: list[str]) -> Array:
    """By replication, and row of the table."""
    kpis = table.kpi.unique().tolist()
    columns = list(dict.fromkeys(["day", *splits, *kpis, *RATES.values()]))
    windows = results.scan("days", results.scenarios[0], columns)
    return np.vstack([_window_by_period(window, table, splits) for window in windows])


def _window_by_period(window: pa.Table, table: pd.DataFrame, splits: list[str]) -> Array:
    """The simulated figure for each row of actuals, by replication."""
    last_day = int(window["day"][-1].as_py())
    days = last_day + 1
    count = len(window["replication"].unique())
    rows_a_day = len(window) // count // days
    labels = window[:rows_a_day].select(splits).to_pandas()
    series = _series(table, labels, splits)
    shape = count, days, rows_a_day

    figures = np.empty((count, len(table)))
    for kpi in table.kpi.unique():
        figure = _kpi_by_period(window, kpi, shape, table, series)
        is_own = table.kpi == kpi
        figures[:, is_own] = figure[:, is_own]
    return figures


def _kpi_by_period(
    window: pa.Table, kpi: str, shape: tuple[int, int, int], table: pd.DataFrame, series: Array
) -> Array:
    """A total's sum over each period, or the weighted mean of a rate or a level."""
    weights = window[RATES[kpi]].to_numpy() if kpi in RATES else np.ones(len(window))
    weighted = window[kpi].to_numpy() * weights
    sums = _period_sums(weighted.reshape(shape), table, series)
    is_mean = kpi in RATES or kpi in LEVELS
    if not is_mean:
        return sums
    weight = _period_sums(weights.reshape(shape), table, series)
    has_weight = weight > 1e-9
    divisor = np.where(has_weight, weight, np.nan)
    return np.asarray(sums / divisor)


def _period_sums(daily: Array, table: pd.DataFrame, series: Array) -> Array:
    """From values by replication, day and series, to sums over each row's period."""
    so_far = np.nan_to_num(daily).cumsum(axis=1)
    before = np.pad(so_far, ((0, 0), (1, 0), (0, 0)))
    first = table["first"].to_numpy(int)
    end = table["end"].to_numpy(int)
    return np.asarray(before[:, end, series] - before[:, first, series])


def _by_run(results: Results, table: pd.DataFrame) -> Array:
    """As `_by_period`, for figures of the whole run."""
    return np.asarray(results.kpis[table.kpi.tolist()].to_numpy())


def _bands(simulated: Array) -> tuple[Array, Array]:
    """These quantiles hold one more draw with just the chance stated, however few the runs."""
    low, high = np.nanquantile(
        simulated, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0, method="weibull"
    )
    return low, high


def _is_inside(values: Array, low: Array, high: Array) -> Array:
    dust = ROUNDING * np.maximum(np.abs(low), np.abs(high)) + 1e-12
    return np.asarray((values >= low - dust) & (values <= high + dust))


def _judge(kpi: str, actual: Array, simulated: Array) -> dict[str, object]:
    """Periods aren't independent, so each figure is held against that of every replication."""
    low, high = _bands(simulated)
    is_blank = np.isnan(simulated)
    coverage = _is_inside(actual, low, high).mean()
    coverage_of_runs = (_is_inside(simulated, low, high) | is_blank).mean(axis=1)
    least_coverage = np.quantile(coverage_of_runs, 0.025, method="lower")

    level = actual.mean()
    levels = np.nanmean(simulated[~is_blank.all(axis=1)], axis=1)
    least, most = np.quantile(levels, [0.025, 0.975], method="weibull")
    bias = levels.mean() - level
    if not _is_inside(level, least, most):
        verdict = "too high" if bias > 0 else "too low"
    elif coverage < min(least_coverage - 0.02, LEVEL):
        verdict = "too narrow"
    else:
        verdict = "agrees"
    return {
        "kpi": kpi,
        "periods": len(actual),
        "actual": level,
        "simulated": levels.mean(),
        "bias": bias,
        "bias_low": least - level,
        "bias_high": most - level,
        "coverage": coverage,
        "verdict": verdict,
    }


def _departs(rows: pd.DataFrame, simulated: Array) -> pd.Timestamp:
    """When the mean over the KPI's series left the simulated ones for good, if it did."""
    import analytics

    if "date" not in rows or rows.date.nunique() < 4:
        return pd.NaT
    runs = pd.DataFrame(np.vstack([rows.actual, simulated]).T).groupby(rows.date.to_numpy()).mean()
    found = analytics.departure(runs[0].to_numpy(), runs.drop(columns=0).to_numpy().T)
    return runs.index[found.step] if found.p_value <= 0.025 else pd.NaT


@recorded("actual", "orders")
def validate(
    model: twin.Model,
    actual: twin.TableSource,
    replications: int = REPLICATIONS,
    *,
    orders: twin.TableSource | None = None,
    spelling: twin.Spelling | None = None,
    orders_spelling: twin.Spelling | None = None,
    **options: Unpack[Options],
) -> Results:
    """Simulates the model, and compares it with what really happened.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        actual: A file or DataFrame with a column for each KPI, or the columns kpi and value. A
            date, and a site or a product, may split the figures.
        replications: At least 40.
        orders: A file or DataFrame of recorded orders, to replay as the demand.
        spelling: How to read the files. The `columns` of the orders start with `orders.`.
        orders_spelling: How to read the orders instead, if they differ or are one of many sheets.
        options: Those of every study.

    Returns:
        Results with two findings. `periods` has each figure beside its simulated mean and 90%
        interval. `validation` has each KPI's `coverage`, `bias` (simulated less actual) and
        `verdict`, and the date from which it `departs`, if it does.
    """
    check_count("replications", replications, FEWEST)
    replayed, records = _read_files(model, actual, orders, spelling, orders_spelling)
    table, splits, warnings = read_actuals(records, replayed)
    is_dated = "date" in table
    study = {"kind": "validation", "actual": hashlib.sha256(table.to_csv().encode()).hexdigest()}
    options["daily_by"] = splits
    with Batch(replayed, study, ["days"] if is_dated else [], **options) as batch:
        batch.warnings += warnings
        batch.warnings += [str(each) for each in replayed.warnings if each not in model.warnings]
        results = batch.simulate([batch.baseline], replications)
        simulated = _by_period(results, table, splits) if is_dated else _by_run(results, table)

        is_blank = np.isnan(simulated).all(axis=0)
        if is_blank.all():
            raise twin.InputError(
                "The simulation has nothing to compare: those KPIs are blank in every replication."
            )
        if is_blank.any():
            batch.warnings.append(
                f"{is_blank.sum():,} figures are left out, since the simulation has them blank."
            )
        simulated = simulated[:, ~is_blank]
        periods = _periods(table[~is_blank], simulated)
        return batch.finish(periods=periods, validation=_verdicts(periods, simulated))


def _read_files(
    model: twin.Model,
    actual: twin.TableSource,
    orders: twin.TableSource | None,
    spelling: twin.Spelling | None,
    orders_spelling: twin.Spelling | None,
) -> tuple[twin.Model, toolkit.Records]:
    """The model with any orders as its demand, and the actual figures."""
    how = twin.Spelling(**spelling or {})
    columns = dict(how.pop("columns", None) or {})
    of_orders = {name: columns.pop(name) for name in list(columns) if name.startswith("orders.")}
    if orders is not None:
        own = orders_spelling or how | {"sheet": None, "columns": of_orders}
        titles = toolkit.titles_for("orders", own.get("columns") or {})
        model = model.replaying(orders, **own | {"columns": titles})
    return model, toolkit.Records.read(actual, EXPECTED, **how | {"columns": columns})


def _periods(table: pd.DataFrame, simulated: Array) -> pd.DataFrame:
    low, high = _bands(simulated)
    periods = table.drop(columns=["first", "end"], errors="ignore").assign(
        mean=np.nanmean(simulated, axis=0),
        low=low,
        high=high,
        inside=_is_inside(table.actual.to_numpy(), low, high),
    )
    return periods.reset_index(drop=True)


def _verdicts(periods: pd.DataFrame, simulated: Array) -> pd.DataFrame:
    verdicts = []
    for kpi, rows in periods.groupby("kpi", sort=False):
        own = simulated[:, rows.index]
        verdict = _judge(kpi, rows.actual.to_numpy(), own)
        verdict["departs"] = _departs(rows, own)
        verdicts.append(verdict)
    return pd.DataFrame(verdicts)
