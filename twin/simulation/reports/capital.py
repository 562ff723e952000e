"""Working capital and cash, over the whole run and by day."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twin.clock import DAY, ticks
from twin.network import ALWAYS, Floats, Ints, Network, first_of_each, groups, total
from twin.simulation.reports.ledger import Columns, Counters, overheads, ratio, sum_all
from twin.simulation.series import DailySeries
from twin.tables import Array


@dataclass(frozen=True)
class _OpeningBalance:
    """What is owed at the start, in parts that are each paid evenly over their terms.

    Attributes:
        route: The route that each part is owed for.
        amount: How much it is.
        terms: The ticks until all of it is paid.
    """

    route: Ints
    amount: Floats
    terms: Ints

    @classmethod
    def of_customers(cls, network: Network) -> Self:
        """The setting `receivables`."""
        routes = network.routes
        demand = network.demand
        chosen = np.flatnonzero(routes.to_customer & (network.settings.receivables > 0))
        buyer = routes.demand[chosen]
        sales = (routes.share * routes.usual)[chosen] * (demand.rate * demand.price)[buyer]
        return cls._shared(network.settings.receivables, chosen, sales, demand.payment_terms[buyer])

    @classmethod
    def of_suppliers(cls, network: Network) -> Self:
        """The setting `payables`."""
        routes = network.routes
        chosen = np.flatnonzero(routes.from_supplier & (network.settings.payables > 0))
        supplies = network.supplies[routes.supply[chosen]]
        wanted = np.append(network.stocks.demand_rate, network.demand.rate)[routes.buyer[chosen]]
        purchases = (routes.share * routes.usual)[chosen] * wanted * supplies.unit_cost
        return cls._shared(network.settings.payables, chosen, purchases, supplies.payment_terms)

    @classmethod
    def _shared(cls, balance: float, route: Ints, daily: Floats, terms: Floats) -> Self:
        """In proportion to what mean demand would leave unpaid, as far as that is known."""
        options = (daily * terms, terms, np.ones(len(route)))
        weights = next((each for each in options if each.any()), terms)
        return cls(route, balance * weights / (weights.sum() or 1), np.maximum(ticks(terms), 1))

    def growth(self, window: Array) -> float:
        """How much more of it is owed at the second of two ticks than at the first."""
        return float(self.amount @ np.diff(_unpaid_share(self.terms, window))[:, 0])

    def mean(self, window: Array) -> float:
        """What is owed on average between two ticks."""
        areas = -np.diff(_unpaid_share(self.terms, window) ** 2)[:, 0] * self.terms / 2
        return float(self.amount @ areas / np.diff(window)[0])

    def by_series(self, series_of_route: Array, count: int, edges: Array) -> Array:
        """What is owed at each of some ticks, in each of `count` series."""
        owed = np.zeros((count, len(edges)))
        if len(self.route):
            series = series_of_route[self.route]
            alike = groups(series, self.terms)
            firsts = first_of_each(alike)
            unpaid = total(alike, self.amount)[:, None] * _unpaid_share(self.terms[firsts], edges)
            np.add.at(owed, series[firsts], unpaid)
        return owed.T


def _unpaid_share(terms: Ints, moments: Array) -> Array:
    return np.asarray((1 - moments / terms[:, None]).clip(0))


def _paid_ahead(network: Network, edges: Array) -> tuple[Ints, Array]:
    """The overheads that are paid once and then written off, and what that takes in cash.

    Returns:
        Their rows; and for each, what is paid between each two edges less what is written off.
    """
    rows = network.overheads
    chosen = np.flatnonzero((rows.kpi == "action_cost") & (rows.accrual != ALWAYS))
    if not len(chosen):
        return chosen, np.zeros((0, len(edges) - 1))
    is_paid_then = np.diff(edges > ticks(network.settings.warmup))
    written_off = overheads(network, edges, [])[chosen]
    return chosen, rows.rate[chosen, None] * is_paid_then - written_off


class Capital:
    """Works out the working capital and the cash flow of any of one network's replications."""

    def __init__(self, network: Network, series: DailySeries) -> None:
        settings = network.settings
        routes = network.routes
        self._days = settings.horizon - settings.warmup
        self._values = network.stocks.value
        self._value_sold = network.products.value[routes.product] * routes.to_customer
        owed_to_us = _OpeningBalance.of_customers(network)
        owed_by_us = _OpeningBalance.of_suppliers(network)

        window = ticks([settings.warmup, settings.horizon])
        self._mean_receivables = owed_to_us.mean(window)
        self._mean_payables = owed_by_us.mean(window)
        _, paid_ahead = _paid_ahead(network, window)
        self._cash = owed_by_us.growth(window) - owed_to_us.growth(window) - paid_ahead.sum()

        # By day and series, or by the days' edges and series.
        edges = series.edges
        receivables = owed_to_us.by_series(series.of_route, len(series), edges)
        payables = owed_by_us.by_series(series.of_source[routes.source], len(series), edges)
        self._daily_receivables = receivables[1:].ravel()
        self._daily_payables = payables[1:].ravel()
        cash = np.diff(payables - receivables, axis=0)
        overhead, paid_ahead = _paid_ahead(network, edges)
        np.subtract.at(cash.T, series.of_overhead[overhead], paid_ahead)
        self._daily_cash = cash.ravel()
        self._series_count = len(series)

    def kpis(self, money: Columns, stocks: Counters, routes: Counters, clock: Counters) -> Columns:
        """Its KPIs, from those of `money` and the counters of three of the kernel's tables."""
        on_hand = sum_all(stocks.days("on_hand") * self._values)
        # Adding and taking off the same values leaves rounding error, perhaps below 0.
        stock_value = (on_hand + clock.days("value_off_hand")[:, 0].clip(0)) / self._days
        owed_to_us = clock.closing["receivables"][:, 0]
        owed_by_us = clock.closing["payables"][:, 0]
        receivables = owed_to_us["area"] / DAY / self._days + self._mean_receivables
        payables = owed_by_us["area"] / DAY / self._days + self._mean_payables

        goods_sold_a_day = sum_all(routes["shipped"] * self._value_sold) / self._days
        days_of_supply = ratio(stock_value, goods_sold_a_day)
        days_payable = ratio(payables, goods_sold_a_day)
        revenue_a_day = money["revenue"] / self._days
        days_receivable = np.where(receivables > 0, ratio(receivables, revenue_a_day), 0)
        earned = money["profit"] + money["stock_change_cost"]
        return {
            "cash_flow": earned - owed_to_us["growth"] + owed_by_us["growth"] + self._cash,
            "stock_value": stock_value,
            "turns": ratio(365 * goods_sold_a_day, stock_value),
            "days_of_supply": days_of_supply,
            "working_capital": stock_value + receivables - payables,
            "cash_to_cash": days_of_supply + days_receivable - days_payable,
        }

    def daily(self, days: Array, earned: Array) -> Columns:
        """Its columns of `days`, from the kernel's totals and each day's revenue less its costs."""
        stock_value = self._at_close(days["value_gained"])
        receivables = self._at_close(days["receivables_gained"]) + self._daily_receivables
        payables = self._at_close(days["payables_gained"]) + self._daily_payables
        credit = days["payables_gained"] - days["receivables_gained"]
        return {
            "cash_flow": earned + credit + self._daily_cash,
            "stock_value": stock_value,
            "receivables": receivables,
            "payables": payables,
            "working_capital": stock_value + receivables - payables,
        }

    def _at_close(self, gains: Array) -> Array:
        by_day = gains.reshape(len(gains), -1, self._series_count)
        return np.asarray(np.maximum(by_day.cumsum(axis=1), 0).reshape(gains.shape))
