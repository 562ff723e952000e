"""The daily series."""

from collections.abc import Sequence

import numpy as np

from twin.clock import DAY
from twin.kpis import COSTS
from twin.network import Network
from twin.simulation.reports.capital import Capital
from twin.simulation.reports.ledger import (
    Columns,
    RunLedger,
    Surcharge,
    overheads,
    ratio,
    share,
    stack,
)
from twin.simulation.series import DailySeries
from twin.tables import Array

_OVERHEAD_KPIS = ("production_cost", "transport_cost", "fixed_cost", "action_cost")


def _scheduled_ticks(network: Network, series: DailySeries) -> Array:
    """The machine time of each series' sites, by day and series. Unlimited lines don't count.

    The last group, which has no site, is that of the customers' series.
    """
    lines = network.lines[np.isfinite(network.lines.machines)]
    open_days = np.diff([accrual.until(series.edges) for accrual in network.accruals])
    machine_days = lines.machines[:, None] * open_days[lines.calendar]
    by_group = np.zeros((series.group_of_site.max() + 2, len(series.edges) - 1))
    np.add.at(by_group, series.group_of_site[lines.site], machine_days)
    return np.asarray(DAY * by_group[series.site_group].T.ravel())


class Daily:
    """Turns the kernel's daily totals into the table `days`."""

    def __init__(self, network: Network, series: DailySeries, capital: Capital) -> None:
        self._capital = capital
        self._network = network
        self._series = series
        self._usual_overheads = self._overheads([])
        self._scheduled = _scheduled_ticks(network, series)

    def _overheads(self, surcharges: list[Surcharge]) -> Array:
        """By KPI, then by day and series."""
        network = self._network
        series = self._series
        kpi = np.array([_OVERHEAD_KPIS.index(name) for name in network.overheads.kpi], int)
        by_overhead = overheads(network, series.edges, surcharges)
        costs = np.zeros((len(_OVERHEAD_KPIS), len(series), len(series.edges) - 1))
        np.add.at(costs, (kpi, series.of_overhead), by_overhead)
        return costs.transpose(0, 2, 1).reshape(len(costs), -1)

    def _overheads_of(self, ledger: RunLedger) -> Array:
        return self._overheads(ledger.surcharges) if ledger.surcharges else self._usual_overheads

    def columns(self, ledgers: Sequence[RunLedger]) -> Columns:
        """Each column by replication, then by day and series."""
        with_spare_days = stack([ledger.days for ledger in ledgers])
        days = with_spare_days[:, : len(self._scheduled)]
        by_ledger = [self._overheads_of(ledger) for ledger in ledgers]
        production, transport, fixed, action = np.stack(by_ledger, axis=1)
        due = np.maximum(days["due_units"], 0)
        missed = np.ascontiguousarray(days["missed_units"])
        lines = days["due_lines"].astype(float)
        columns = {
            "fill_rate": share(np.maximum(due - missed, 0), due),
            "due_units": due,
            "missed_units": missed,
            "line_fill_rate": ratio(lines - days["missed_lines"], lines),
            "due_lines": lines,
            "shipped_units": days["shipped_units"],
            "lost_units": days["lost_units"],
            "backlog": days["backlog"],
            "on_hand": np.maximum(days["on_hand"], 0),
            "produced_units": days["produced_units"],
            "utilization": share(days["busy"]["area"], self._scheduled),
            "scheduled_hours": np.broadcast_to(self._scheduled * 24 / DAY, due.shape),
            "purchase_cost": days["purchase_cost"],
            "production_cost": days["production_cost"] + days["running_cost"]["area"] + production,
            "transport_cost": days["transport_cost"] + transport,
            "duty_cost": days["duty_cost"],
            "holding_cost": np.maximum(days["holding_cost"], 0),
            "fixed_cost": fixed,
            "shortage_cost": days["lost_cost"] + days["fines"] + days["backorder_cost"]["area"],
            "action_cost": action,
            "revenue": days["revenue"],
        }
        spent = sum(columns[name] for name in COSTS if name != "stock_change_cost")
        return columns | self._capital.daily(days, columns["revenue"] - spent)
