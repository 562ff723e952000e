"""Warns of forecasts and settings of `mrp` that are legal, but probably not meant."""

from collections.abc import Mapping

import numpy as np

from twin.faults import Findings
from twin.network.arrays import first_of_each, lookup
from twin.network.network import Network
from twin.tables import Rows

PLAUSIBLE_BIAS = (0.5, 2.0)


def warn_of_forecasts(tables: Mapping[str, Rows], network: Network, findings: Findings) -> None:
    """Adds the warnings to `findings`."""
    _warn_of_idle_times(tables["inventory"], findings)
    demand = network.demand
    bias = demand.bias
    errs = (bias != 1) | (demand.has_live_forecast & ~demand.learns)
    if not network.reads_forecasts:
        problem = "no stock has a policy that reads a forecast"
        for column, is_given in (("forecasting", demand.learns), ("forecast_error", errs)):
            for row in np.unique(demand.row[is_given]):
                findings.warn("demand", row, column, problem, "Use mrp or days_of_cover")
        return

    least, most = PLAUSIBLE_BIAS
    odd = np.flatnonzero((bias < least) | (bias > most))
    for place in odd[first_of_each(demand.row[odd])]:
        problem = f"policies will expect {bias[place]:.0%} of the demand"
        remedy = "It is a factor: for an error of 20% either way, write gamma(mean=1, sd=0.2)"
        findings.warn("demand", demand.row[place], "forecast_error", problem, remedy)

    is_overridden = lookup(demand.learns, network.forecast.demand, False)
    for row in np.unique(demand.row[network.forecast.demand[is_overridden]]):
        problem = "policies learn this demand, and ignore its rows of the table forecast"
        findings.warn("demand", row, "forecasting", problem, "Write known to use those")


def _warn_of_idle_times(rows: Rows, findings: Findings) -> None:
    is_other = rows.policy != "mrp"
    remedy = "Real times go in supply, lanes and routings"
    for row in rows.row[is_other & ~np.isnan(rows.lead_time)]:
        findings.warn("inventory", row, "lead_time", "only the policy mrp plans by this", remedy)
    for row in rows.row[is_other & (rows.safety_time > 0)]:
        problem = "only the policy mrp plans by this"
        findings.warn("inventory", row, "safety_time", problem, "It is ignored")
