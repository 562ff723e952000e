"""Simulated results as a table with a row for each replication, week, site and product."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.attributes import attributes_of
from scenarios.results import Results
from scenarios.store.manifest import check_same_rules, has_other_rules
from scenarios.studies.actuals import LEVELS, RATES, TOTALS
from twin import toolkit

PLACES = ("site", "product")
OWN_PAST = "its-past"
"""In place of a baseline's name: the scenario is held against its own earlier weeks."""
MOST_REPLICATIONS = 20
MOST_DAY_ROWS = 5_000_000
WEEKLY_KPIS = (*RATES, *LEVELS, *TOTALS)
"""The measures that `weekly` has."""
FIGURES = tuple(dict.fromkeys([*TOTALS, *LEVELS, *RATES, *RATES.values()]))
"""Its columns that the simulation works out: the measures, and what weighs them."""
WEEKLY_FIGURES = (*FIGURES, "replication", "week")
"""All its columns but those that describe a site or a product."""
Progress = Callable[[int, int], None] | None
"""Is told the replications that have been simulated again, and those planned."""
_BLANK = "(blank)"
_UNCLUSTERED = (
    "The weeks of one replication resemble each other, but count here as independent. "
    "So the evidence looks stronger than it is."
)


def _simulated_days(
    model: twin.Model, numbers: range, seed: int, by: Sequence[str], progress: Progress
) -> Iterator[pa.Table]:
    for done, number in enumerate(numbers):
        if progress:
            progress(done, len(numbers))
        yield twin.replicate(model, [number], seed, wanted=(), daily_by=by)["days"]


def _days(
    results: Results, scenario: str, by: Sequence[str], count: int, progress: Progress
) -> Iterator[pd.DataFrame]:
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
        first = manifest["scenarios"][scenario]["first"]
        numbers = range(first, first + count)
        tables = _simulated_days(results.model(scenario), numbers, manifest["seed"], by, progress)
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

    summed = [name for name in FIGURES if name in days]
    keys = ["replication", "week", *by]
    by_week = days.groupby(keys, observed=True, as_index=False)
    weeks = by_week[summed].sum()
    for level in weeks.columns.intersection(LEVELS):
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
    progress: Progress = None,
) -> pd.DataFrame:
    """The first replications' KPIs by week, simulated again if they weren't saved so split.

    Args:
        results: Those of a run.
        scenario: By default, the first.
        by: Columns of `sites` or `products`, or `customer`, to split by.
        replications: How many; by default, up to 20.
        progress: Is told the replications that have been simulated again, and those planned.

    Returns:
        A row for each replication, whole week after the warm-up, and series, with the attributes
        of its site and product.
    """
    scenario = results.only(scenario or results.scenarios[0]).scenarios[0]
    replications = replications or min(results.replications, MOST_REPLICATIONS)
    warmup = results.manifest["scenarios"][scenario]["warmup"]
    each_run = _days(results, scenario, by, replications, progress)
    table = pd.concat([_by_week(days, by, warmup) for days in each_run], ignore_index=True)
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


def weekly_totals(
    model: twin.Model, numbers: range, seed: int, warmup: float, progress: Progress
) -> pd.DataFrame:
    """As `weekly` without a split, for those replications of a model that no results hold."""
    days = pa.concat_tables(_simulated_days(model, numbers, seed, (), progress))
    return _by_week(days.to_pandas(), (), warmup)


def with_weight(table: pd.DataFrame, kpis: Iterable[str]) -> pd.DataFrame:
    """The rows in which each rate among the `kpis` exists: where something was due, say."""
    for weight in {RATES[kpi] for kpi in kpis if kpi in RATES}:
        table = table[table[weight] > 1e-9]
    return table


def with_blank_labels(table: pd.DataFrame) -> pd.DataFrame:
    """An attribute that only some sites or products have gets a label for the others."""
    labelled = {}
    for name, cells in table.drop(columns=list(WEEKLY_FIGURES), errors="ignore").items():
        if (cells == "").any():
            labelled[str(name)] = cells.replace("", _BLANK).astype("category")
    return table.assign(**labelled)


def weekly_for(weeks: pd.DataFrame, *asked: str | None) -> pd.DataFrame:
    """The part of `weekly` that a KPI is modelled from.

    The KPIs of a week follow from each other, so those that aren't named are left out. All other
    columns, as `.` in a formula, are then the site, the product and their attributes.

    Args:
        weeks: As `weekly` gives them.
        asked: Formulas, or the names of columns.

    Returns:
        The rows in which the rates that are named exist. Unless `replication` is named, as a
        group would be, `attrs["notes"]` warn that they aren't independent.
    """
    operands = re.split(r"[-+*:~()`]", "+".join(filter(None, asked)))
    named = set(map(toolkit.keyword, operands))
    unnamed = [name for name in (*FIGURES, "replication") if name not in named]
    rates = [name for name in RATES if name in named and name in weeks]
    table = with_weight(weeks, rates)
    if table.empty:
        raise twin.InputError(f"No site and product has a week with {' and '.join(rates)}.")
    table = with_blank_labels(table.drop(columns=unnamed, errors="ignore"))
    table.attrs = {"notes": () if "replication" in named else (_UNCLUSTERED,)}
    return table


def weekly_kpi(results: Results, kpi: str) -> str:
    """The column of `weekly` that has the `kpi`. Raises InputError if there is none."""
    name = toolkit.keyword(kpi)
    name = "due_lines" if name == "order_lines" else name
    if name in ("line_fill_rate", "due_lines") and "order_lines" not in results.kpi_names:
        raise twin.InputError(f"These results didn't count lines. Run the model again for {kpi}.")
    if name in WEEKLY_KPIS and name in twin.KPIS and name not in results.kpi_names:
        raise twin.InputError(f"These results didn't measure {kpi}. Run the model again.")
    if name not in WEEKLY_KPIS:
        advice = toolkit.advise(name, WEEKLY_KPIS)
        raise twin.InputError(f"There is no weekly KPI {kpi!r}. {advice}")
    return name
