"""The figures of the tables `accuracy` and `bullwhip`, from the kernel's weekly record."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from twin.clock import ticks
from twin.network import Network, Outlook, SparseMatrix, groups, requirements_by_row, total
from twin.simulation.layout import measured_mondays
from twin.simulation.reports.labels import as_labels
from twin.simulation.reports.ledger import Columns, RunLedger, ratio
from twin.tables import Array


class WeeklyRecord:
    """Compares the whole weeks after the warm-up. Without any, its tables have no rows.

    Args:
        network: What was simulated.
        forecast_rows: The rows of demand that the kernel keeps a forecaster for.
    """

    def __init__(self, network: Network, forecast_rows: Array) -> None:
        self._network = network
        self._forecast_rows = forecast_rows
        # The kernel doesn't count what is due after the horizon.
        due_in = network.demand.due_in[network.demand.random].max(initial=0)
        mondays = measured_mondays(network)
        self._mondays = mondays[mondays <= ticks(network.settings.horizon - due_in)]
        self._weeks = max(len(self._mondays) - 1, 0)
        self._rows = np.arange(len(network.demand) if self._weeks else 0)

        stocks = network.stocks
        is_measured = (stocks.demand_rate > 0) & stocks.replenished & ~stocks.in_progress
        self._stocks = np.flatnonzero(is_measured & (self._weeks > 1))
        self._tier = groups(stocks.tier[self._stocks])

    def labels(self) -> dict[str, dict[str, pa.Array]]:
        """For each table, the columns that name one replication's rows."""
        network = self._network
        demand = network.demand[self._rows]
        sizes = np.bincount(self._tier)
        return {
            "accuracy": {
                "customer": as_labels(network.sites.site[demand.customer]),
                "product": as_labels(network.products.product[demand.product]),
            },
            "bullwhip": {"tier": pa.array(1 + np.arange(len(sizes))), "stocks": pa.array(sizes)},
        }

    def _cells(self, ledger: RunLedger) -> list[Array]:
        """By week: what customers ordered, what stocks ordered, and what forecasters expected."""
        network = self._network
        ends = np.cumsum([len(network.demand), len(network.stocks), len(self._forecast_rows)])
        cells = ledger.weekly[: len(self._mondays) * ends[-1]].reshape(-1, ends[-1])
        demanded, ordered, expected = np.split(cells, ends[:2], axis=1)
        return [np.diff(demanded, axis=0), np.diff(ordered, axis=0), expected[:-1]]

    @cached_property
    def _expected_in_advance(self) -> Array:
        """By week and row: the known orders, and the forecasts that no forecaster keeps."""
        network = self._network
        count = len(network.demand)
        outlook = Outlook.of(network).as_believed()
        rows = np.tile(self._rows, self._weeks)
        start = np.repeat(self._mondays[:-1], count)
        end = np.repeat(self._mondays[1:], count)
        expected = outlook.mean.between(rows, start, end).reshape(-1, count)

        weeks = outlook.consumption
        first = np.searchsorted(self._mondays, weeks.start, side="right").clip(1) - 1
        last = np.searchsorted(self._mondays, weeks.end).clip(max=self._weeks)
        for later in range(int((last - first).max(initial=0))):
            has_week = first + later < last
            week = first[has_week] + later
            row = weeks.demand[has_week]
            start = np.maximum(weeks.start[has_week], self._mondays[week])
            end = np.minimum(weeks.end[has_week], self._mondays[week + 1])
            consumed = (1 - weeks.left[has_week]) * outlook.mean.between(row, start, end)
            np.subtract.at(expected, (week, row), consumed)
        expected[:, self._forecast_rows] = 0

        orders = network.raised_orders
        week = np.searchsorted(self._mondays, ticks(orders.date.clip(0)), side="right") - 1
        is_due_in_run = orders.due_dates(network.demand) < network.settings.horizon
        counts = (week >= 0) & (week < self._weeks) & is_due_in_run
        np.add.at(expected, (week[counts], orders.demand[counts]), orders.quantity[counts])
        return np.asarray(expected.clip(0))

    def accuracy(self, ledgers: Sequence[RunLedger]) -> Columns:
        """Each row's forecast for a week, as it stood when that began, against its orders."""
        sums = np.zeros((3, len(ledgers), len(self._rows)))
        for place, ledger in enumerate(ledgers if self._weeks else ()):
            actual, _, live = self._cells(ledger)
            forecast = self._expected_in_advance.copy()
            forecast[:, self._forecast_rows] += live
            sums[:, place] = np.sum([actual, forecast, abs(forecast - actual)], axis=1)
        actual, forecast, error = sums
        return {
            "actual_units": actual,
            "forecast_units": forecast,
            "absolute_error": error,
            "wape": ratio(error, actual),
            "bias": ratio(forecast - actual, actual),
        }

    @cached_property
    def _requirements(self) -> SparseMatrix:
        return requirements_by_row(self._network, self._stocks, Outlook.of(self._network))

    def bullwhip(self, ledgers: Sequence[RunLedger]) -> Columns:
        """How much each tier's weekly orders vary, beside the customers' demand that it serves.

        The stocks' standard deviations are added up by their value. So products in other units can
        share a tier, and one that hardly sells counts for little.
        """
        count = self._tier.max(initial=-1) + 1
        variances = np.zeros((2, len(ledgers), count))
        value = self._network.stocks.value[self._stocks]
        value = np.where(total(self._tier, value <= 0, count)[self._tier] > 0, 1, value)
        for place, ledger in enumerate(ledgers if count else ()):
            demanded, ordered, _ = self._cells(ledger)
            served = self._requirements @ demanded.T
            volume = total(self._tier, value * served.mean(axis=1), count)
            for kind, weekly in enumerate((served, ordered[:, self._stocks].T)):
                spread = total(self._tier, value * weekly.std(axis=1, ddof=1), count)
                variances[kind, place] = ratio(spread, volume) ** 2
        of_demand, of_orders = np.where(variances < 1e-18, 0, variances)
        return {
            "demand_cv": np.sqrt(of_demand),
            "order_cv": np.sqrt(of_orders),
            "bullwhip": ratio(of_orders, of_demand),
        }
