"""Fits how often each kind of incident strikes each site, and for how long."""

import numpy as np
import pandas as pd

import twin

LEAST_INCIDENTS = 3
COLUMNS = ["disruption", "target", "effect", "factor", "every", "duration"]
_FIGURES = ["category", "incidents", "mean_days", "per_year", "per_year_low", "per_year_high"]


def propose(
    incidents: pd.DataFrame, model: twin.Model, span: float, remarks: list[str]
) -> pd.DataFrame:
    """Rows for `disruptions`, with their evidence. `per_year` counts a year without the incident, and is Poisson's."""
    from scipy import stats

    sites = model.network.sites
    able = [
        name for name, kind in zip(sites.site, sites.kind, strict=True) if str(kind) != "customer"
    ]
    own = incidents[incidents.site.isin(able) & (incidents.risk != "low")]
    figures = {
        "incidents": ("day", "size"),
        "timed": ("days", "count"),
        "mean_days": ("days", "mean"),
        "reach": ("reach", "sum"),
    }
    table = own.groupby(["category", "site"]).agg(**figures)
    doubts = {
        "run on for a third of the time or more, as routine entries do. Leave those out, or give ends": table.reach
        > span / 3,
        "mostly have no length. Give an end or a duration": (table.timed < table.incidents / 2)
        & (table.incidents >= LEAST_INCIDENTS),
    }
    for doubt, holds in doubts.items():
        remarks += [
            f"No proposal for {' at '.join(key)}: its notes {doubt}."
            for key in table.index[holds][:3]
        ]
    table = table[(table.incidents >= LEAST_INCIDENTS) & ~np.any(list(doubts.values()), axis=0)]
    if table.empty:
        return pd.DataFrame(columns=[*COLUMNS, *_FIGURES])
    timed = own[own.days.notna()]
    groups = twin.fit(timed[["category", "site", "days"]], "days", by=["category", "site"]).groups
    assert groups
    table = table.reset_index().merge(groups.table[["category", "site", "distribution"]])
    free = span - table.reach
    rates = {"per_year": table.incidents} | {
        "per_year_low": stats.gamma.ppf(0.025, table.incidents),
        "per_year_high": stats.gamma.ppf(0.975, table.incidents + 1),
    }
    table = table.assign(
        disruption=table.category + " at " + table.site,
        target=table.site,
        effect="capacity",
        factor=0,
        every=[f"exponential(mean={days:.4g})" for days in free / table.incidents],
        duration=table.distribution,
        **{name: 365.25 * np.asarray(each) / free for name, each in rates.items()},
    )
    return table.iloc[np.argsort(-table.per_year * table.mean_days)][
        [*COLUMNS, *_FIGURES]
    ].reset_index(drop=True)
