"""What is bought and moved: orders, their minimums and multiples, and suppliers' capacity."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pyomo.core.base.var import VarData

from optimizer.planning.milp.model import PENALTY, Milp, PlannedLot, Terms
from optimizer.planning.sources import UsableRoutes


class _Route(NamedTuple):
    """A row of UsableRoutes as Python's numbers, which Pyomo takes far faster than NumPy's."""

    place: int
    origin: int
    product: int
    buyer: int
    source_stock: int
    supply: int
    from_supplier: bool
    planned: bool
    first_choice: bool
    share: float
    shut_for: float
    good_share: float
    purchase_cost: float
    unit_cost: float
    shipment_cost: float
    min_order: float
    multiple: float


def _each(routes: UsableRoutes) -> Iterator[_Route]:
    columns = [getattr(routes, name).tolist() for name in _Route._fields[1:]]
    for place, cells in enumerate(zip(*columns, strict=True)):
        yield _Route(place, *cells)


def add_transport(milp: Milp) -> None:
    """Adds an order for each route and each bucket in which one could arrive."""
    problem = milp.problem
    bought: Terms = defaultdict(list)
    split_orders = defaultdict(list)
    for route in _each(problem.routes):
        for departure, arrival in _trips(milp, route):
            units = _add_order(milp, route, arrival)
            received = route.good_share * units
            milp.flows[route.buyer, arrival].append(received)
            milp.ship(route.origin, route.product, departure, units)
            if route.from_supplier:
                milp.supplies[route.product, arrival].append(received)
                bought[route.supply, departure].append(units)
            else:
                milp.flows[route.source_stock, departure].append(-units)
            if not route.planned and route.share < 1:
                split_orders[route.buyer, arrival].append((units, route.share))

    daily_capacity = problem.network.supplies.capacity
    milp.limit(bought, daily_capacity[:, None] * np.diff(problem.edges))
    for parts in split_orders.values():
        _keep_shares(milp, parts)


def _trips(milp: Milp, route: _Route) -> Iterator[tuple[int, int]]:
    """The buckets of each order and its goods, once the route is open and the plan isn't frozen."""
    problem = milp.problem
    first_departure = math.ceil(route.shut_for / problem.bucket - 1e-9)
    if route.planned:
        first_departure = max(first_departure, problem.first_free)
    for arrival, departure in enumerate(problem.departures[route.place].tolist()):
        if departure >= first_departure:
            yield departure, arrival


def _add_order(milp: Milp, route: _Route, bucket: int) -> VarData:
    model = milp.model
    units = milp.variable(model.move, route.place, bucket, route.product)
    milp.charge("purchase_cost", route.purchase_cost, units)
    milp.charge("transport_cost", route.unit_cost * route.good_share, units)
    milp.charge("duty_cost", milp.problem.duty[route.place, bucket] * route.good_share, units)
    if not route.first_choice:
        # Of equally cheap lanes, take the usual one.
        milp.charge(PENALTY, 1e-6 * milp.problem.demand.prohibitive_cost[route.buyer], units)
    if route.multiple:
        multiples = milp.variable(model.multiples, route.place, bucket, route.product)
        milp.require(units == route.multiple * multiples)
    if route.shipment_cost or route.min_order:
        _add_fixed_charge(milp, route, bucket, units)
    return units


def _add_fixed_charge(milp: Milp, route: _Route, bucket: int, units: VarData) -> None:
    is_ordered = milp.variable(milp.model.order, route.place, bucket, route.product, most=1)
    ceiling = float(milp.ceilings[route.product, bucket])
    milp.require(units <= ceiling * is_ordered)
    milp.require(units >= route.min_order * is_ordered)
    milp.charge("transport_cost", route.shipment_cost, is_ordered)
    if route.from_supplier:
        milp.lots.append(PlannedLot(route.product, bucket, units, is_ordered, route.good_share))


def _keep_shares(milp: Milp, parts: list[tuple[VarData, float]]) -> None:
    """A stock under its own policy splits its orders among its lanes, by their shares."""
    first_units, first_share = parts[0]
    for units, share in parts[1:]:
        milp.require(first_share * units == share * first_units)
