"""What the stocks that MRP plans must ship besides the orders of other stocks."""

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.kernel import NONE, concatenate, records, table
from twin.network import (
    Bools,
    Network,
    Outlook,
    Releases,
    Routes,
    first_of_each,
    greatest,
    groups,
    lookup,
    mask_of,
    need_dates,
    spans,
    unroll,
    usual_sales,
    waits,
)
from twin.simulation.layout.curves import Curves, check_cells
from twin.simulation.layout.fields import Tables, indices, span
from twin.tables import Array


class Requirements:
    """Lays them out for the stocks in a mask, and tells their `schedules` where they are."""

    def __init__(self, network: Network, is_planned: Bools, schedules: Array) -> None:
        self._network = network
        self._is_planned = is_planned
        self._schedules = schedules
        sales = usual_sales(network)
        self._sales = sales[is_planned[sales.source]]
        self._is_impatient = np.isfinite(network.demand.patience)

    def _set_span(self, name: str, stocks: Array) -> None:
        for field, places in span(name, stocks, self._network.stocks.stock).items():
            self._schedules["next_need" if field == "first_need" else field] = places

    def expected(self, outlook: Outlook, curves: Curves, forecasters: Array) -> Tables:
        """Random demand and forecasts. The rows that have no forecaster are added up."""
        sales = self._sales
        forecaster = np.full(len(outlook.demand), NONE)
        forecaster[forecasters["demand"]] = np.arange(len(forecasters))
        has_table = np.isfinite(outlook.mean.forecast.takes_over)[sales.demand]
        has_mean = outlook.demand.rate[sales.demand] > 0
        is_live = forecaster[sales.demand] != NONE
        weight = sales.share * outlook.demand.bias[sales.demand]

        parts = []
        for has_part, is_table in ((has_mean, False), (has_table, True)):
            rate = np.ones(len(sales)) if is_table else outlook.demand.rate[sales.demand]
            summed = has_part & ~is_live
            parts.append(self._sums(sales[summed], (weight * rate)[summed], curves, is_table))

            live = sales[has_part & is_live]
            sources = self._sources(live)
            sources["forecaster"] = forecaster[live.demand]
            sources["curve"] = forecasters["table_curve" if is_table else "curve"][
                sources["forecaster"]
            ]
            sources["scale"] = live.share * rate[has_part & is_live]
            parts.append((live.source, sources))

        stocks = np.concatenate([stock for stock, _ in parts])
        sources = concatenate([rows for _, rows in parts])
        kind = groups(stocks, sources["curve"], _terms(sources))
        sources["alike"] = np.bincount(kind)[kind]
        in_order = np.argsort(kind, kind="stable")
        self._set_span("source", stocks[in_order])
        return {"demand_sources": sources.take(in_order)}

    def _sources(self, sales: Routes) -> Array:
        """Other policies go by the position, which falls as an order is placed."""
        wait = waits(self._network)[sales.demand] * self._network.ever_mrp[sales.source]
        return table(
            records.DemandSource,
            len(sales),
            wait=ticks(wait),
            due_in=ticks(self._network.demand.due_in[sales.demand]),
            is_impatient=self._is_impatient[sales.demand],
        )

    def _sums(
        self, sales: Routes, rates: Array, curves: Curves, is_table: bool
    ) -> tuple[Array, Array]:
        sources = self._sources(sales)
        rhythm = curves.rhythm[sales.demand] * (not is_table)
        sums = groups(sales.source, _terms(sources), rhythm)
        if is_table:
            sources["curve"] = curves.of_forecasts(sums, sales.demand, rates)
            sources["scale"] = 1.0
        else:
            sources["curve"], sources["scale"] = curves.of_sums(sums, sales.demand, rates)
        firsts = first_of_each(sums)
        return sales.source[firsts], sources.take(firsts)

    def known(self) -> Tables:
        """The known orders, what the plan takes for its transfers and jobs, and what it brings."""
        network = self._network
        orders = network.raised_orders
        sale, line = unroll(*spans(self._sales.demand, orders.demand))
        seller = self._sales.source[sale]
        by_need = need_dates(network, orders)[line]
        line_needed = np.where(network.ever_mrp[seller], by_need, orders.date[line])

        moves = network.plan[network.plan.route >= 0]
        moves = moves[network.routes.from_stock[moves.route]]
        parts = network.planned_needs
        firm = network.plan[network.ever_mrp[network.plan.supplied]]
        good_units, arrivals = _receipts_of(firm, network)
        sources = network.routes.source[moves.route]
        stock = np.concatenate([seller, sources, parts.stock, firm.supplied])
        placed = np.concatenate([orders.date[line], moves.start, parts.start, firm.start])
        needed = np.concatenate([line_needed, moves.start, parts.due, arrivals])
        line_units = orders.quantity[line] * self._sales.share[sale]
        needs = table(
            records.KnownNeed,
            len(stock),
            placed=ticks(placed.clip(0)),
            needed=ticks(needed.clip(0)),
            units=np.concatenate([line_units, moves.quantity, parts.units, -good_units]),
        )
        # The plan releases after the reviews of its moment.
        needs["placed"][len(line) :] += 1
        needs["needed"] = np.maximum(needs["needed"], needs["placed"])
        needs["due"][: len(line)] = ticks(orders.due_dates(network.demand)[line].clip(0))
        needs["is_impatient"][: len(line)] = self._is_impatient[orders.demand[line]]
        in_order = np.lexsort((needs["units"], needs["needed"], stock))
        in_order = in_order[self._is_planned[stock[in_order]]]
        self._set_span("need", stock[in_order])
        return {"known_needs": needs.take(in_order)}

    def open_transfers(self) -> Tables:
        """The rows of the pipeline that each stock has yet to ship."""
        pipeline = self._network.pipeline
        rows = np.flatnonzero(pipeline.draws_on_stock)
        rows = rows[np.argsort(pipeline.source_stock[rows], kind="stable")]
        self._set_span("transfer", pipeline.source_stock[rows])
        return {"open_transfers": indices(rows)}

    def set_patience(self) -> None:
        """Gives each stock the longest of its customers who give up."""
        count = len(self._schedules)
        sales = self._sales[self._is_impatient[self._sales.demand]]
        longest = greatest(sales.source, self._network.demand.patience[sales.demand], count)
        self._schedules["patience"] = np.where(mask_of(sales.source, count), ticks(longest), NONE)

    def bookings(self, days: int) -> Tables:
        """So many days for each `mrp` stock whose customers' orders have dates that matter."""
        network = self._network
        books_ahead = (network.demand.due_in > 0) | (
            self._is_impatient & (network.demand.patience > 0)
        )
        for orders in (network.orders, network.replay):
            if orders is not None:
                books_ahead[orders.demand[orders.due > orders.date]] = True
        routes = network.routes
        sellers = routes.source_stock[routes.of_demand(books_ahead, False)]
        stocks = np.flatnonzero(mask_of(sellers, len(network.stocks)) & network.ever_mrp)
        check_cells(days * len(stocks))
        self._schedules["first_booking"][stocks] = np.arange(len(stocks))
        return {"bookings": table(records.Booking, days * len(stocks))}


def _terms(sources: Array) -> Array:
    """Is equal for the sources that are needed, and lost, alike."""
    return groups(sources["wait"], sources["is_impatient"] * (1 + sources["due_in"]))


def _receipts_of(plan: Releases, network: Network) -> tuple[Array, Array]:
    """The good units of the `plan`'s rows, and when they come. A job takes the `lead_time`."""
    is_move = plan.route >= 0
    route = plan.route[is_move]
    good_share = np.ones(len(plan))
    good_share[~is_move] = means(network.routings.good_share[plan.routing[~is_move]])
    of_supplies = means(network.supplies.good_share)
    good_share[is_move] = lookup(of_supplies, network.routes.supply[route], 1)
    arrivals = plan.start + np.nan_to_num(network.stocks.lead_time[plan.supplied])
    arrivals[is_move] = network.mean_arrivals(route, plan.start[is_move])
    return plan.quantity * good_share, arrivals
