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
    """Rows for `disruptions`, with their evidence, most days a year first. Adds to the `remarks`.

    `per_year` counts a year without the incident, in a log of `span` days. Its range is Poisson's.
    """
    from scipy import stats

    sites = model.network.sites
    can_shut = sites.site[sites.kind != "customer"]
    serious = incidents[incidents.site.isin(can_shut) & (incidents.risk != "low")]
    table = _evidence(serious, span, remarks)
    if table.empty:
        return pd.DataFrame(columns=[*COLUMNS, *_FIGURES])
    table = table.reset_index().merge(_fitted_durations(serious))
    free_days = span - table.reach
    table = table.assign(
        disruption=table.category + " at " + table.site,
        target=table.site,
        effect="capacity",
        factor=0,
        every=[f"exponential(mean={days:.4g})" for days in free_days / table.incidents],
        duration=table.distribution,
        per_year=365.25 * table.incidents / free_days,
        per_year_low=365.25 * stats.gamma.ppf(0.025, table.incidents) / free_days,
        per_year_high=365.25 * stats.gamma.ppf(0.975, table.incidents + 1) / free_days,
    )
    days_a_year = table.per_year * table.mean_days
    worst_first = table.iloc[np.argsort(-days_a_year)]
    return worst_first[[*COLUMNS, *_FIGURES]].reset_index(drop=True)


def _evidence(incidents: pd.DataFrame, span: float, remarks: list[str]) -> pd.DataFrame:
    """The counts of each category and site that has enough for a proposal."""
    table = incidents.groupby(["category", "site"]).agg(
        incidents=("day", "size"),
        timed=("days", "count"),
        mean_days=("days", "mean"),
        reach=("reach", "sum"),
    )
    has_enough = table.incidents >= LEAST_INCIDENTS
    is_routine = table.reach > span / 3
    is_untimed = has_enough & (table.timed < table.incidents / 2)
    for category, site in table.index[is_routine][:3]:
        remarks.append(
            f"No proposal for {category} at {site}: its notes run on for a third of the time or "
            "more, as routine entries do. Leave those out, or give ends."
        )
    for category, site in table.index[is_untimed][:3]:
        remarks.append(
            f"No proposal for {category} at {site}: its notes mostly have no length. "
            "Give an end or a duration."
        )
    return table[has_enough & ~is_routine & ~is_untimed]


def _fitted_durations(incidents: pd.DataFrame) -> pd.DataFrame:
    keys = ["category", "site"]
    timed = incidents.loc[incidents.days.notna(), [*keys, "days"]]
    groups = twin.fit(timed, "days", by=keys).groups
    assert groups
    return groups.table[[*keys, "distribution"]]
