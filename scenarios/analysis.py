"""Hands simulated results to `analytics`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

import twin
from scenarios.results import Results
from scenarios.studies.actuals import RATES
from scenarios.weeks import (
    MOST_REPLICATIONS,
    OWN_PAST,
    WEEKLY_FIGURES,
    Progress,
    weekly,
    weekly_for,
    weekly_kpi,
    with_blank_labels,
    with_weight,
)
from twin import toolkit

if TYPE_CHECKING:
    import analytics

MOST_WEEKS_AHEAD = 52


def explain(
    results: Results,
    kpi: str = "fill_rate",
    change: object = None,
    scenario: str | None = None,
    *,
    against: str | None = None,
    by: Sequence[str] = (),
    depth: int = 3,
    progress: Progress = None,
) -> "analytics.Explanation":
    """Why a scenario differs from the first, or why its KPI changed over time.

    Args:
        results: Those of a run. With one scenario, a change over time is explained.
        kpi: A column of `weekly`.
        change: The date of a change over time to explain, as in `analytics.explain`.
        scenario: By default the second, or for a change over time the first.
        against: The scenario to compare it with, in place of the first; or `OWN_PAST`.
        by: The columns to search; by default, the site, the product and their attributes.
        depth: The most conditions that describe a subgroup: 1, 2 or 3.
        progress: Is told the replications that have been simulated again, and those planned.

    Returns:
        The explanation, by the attributes of sites and products.
    """
    import analytics

    kpi = weekly_kpi(results, kpi)
    chosen = _sides(results, scenario, against, is_dated=change is not None)
    is_pair = len(chosen) == 2
    count = MOST_REPLICATIONS if is_pair else None
    tables = {name: weekly(results, name, replications=count, progress=progress) for name in chosen}
    table = pd.concat(
        [each.assign(scenario=name) for name, each in tables.items()], ignore_index=True
    )
    by = by or _sites_first(table)
    table = with_weight(table, [kpi])
    # A few replications can't show how much they vary, so their weeks stand in, as those of a
    # single one do.
    cluster = "replication" if table.replication.nunique() >= analytics.ENOUGH_CLUSTERS else None
    options: dict[str, Any] = {
        "by": by,
        "weight": RATES.get(kpi),
        "cluster": cluster,
        "depth": depth,
    }
    if is_pair:
        return analytics.explain(table, kpi, "scenario", between=chosen, **options)
    return analytics.explain(table, kpi, "week", change, **options)


def _sides(
    results: Results, scenario: str | None, against: str | None, is_dated: bool
) -> list[str]:
    """The baseline and the scenario; or the scenario alone, for a change over time."""
    names = results.scenarios
    if is_dated and against not in (None, OWN_PAST):
        raise twin.InputError(
            f"Give either {toolkit.option('change')} or {toolkit.option('against')}."
        )
    if is_dated or against == OWN_PAST:
        return [scenario or names[0]]
    baseline = against or names[0]
    others = (name for name in names if name != baseline)
    return list(dict.fromkeys([baseline, scenario or next(others, baseline)]))


def _sites_first(table: pd.DataFrame) -> list[str]:
    """The columns that describe a row. Those that name sites, as a product's plant does, lead."""
    names = [name for name in table if name not in (*WEEKLY_FIGURES, "scenario")]
    sites = set(table.site.unique())
    return sorted(names, key=lambda name: sites.isdisjoint(table[name].unique()))


def regress(
    results: Results,
    formula: str,
    family: str | None = None,
    select: str | None = None,
    *,
    scenario: str | None = None,
    progress: Progress = None,
    **options: Any,
) -> tuple["analytics.Regression", "analytics.Advice | None"]:
    """Fits a formula to the rows of `weekly_for`.

    Args:
        results: Those of a run.
        formula: As in `analytics.fit_formula`. A plain KPI is explained by the site, the product
            and their attributes.
        family: By default, the adviser's.
        select: A method of choosing among the terms.
        scenario: By default, the first.
        progress: Is told the replications that have been simulated again, and those planned.
        options: Those of the family. With ten or more replications, they are the default `group`
            of a family that can cluster its errors.

    Returns:
        The regression; and the advice, if the adviser chose its family.
    """
    import analytics

    weeks = weekly(results, scenario, progress=progress)
    kind = analytics.FAMILIES.get(toolkit.keyword(family or "linear"))
    can_cluster = kind is not None and "group" in kind.takes and not select
    if can_cluster and weeks.replication.nunique() >= analytics.ENOUGH_CLUSTERS:
        options.setdefault("group", "replication")
    columns = [
        options.get("group"),
        options.get("event"),
        *options.get("instruments", ()),
        *options.get("coordinates", ()),
    ]
    table = weekly_for(weeks, formula, *columns)
    return analytics.fit_formula(table, formula, family, select, **options)


def causal(
    results: Results,
    outcome: str,
    treatment: str,
    covariates: Sequence[str] | None = None,
    *,
    scenario: str | None = None,
    **options: Any,
) -> "analytics.Effects":
    """Estimates what a treatment does, in the rows of `weekly`.

    Args:
        results: Those of a run.
        outcome: A column of `weekly`.
        treatment: Another.
        covariates: The columns to adjust for. They must be named, unless a `graph` chooses them.
        scenario: By default, the first.
        options: The others of `analytics.causal`. By default the `cluster` is the replication.

    Returns:
        The effects.
    """
    import analytics

    if not (covariates or options.get("graph")):
        raise twin.InputError(
            "The weekly KPIs move each other. "
            f"Name what to adjust for, with {toolkit.option('covariates')}."
        )
    options["cluster"] = options.get("cluster") or "replication"
    table = with_weight(weekly(results, scenario), [toolkit.keyword(outcome)])
    return analytics.causal(with_blank_labels(table), outcome, treatment, covariates, **options)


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
    if not 1 <= weeks <= MOST_WEEKS_AHEAD:
        raise twin.InputError(
            f"{toolkit.option('weeks')} is {weeks}. Give 1 to {MOST_WEEKS_AHEAD}."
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
