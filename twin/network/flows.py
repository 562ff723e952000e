"""Traces which flows exist: forwards from what can be had, and backwards from what is wanted.

A selector applies only where a flow needs it. A row that spells out its names always applies, or
is a fault.

Masks over *sources* count through the stocks and then the supplies, and masks over *buyers*
through the stocks and then the demand, as a route's `source` and `buyer` do.
"""

from dataclasses import dataclass

import numpy as np

from twin.distributions import means
from twin.network import flow_faults, step_faults, steps
from twin.network.arrays import find, groups, lookup, mask_of, pair, reachable, renumbered, total
from twin.network.cadences import with_cadences
from twin.network.choices import number_choices
from twin.network.expansion import Expansion
from twin.network.make_or_buy import Ranking
from twin.network.selectors import Selectors
from twin.network.tables import (
    Bools,
    ByProducts,
    Demands,
    Forecasts,
    Ints,
    Needs,
    Orders,
    Pipeline,
    Routes,
    Routings,
    Stocks,
)
from twin.tables import Rows


@dataclass(frozen=True)
class Flows:
    """The tables in use, linked by position. Later steps of `resolve` add their last columns."""

    stocks: Stocks
    demand: Demands
    routes: Routes
    routings: Routings
    needs: Needs
    by_products: ByProducts
    orders: Orders
    pipeline: Pipeline
    forecast: Forecasts


def trace(tables: Expansion, stocks: Rows, selectors: Selectors) -> Flows:
    """Keeps the rows that some flow uses, and reports what is wanted but can't be had.

    Args:
        tables: Every row, wherever it could apply.
        stocks: Every stock that could exist, with its row of `inventory` at the start.
        selectors: Names things in messages, and collects the faults.
    """
    stocks = steps.with_work_in_progress(stocks, tables.routings)
    flows = _Tracer(tables, stocks, selectors).trace()
    step_faults.check_steps(flows.routings, tables.bom, selectors)
    return flows


class _Tracer:
    """Holds all the candidate rows, linked to each other."""

    def __init__(self, tables: Expansion, stocks: Rows, selectors: Selectors) -> None:
        self._tables = tables
        self._selectors = selectors
        self._stock_count = len(stocks)
        is_made = np.isin(stocks.key, tables.routings.key)
        self._stocks = stocks.assign(made=is_made)
        self._orders = _link_orders(tables.orders, tables.demand)
        self._pipeline = _link_pipeline(tables.pipeline, stocks, selectors)
        self._lanes = _link_lanes(tables, stocks)
        bom = _link_needs(steps.with_handovers(tables.bom, tables.routings), self._stocks)
        self._needs = bom[bom.quantity > 0]
        self._outputs = bom[(bom.quantity < 0) & stocks.replenished[bom.stock]]
        self._is_by_product = mask_of(self._outputs.component_stock, len(stocks))
        self._has_pipeline = mask_of(self._pipeline.stock, len(stocks))
        # A stock that is never replenished draws nothing through its lanes.
        self._draws = np.append(stocks.replenished, np.ones(len(tables.demand), bool))

    def trace(self) -> Flows:
        has_both_ends = (self._lanes.source >= 0) & (self._lanes.buyer >= 0)
        routes = self._selectors.most_precise("lanes", self._lanes[has_both_ends])

        can_ship = self._sources_that_can_ship(routes)
        routes = routes[can_ship[routes.source]]
        is_served = mask_of(routes.buyer, len(self._draws))

        self._stop_ordering_by_products(is_served[: self._stock_count])
        demand = self._demand_in_use(is_served[self._stock_count :])
        is_wanted = self._wanted_buyers(routes, demand)
        self._report_gaps(demand, is_wanted, is_served, can_ship)
        return self._keep(routes, demand, is_wanted)

    def _with_all_supplies(self, stocks: Bools) -> Bools:
        """A mask over the sources, from one over the stocks."""
        return np.append(stocks, np.ones(len(self._tables.supplies), bool))

    def _sources_that_can_ship(self, routes: Rows) -> Bools:
        """Forwards along the lanes, from the suppliers and the stocks that need no lane."""
        stocks = self._stocks
        opens_with_some = (stocks.initial > 0) | self._has_pipeline
        needs_no_lane = np.where(stocks.replenished, stocks.made, opens_with_some)
        starts = self._with_all_supplies(stocks.named | needs_no_lane | self._is_by_product)
        feeds_stock = self._draws[routes.buyer] & (routes.buyer < self._stock_count)
        return reachable(starts, routes.source[feeds_stock], routes.buyer[feeds_stock])

    def _stop_ordering_by_products(self, is_served: Bools) -> None:
        """A by-product that has no other source comes as it comes, whatever its policy."""
        stocks = self._stocks
        cannot_order = self._is_by_product & ~stocks.made & ~is_served
        if not cannot_order.any():
            return
        flow_faults.warn_of_idle_levels(stocks[cannot_order], self._selectors)
        self._draws[: self._stock_count] &= ~cannot_order
        self._stocks = stocks.assign(
            replenished=stocks.replenished & ~cannot_order,
            policy=np.where(cannot_order, "none", stocks.policy),
        )

    def _demand_in_use(self, is_served: Bools) -> Rows:
        """Adds `wanted`, whether a row is in use, and the columns `random`, `rate` and `steady`."""
        demand = self._tables.demand
        orders = self._orders
        # Customers who take `*` aren't meant to order components, unless those have a price.
        is_component = np.isin(demand.product, self._tables.bom.component)
        is_priced = self._selectors.products.price[demand.product] > 0
        is_unmeant = demand.any_product & is_component & ~is_priced

        quantity = means(demand.quantity)
        is_written = demand.row > 0
        would_order = is_written & (quantity > 0) & ~is_unmeant
        is_random = would_order & (demand.named | is_served)
        order_applies = orders.named | is_served[orders.demand]
        has_orders = mask_of(orders.demand[order_applies], len(demand))

        flow_faults.report_idle_demand(demand, would_order, is_random, self._selectors)
        flow_faults.warn_of_unserved_pairs("orders", orders[~order_applies], self._selectors)
        return demand.assign(
            wanted=has_orders | is_random | (is_served & ~is_unmeant),
            random=is_random,
            rate=np.where(is_random, demand.probability * quantity / means(demand.interval), 0),
            steady=np.array([interval.shape is None for interval in demand.interval], bool),
        )

    def _wanted_buyers(self, routes: Rows, demand: Rows) -> Bools:
        """Backwards along lanes and BOMs, from the demand and the stocks that some row names."""
        stocks = self._stocks
        plan = self._tables.plan
        planned_ends = [
            pair(plan.origin, plan.product)[plan.named],
            pair(plan.destination, plan.product)[plan.named],
        ]
        is_named = stocks.named | np.isin(stocks.key, planned_ends) | self._has_pipeline

        needs = self._needs + self._outputs
        uses_stock = stocks.replenished[needs.stock] & (needs.component_stock >= 0)
        is_drawn_on = self._draws[routes.buyer] | self._carries_pipeline(routes)
        draws_on_stock = is_drawn_on & (routes.source < self._stock_count)
        return reachable(
            np.append(is_named, demand.wanted),
            tails=np.append(routes.buyer[draws_on_stock], needs.stock[uses_stock]),
            heads=np.append(routes.source[draws_on_stock], needs.component_stock[uses_stock]),
        )

    def _carries_pipeline(self, routes: Rows) -> Bools:
        """Whether some row of the pipeline comes from each route's origin to its buyer."""
        rows = self._tables.pipeline_origins
        stock = find(self._stocks.key, pair(rows.destination, rows.product))
        return np.isin(pair(routes.buyer, routes.origin), pair(stock, rows.origin))

    def _replenished(self, is_wanted: Bools) -> Bools:
        """The stocks that are both wanted and replenished."""
        return np.asarray(is_wanted[: self._stock_count] & self._stocks.replenished)

    def _report_gaps(
        self, demand: Rows, is_wanted: Bools, is_served: Bools, can_ship: Bools
    ) -> None:
        selectors = self._selectors
        is_made = np.pad(self._stocks.made, (0, len(demand)))
        is_ordering = is_wanted & self._draws & ~is_made
        unserved = is_ordering & ~is_served
        flow_faults.report_unserved(
            unserved, self._stocks, demand, self._orders, self._lanes, selectors
        )

        lanes = self._lanes
        is_needed = lookup(is_ordering, lanes.buyer, False)
        lacks_source = is_needed & lanes.named & (lanes.source < 0)
        flow_faults.report_unstocked("lanes", lanes[lacks_source], "origin", "product", selectors)

        needs = self._needs
        lacks_stock = self._replenished(is_wanted)[needs.stock] & (needs.component_stock < 0)
        flow_faults.report_unstocked("bom", needs[lacks_stock], "site", "component", selectors)

        outputs = self._outputs
        is_dumped = self._replenished(is_wanted)[outputs.stock] & (outputs.component_stock < 0)
        flow_faults.warn_of_dumping(outputs[is_dumped], selectors)

        is_drawn_on = lookup(is_wanted & self._draws, lanes.buyer, False)
        is_dry = is_drawn_on & ~lookup(can_ship, lanes.source, False)
        flow_faults.warn_of_lost_shares(lanes[is_dry], selectors)

    def _keep(self, routes: Rows, demand: Rows, is_wanted: Bools) -> Flows:
        """Drops what isn't wanted, and renumbers the links between what is left."""
        stocks = self._stocks[is_wanted[: self._stock_count]]
        stock_number = renumbered(is_wanted[: self._stock_count])
        is_replenished = self._replenished(is_wanted)

        routings = self._tables.routings
        made_stock = steps.stock_at(self._stocks, routings.key, routings.stage)
        routing_is_used = lookup(is_replenished, made_stock, False)

        needs = self._needs
        needs = needs[is_replenished[needs.stock] & (needs.component_stock >= 0)]
        outputs = self._outputs
        outputs = outputs[is_replenished[outputs.stock] & (outputs.component_stock >= 0)]
        orders = self._orders[demand.wanted[self._orders.demand]]
        forecast = self._tables.forecast
        ranking = Ranking(
            routings[routing_is_used].assign(stock=stock_number[made_stock[routing_is_used]]),
            self._kept_routes(routes, is_wanted),
            self._selectors,
        )
        return Flows(
            stocks=Stocks.of(stocks, stock=np.arange(len(stocks))),
            demand=with_cadences(Demands.of(demand[demand.wanted])),
            routes=Routes.among(len(stocks), _with_shares(ranking.routes(), self._selectors)),
            routings=Routings.of(ranking.routings()),
            needs=Needs.of(
                needs,
                stock=stock_number[needs.stock],
                component_stock=stock_number[needs.component_stock],
            ),
            by_products=ByProducts.of(
                outputs,
                stock=stock_number[outputs.stock],
                by_product=outputs.component,
                by_product_stock=stock_number[outputs.component_stock],
                quantity=-outputs.quantity,
            ),
            orders=Orders.of(orders, demand=renumbered(demand.wanted)[orders.demand]),
            pipeline=Pipeline.of(self._pipeline, stock=stock_number[self._pipeline.stock]),
            forecast=Forecasts.of(forecast, demand=find(demand.key[demand.wanted], forecast.key)),
        )

    def _kept_routes(self, routes: Rows, is_wanted: Bools) -> Rows:
        source_is_kept = self._with_all_supplies(is_wanted[: self._stock_count])
        routes = routes[is_wanted[routes.buyer] & source_is_kept[routes.source]]
        routes = routes.assign(
            draws=self._draws[routes.buyer],
            source=renumbered(source_is_kept)[routes.source],
            buyer=renumbered(is_wanted)[routes.buyer],
        )
        return routes.sorted_by("buyer", "priority")


def _link_orders(orders: Rows, demand: Rows) -> Rows:
    keys = pair(orders.customer, orders.product)
    return orders.assign(demand=find(demand.key, keys))


def _link_lanes(tables: Expansion, stocks: Rows) -> Rows:
    """Adds `source` and `buyer`, each -1 where that end has no row for the product."""
    lanes = tables.lanes
    return lanes.assign(
        source=_stock_or_other(pair(lanes.origin, lanes.product), stocks, tables.supplies),
        buyer=_stock_or_other(pair(lanes.destination, lanes.product), stocks, tables.demand),
    )


def _stock_or_other(keys: Ints, stocks: Rows, others: Rows) -> Ints:
    other = find(others.key, keys)
    return np.where(other >= 0, len(stocks) + other, find(stocks.key, keys))


def _link_needs(bom: Rows, stocks: Rows) -> Rows:
    """The BOM rows of the stocks that are made, with `stock` and `component_stock`."""
    needs = bom.assign(
        stock=steps.stock_at(stocks, pair(bom.site, bom.product), bom.stage),
        component_stock=steps.stock_at(stocks, pair(bom.site, bom.component), bom.component_stage),
    )
    is_made = lookup(stocks.made, needs.stock, False)
    return needs[is_made].sorted_by("stock")


def _link_pipeline(rows: Rows, stocks: Rows, selectors: Selectors) -> Rows:
    keys = pair(rows.destination, rows.product)
    rows = rows.assign(stock=find(stocks.key, keys))
    has_stock = rows.stock >= 0
    stranded = rows[rows.named & ~has_stock]
    flow_faults.report_unstocked("pipeline", stranded, "destination", "product", selectors)
    brings_goods = has_stock & (rows.quantity > 0)
    return rows[brings_goods]


def _with_shares(routes: Rows, selectors: Selectors) -> Rows:
    """Adds `first_choice` and `choice`, and makes `share` sum to 1 over routes of one priority."""
    peers = groups(routes.buyer, routes.priority)
    is_blank = np.isnan(routes.share)
    choice = number_choices(routes, peers)
    # The modes of one choice count as one lane.
    modes = np.where(choice < 0, 1, np.bincount(choice + 1)[choice + 1])
    weight = np.where(is_blank, 1 / modes, routes.share)
    peers_weight = total(peers, weight)[peers]
    peers_have_share = total(peers, ~is_blank)[peers] > 0
    flow_faults.report_shares(
        missing=routes[is_blank & peers_have_share],
        all_zero=routes[peers_weight == 0],
        selectors=selectors,
    )
    is_plain = flow_faults.mixes_percentages(weight, peers)
    flow_faults.report_mixed_shares(routes[is_plain], selectors)
    buyers_first_route = np.searchsorted(routes.buyer, routes.buyer)
    return routes.assign(
        share=routes.bought * weight / np.where(peers_weight > 0, peers_weight, 1),
        choice=choice,
        first_choice=(peers == peers[buyers_first_route]) & ~routes.after_lines,
    )
