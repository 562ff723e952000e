"""Ranks the routes of the buyers whose `sourcing` is `closest` or `cheapest`.

The rank takes the place of `priority`. So whatever expects flows finds the right first choice, and
an order needn't look through its routes, unless they may change places during the run.
"""

from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.faults import Findings
from twin.network.arrays import find, groups, mask_of, total
from twin.network.expansion import Expansion
from twin.network.flows import Flows
from twin.network.landings import link_duties, mean_duty, ways_in
from twin.network.modes import report_no_distance
from twin.network.pipeline import link_pipeline
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Products, Rates, Routes, Supplies
from twin.network.tariffs import Tariffs
from twin.network.values import unit_values
from twin.tables import Rows, Settings

DECIMALS = 6
"""Distances and costs that agree to so many are equal."""


class LandedCosts(NamedTuple):
    """For each route, what a good unit `costs` over the run, and whether its duty `changes`."""

    costs: Floats
    changes: Bools

    @classmethod
    def of(
        cls,
        expansion: Expansion,
        flows: Flows,
        supplies: Supplies,
        rates: Rates,
        duty_rows: Rows,
        settings: Settings,
        selectors: Selectors,
    ) -> Self:
        """With the goods at their supplier's price, or else at their value."""
        # Values follow from the ranks in their turn, so these are a draft, and raise no doubts.
        selectors = copy(selectors)
        selectors.findings = Findings()
        routes = flows.routes
        value, _ = unit_values(expansion, flows, selectors)
        products = Products.of(selectors.products, value=value)

        pipeline = link_pipeline(flows.pipeline, routes, supplies, selectors)
        ways = ways_in(routes, pipeline, flows.stocks, supplies, products, selectors)
        landings, duties = link_duties(duty_rows, ways, selectors)
        duty = mean_duty(routes, landings, duties, settings.warmup, settings.horizon)
        # What is ordered late in the run pays the duty of a day beyond it.
        route = landings.route[duties.landing]
        last = ticks(settings.horizon + np.append(routes.mean_lead_time, 0)[route])
        starts_within = (duties.start > 0) & (duties.start <= last)
        ends_within = (duties.end > 0) & (duties.end <= last)

        tariffs = Tariffs.of(routes.with_columns(duty=duty), selectors.sites, products, rates)
        prices = routes.of_supply(supplies.unit_cost / means(supplies.good_share), 0)
        goods = np.where(routes.from_supplier, prices, value[routes.product])
        return cls(
            costs=goods + duty + tariffs.carriage(routes.usual_units),
            changes=mask_of(route[starts_within | ends_within], len(routes)),
        )


class Rankings:
    """Which buyers go by distance or by cost.

    Args:
        flows: With linked routes.
        later_rows: The rows of `inventory` that take over later.

    Attributes:
        needs_costs: Whether any buyer ever takes the cheapest of several routes.
    """

    def __init__(self, flows: Flows, later_rows: Rows) -> None:
        self._rule = np.append(flows.stocks.sourcing, flows.demand.sourcing)
        self._later_rule = later_rows.sourcing
        self._later_stock = find(flows.stocks.key, later_rows.key)
        routes = flows.routes
        self._has_choice = total(routes.buyer, routes.draws, len(self._rule)) > 1
        self.needs_costs = bool(self._ever("cheapest").any())

    def _ever(self, rule: str) -> Bools:
        later = mask_of(self._later_stock[self._later_rule == rule], len(self._rule))
        return np.asarray(((self._rule == rule) | later) & self._has_choice)

    def _always(self, rule: str) -> Bools:
        changes = mask_of(self._later_stock[self._later_rule != rule], len(self._rule))
        return np.asarray((self._rule == rule) & ~changes & self._has_choice)

    def ranked(self, flows: Flows, landed: LandedCosts | None, selectors: Selectors) -> Flows:
        """Adds the routes' `given_priority` and `is_ranked`, and puts them in order of rank."""
        routes = flows.routes
        buyer = routes.buyer
        routes = routes.with_columns(
            given_priority=routes.priority, is_ranked=np.zeros(len(routes), bool)
        )
        lacks_distance = self._ever("closest")[buyer] & np.isnan(routes.distance)
        report_no_distance(routes, lacks_distance, "the sourcing closest needs it", selectors)

        # The priorities of a stock that is made also say when it buys at all.
        only_buys = ~routes.of_buyer_stock(flows.stocks.made, False)
        by_cost = self._always("cheapest")[buyer] & only_buys
        is_chosen = by_cost | (self._always("closest")[buyer] & only_buys)
        if not is_chosen.any():
            return replace(flows, routes=routes)

        measure = routes.distance
        may_change = np.zeros(len(routes), bool)
        if landed:
            measure = np.where(by_cost, landed.costs, measure)
            may_change = mask_of(buyer[by_cost & landed.changes], len(self._rule))[buyer]
        routes = routes.with_columns(is_ranked=is_chosen & ~may_change)
        return replace(flows, routes=_by_rank(routes, is_chosen, measure.round(DECIMALS)))


def _by_rank(routes: Routes, is_chosen: Bools, measure: Floats) -> Routes:
    """Lateral routes stay last. Ties go by priority, and then by share."""
    chosen = routes[is_chosen]
    peers = groups(chosen.buyer, chosen.lateral, measure[is_chosen], chosen.priority)
    best = np.full(chosen.buyer.max() + 1, len(peers))
    np.minimum.at(best, chosen.buyer, peers)
    rank = peers - best[chosen.buyer]
    weight = np.where(total(peers, chosen.share)[peers] > 0, chosen.share, 1)

    ranked = {
        "priority": rank + 1,
        "first_choice": rank == 0,
        "share": weight / total(peers, weight)[peers],
    }
    columns = {name: routes.columns[name].copy() for name in ranked}
    for name, cells in ranked.items():
        columns[name][is_chosen] = cells
    return routes.with_columns(**columns).sorted_by("buyer", "lateral", "priority")
