"""Finds what limits service, and when; then tests the finding."""

from typing import Unpack

import pandas as pd

import twin
from scenarios.batch import Batch
from scenarios.options import Options, check_count
from scenarios.request import recorded
from scenarios.results import Results
from scenarios.runs import REPLICATIONS
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.statistics.estimates import Estimate
from scenarios.studies.constraints import name_constraints, relax
from scenarios.workers import Variant

LEAST_SHARE = 0.01
BUSY_MONTH = 0.2
"""Of a constraint's worst month."""
_CONSTRAINT = ["kind", "name"]


@recorded()
def bottlenecks(
    model: twin.Model,
    replications: int = REPLICATIONS,
    *,
    confirm: int = 3,
    **options: Unpack[Options],
) -> Results:
    """Ranks lines, crews, suppliers, fleets and stocks by the shortage traced to them.

    Like lines that share their work are ranked, named and relaxed together.

    Args:
        model: What to study. For a scenario, give `model.scenario(name)`.
        replications: How many of the model, and of each relaxed variant.
        confirm: How many of the top constraints to relax, to see whether service improves.
        options: Those of every study.

    Returns:
        Results with two findings. `bottlenecks` has each constraint's `kind` and `name`, the
        `units` traced to it and their `share`; and if it was relaxed, the paired `fill_rate_gain`
        and `profit_gain`, and whether it is `confirmed`. `bottleneck_months` has the units by
        month.
    """
    check_count("confirm", confirm, 0, 1000)
    study = {"kind": "bottlenecks", "confirm": int(confirm), "replications": int(replications)}
    with Batch(model, study, ["shortages", "fleets"], **options) as batch:
        results = batch.simulate([batch.baseline], replications, confirm * replications)
        causes = _constraints(model, results)
        months = causes.groupby([*_CONSTRAINT, "month"], as_index=False)["units"].sum()
        table = _ranked(causes, months)
        variants = _relax_top(model, table, causes, confirm)
        results = batch.simulate(list(variants.values()), replications)
        table = _with_gains(table, results, variants)
        return batch.finish(bottlenecks=table, bottleneck_months=months)


def _constraints(model: twin.Model, results: Results) -> pd.DataFrame:
    causes = results.causes(["cause", "site", "line", "lane", "product", "month"])
    utilization = results.fleets.groupby("fleet", observed=True).utilization.mean()
    return name_constraints(model, causes.reset_index(), utilization)


def _relax_top(
    model: twin.Model, table: pd.DataFrame, causes: pd.DataFrame, most: int
) -> dict[int, Variant]:
    """A variant for each of the first rows that can be relaxed. Notes each in the `table`."""
    variants: dict[int, Variant] = {}
    for row in table[table.share >= LEAST_SHARE].itertuples():
        if len(variants) == most:
            break
        is_own = (causes.kind == row.kind) & (causes.name == row.name)
        products = _by_units(causes[is_own], "product")
        words, edits = relax(model, row.kind, row.name, products)
        if edits:
            variant = Variant.edited(f"{row.kind} {row.name} relaxed", *edits)
            variants[row.Index] = variant
            table.loc[row.Index, "relaxation"] = words
            table.loc[row.Index, "scenario"] = variant.name
    return variants


def _with_gains(
    table: pd.DataFrame, results: Results, variants: dict[int, Variant]
) -> pd.DataFrame:
    for kpi in ("fill_rate", "profit"):
        matrix = results.matrix(kpi)
        usual = matrix.iloc[:, 0]
        gains = [estimates.mean(gaps(matrix[each.name], usual)) for each in variants.values()]
        columns = list(Estimate(0).named(f"{kpi}_gain"))
        table = table.join(pd.DataFrame(gains, list(variants), columns, float))
    helps = table.fill_rate_gain_low.fillna(table.fill_rate_gain) > 0
    table["confirmed"] = helps.astype("boolean").where(table.scenario != "")
    return table


def _by_units(causes: pd.DataFrame, column: str) -> list[str]:
    return list(
        causes.groupby(column)["units"].sum().sort_values(ascending=False, kind="stable").index
    )


def _ranked(causes: pd.DataFrame, months: pd.DataFrame) -> pd.DataFrame:
    busy = months[months.units >= BUSY_MONTH * months.groupby(_CONSTRAINT).units.transform("max")]
    table = causes.groupby(_CONSTRAINT)[["units", "share"]].sum()
    for column, label, most in (
        ("site", "site", 3),
        ("cause", "cause", 1),
        ("product", "products", 3),
    ):
        largest = causes.groupby([*_CONSTRAINT, column], as_index=False)["units"].sum()
        largest = (
            largest.sort_values("units", ascending=False, kind="stable")
            .groupby(_CONSTRAINT)
            .head(most)
        )
        table[label] = largest.groupby(_CONSTRAINT)[column].agg(", ".join)
    table = table.assign(
        months=busy.groupby(_CONSTRAINT)["month"].agg(spell_months), relaxation="", scenario=""
    )
    table = table.sort_values("units", ascending=False, kind="stable").reset_index()
    texts = [*_CONSTRAINT, "site", "cause", "months", "products", "relaxation", "scenario"]
    return table[[*texts[:5], "units", "share", *texts[5:]]].astype(dict.fromkeys(texts, "str"))


def spell_months(months: pd.Series) -> str:
    """Runs of months in a row, such as "2027-07 to 2028-06, 2028-12"."""
    runs: list[list[pd.Period]] = []
    for month in sorted(months.dt.to_period("M")):
        if runs and runs[-1][-1] + 1 == month:
            runs[-1].append(month)
        else:
            runs.append([month])
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
