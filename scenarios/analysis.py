"""Hands simulated results to `analytics`, as a table with a row for each replication, week, site
and product.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import twin
from scenarios.attributes import attributes_of
from scenarios.results import Results
from scenarios.store.manifest import check_same_rules, has_other_rules
from scenarios.studies.actuals import LEVELS, RATES, TOTALS
from twin import toolkit

if TYPE_CHECKING:
    import analytics

PLACES = ("site", "product")
MOST_REPLICATIONS = 20
MOST_DAY_ROWS = 5_000_000
_MEASURES = (*TOTALS, *LEVELS, *RATES)


def _days(results: Results, scenario: str, by: Sequence[str], count: int) -> Iterator[pd.DataFrame]:
    """Each replication's. If they weren't saved with this split, they are simulated again."""
    manifest = results.manifest
    if has_other_rules(manifest):
        count = min(count, results.replications)
    if (
        count <= results.replications
        and "days" in manifest["tables"]
        and set(by) <= set(map(toolkit.keyword, manifest["daily_by"]))
    ):
        tables = results.scan("days", scenario, size=1)
    else:
        check_same_rules(manifest, f"Splitting by {', '.join(by) or 'week'}")
        model = results.model(scenario)
        first = manifest["scenarios"][scenario]["first"]
        tables = (
            twin.replicate(model, [first + each], manifest["seed"], wanted=(), daily_by=by)["days"]
            for each in range(count)
        )
    rows = 0
    for number, table in zip(range(count), tables, strict=False):
        if (rows := rows + len(table)) > MOST_DAY_ROWS and number > 3:
            return
        yield table.to_pandas()


def _in_whole_weeks(days: pd.DataFrame, warmup: float) -> pd.DataFrame:
    """A copy of the days in whole weeks after the warm-up, with the date each `week` starts."""
    first = int(np.ceil(warmup))
    end = days.day.max() + 1
    whole_weeks = (end - first) // 7
    last = first + 7 * whole_weeks - 1
    days = days[days.day.between(first, last)].copy()
    into_week = (days.day - first) % 7
    days["week"] = days.date - pd.to_timedelta(into_week, "D")
    return days


def _by_week(days: pd.DataFrame, by: Sequence[str], warmup: float) -> pd.DataFrame:
    """Whole weeks after the warm-up."""
    days = _in_whole_weeks(days, warmup)
    # Results of the first release didn't count lines.
    rates = {rate: weight for rate, weight in RATES.items() if rate in days}
    for rate, weight in rates.items():
        days[rate] = days[rate] * days[weight]

    summed = [name for name in dict.fromkeys([*_MEASURES, *RATES.values()]) if name in days]
    keys = ["replication", "week", *by]
    by_week = days.groupby(keys, observed=True, as_index=False)
    weeks = by_week[summed].sum()
    for level in LEVELS:
        weeks[level] = weeks[level] / 7
    for rate, weight in rates.items():
        has_weight = weeks[weight] > 1e-9
        divisor = weeks[weight].where(has_weight)
        weeks[rate] = weeks[rate] / divisor
    return weeks


def weekly(
    results: Results,
    scenario: str | None = None,
    by: Sequence[str] = PLACES,
    replications: int | None = None,
) -> pd.DataFrame:
    """The first replications' KPIs by week, simulated again if they weren't saved so split.

    Args:
        results: Those of a run.
        scenario: By default, the first.
        by: Columns of `sites` or `products`, or `customer`, to split by.
        replications: How many; by default, up to 20.

    Returns:
        A row for each replication, whole week after the warm-up, and series, with the attributes
        of its site and product.
    """
    scenario = results.only(scenario or results.scenarios[0]).scenarios[0]
    replications = replications or min(results.replications, MOST_REPLICATIONS)
    warmup = results.manifest["scenarios"][scenario]["warmup"]
    table = pd.concat(
        [_by_week(days, by, warmup) for days in _days(results, scenario, by, replications)],
        ignore_index=True,
    )
    if table.empty:
        raise twin.InputError("These results have no whole week after their warm-up.")
    table = table.astype(dict.fromkeys(by, "str"))
    for column in (each for each in PLACES if each in by):
        attributes = attributes_of(results.model(scenario), column)
        table = table.merge(
            attributes[[column, *(each for each in attributes if each not in table)]],
            "left",
            column,
        )
    return table


def _measure(results: Results, kpi: str) -> str:
    name = toolkit.keyword(kpi)
    name = "due_lines" if name == "order_lines" else name
    if name in ("line_fill_rate", "due_lines") and "order_lines" not in results.kpi_names:
        raise twin.InputError(f"These results didn't count lines. Run the model again for {kpi}.")
    if name not in _MEASURES:
        raise twin.InputError(f"There is no weekly KPI {kpi!r}. {toolkit.advise(name, _MEASURES)}")
    return name


def explain(
    results: Results, kpi: str = "fill_rate", change: object = None, scenario: str | None = None
) -> "analytics.Explanation":
    """Why a scenario differs from the first, or why its KPI changed over time.

    Args:
        results: Those of a run. With one scenario, a change over time is explained.
        kpi: A column of `weekly`.
        change: The date of a change over time to explain, as in `analytics.explain`.
        scenario: By default the second, or for a change over time the first.

    Returns:
        The explanation, by the attributes of sites and products.
    """
    import analytics

    kpi = _measure(results, kpi)
    names = results.scenarios
    is_pair = change is None and len(names) > 1 and scenario != names[0]
    chosen = [names[0], scenario or names[1]] if is_pair else [scenario or names[0]]
    count = MOST_REPLICATIONS if is_pair else None
    table = pd.concat(
        [weekly(results, name, replications=count).assign(scenario=name) for name in chosen],
        ignore_index=True,
    )
    by = [
        name
        for name in table
        if name not in (*_MEASURES, *RATES.values(), "replication", "week", "scenario")
    ]
    table = table[table[RATES[kpi]] > 1e-9] if kpi in RATES else table
    # A few replications can't show how much they vary, so their weeks stand in, as those of a
    # single one do.
    cluster = "replication" if table.replication.nunique() >= analytics.ENOUGH_CLUSTERS else None
    options: dict[str, Any] = {"by": by, "weight": RATES.get(kpi), "cluster": cluster}
    if is_pair:
        return analytics.explain(table, kpi, "scenario", between=chosen, **options)
    return analytics.explain(table, kpi, "week", change, **options)


def monitor(
    results: Results,
    kpis: Sequence[str] = ("fill_rate",),
    scenario: str | None = None,
    until: object = None,
    **options: Any,
) -> tuple["analytics.Monitor", "analytics.Scores"]:
    """Watches the first replication's weekly KPIs as if they were real.

    Args:
        results: Those of a run.
        kpis: Columns of `weekly`.
        scenario: By default, the first.
        until: As in `analytics.monitor`.
        options: Its other options.

    Returns:
        The monitor, and its scores.
    """
    import analytics

    measures = [_measure(results, kpi) for kpi in kpis]
    return analytics.monitor(weekly(results, scenario, (), 1), measures, "week", until, **options)


def early_warning(
    results: Results, scenario: str | None = None, weeks: int = 2, model: Any = "boosting"
) -> "analytics.Classification":
    """Learns from a stock's week whether it will soon run short.

    Args:
        results: Those of a run, with at least two replications.
        scenario: By default, the first.
        weeks: How far ahead to warn.
        model: The kind of classifier, as in `analytics.classify`.

    Returns:
        The classification, tested on replications that it didn't learn from.
    """
    import analytics

    if results.replications < 2:
        raise twin.InputError(
            "An early warning is tested on other replications, so it needs two or more."
        )
    table = weekly(results, scenario)
    everywhere = table.groupby(["replication", "week", "product"])[
        ["on_hand", "produced_units"]
    ].transform("sum")
    stocks = table.groupby(["replication", "site", "product"])
    usual = stocks.due_units.transform(lambda units: units.expanding().mean()).where(
        lambda units: units > 0
    )
    coming = sum(stocks.missed_units.shift(-ahead) for ahead in range(1, weeks + 1))
    signs = {
        "weeks of stock": table.on_hand / usual,
        "change in stock": stocks.on_hand.diff() / usual,
        "weeks of stock at all sites": everywhere.on_hand
        / usual.groupby([table.replication, table.week, table["product"]]).transform("sum"),
        "output against demand": everywhere.produced_units / usual,
        "demand against usual": table.due_units / usual,
        "short the week before": stocks.missed_units.shift() / usual,
        "short": (coming > 0.01 * usual).astype(float),
    }
    # Warning of a shortage that has already begun would be easy, and no use.
    rows = table[["replication", "week"]].assign(**signs)[
        usual.notna() & pd.notna(coming) & (table.missed_units <= 0.01 * usual)
    ]
    if rows.short.nunique() < 2:
        raise twin.InputError("No stock runs short in these results, so there is nothing to learn.")
    return analytics.classify(rows, "short", model, time="week", group="replication")
