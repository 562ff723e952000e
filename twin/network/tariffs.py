"""What it costs to ship along a route: as the simulation charges it, and as planners see it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twin.network.rates import quote
from twin.network.tables import Bools, Floats, Rates, Routes
from twin.tables import Rows


@dataclass(frozen=True)
class Tariffs:
    """The costs of shipping, with an entry for each of some routes.

    A shipment costs `per_shipment` + units × `per_unit`, and its mode's rates. A planner doesn't
    know which orders will share a vehicle, so it counts `fixed_charge` + units × `linear_rate` for
    an order. With rates, that is right for a shipment of the usual size.

    Attributes:
        freight: The lane's cost for a unit.
        handling: The origin's cost for a unit.
        receiving: The destination's cost for a unit, which is charged on arrival.
        duty: So is this, for a unit. It is the mean over the measured days.
        per_shipment: The lane's cost for a shipment.
        shared: Whether orders share shipments.
        unit_load: The room that a unit takes.
        usual_load: Of a shared shipment: a full vehicle, or else `min_load`, or else infinity.
        rated_per_unit: What the mode's rates and further vehicles add for a unit.
        rated_per_order: What they add for an order, whatever its size.
    """

    freight: Floats
    handling: Floats
    receiving: Floats
    duty: Floats
    per_shipment: Floats
    shared: Bools
    unit_load: Floats
    usual_load: Floats
    rated_per_unit: Floats
    rated_per_order: Floats

    @classmethod
    def of(cls, routes: Routes, sites: Rows, products: Rows, rates: Rates) -> Self:
        """Those of `routes`, which refer to the other three tables."""
        vehicle_load = np.where(routes.fleet >= 0, routes.vehicle_load, np.inf)
        rated_per_unit, rated_per_order = np.zeros((2, len(routes)))
        if routes.is_rated.any():
            rated = routes.is_rated
            rated_per_unit[rated], rated_per_order[rated] = _linear(routes[rated], products, rates)
        least_load = np.where(routes.min_load > 0, routes.min_load, np.inf)
        return cls(
            freight=routes.unit_cost,
            handling=sites.handling_cost[routes.origin],
            receiving=sites.receiving_cost[routes.destination],
            duty=routes.duty,
            per_shipment=routes.shipment_cost,
            shared=routes.shared,
            unit_load=products.load[routes.product],
            usual_load=np.where(np.isfinite(vehicle_load), vehicle_load, least_load),
            rated_per_unit=rated_per_unit,
            rated_per_order=rated_per_order,
        )

    @property
    def per_unit(self) -> Floats:
        """What each unit shipped is charged."""
        return self.freight + self.handling

    @property
    def on_arrival(self) -> Floats:
        """What each unit is charged when it arrives."""
        return self.receiving + self.duty

    @property
    def linear_rate(self) -> Floats:
        """`per_unit`, `on_arrival`, the rates, and a unit's part of the usual shared shipment."""
        shared_cost = np.where(self.shared, self.per_shipment, 0)
        carriage = self.per_unit + shared_cost * self.unit_load / self.usual_load
        return carriage + self.rated_per_unit + self.on_arrival

    @property
    def fixed_charge(self) -> Floats:
        """What `linear_rate` leaves out: the shipment of an order that travels alone."""
        return np.where(self.shared, 0, self.per_shipment) + self.rated_per_order

    def carriage(self, units: Floats) -> Floats:
        """All but duty that a unit costs, in orders of so many `units`."""
        return self.linear_rate - self.duty + self.fixed_charge / units

    def scaled(self, on_lane: Floats, on_handling: Floats) -> Self:
        """The tariffs under a disruption's factors on the lanes' costs and on handling."""
        return replace(
            self,
            freight=self.freight * on_lane,
            handling=self.handling * on_handling,
            per_shipment=self.per_shipment * on_lane,
            rated_per_unit=self.rated_per_unit * on_lane,
            rated_per_order=self.rated_per_order * on_lane,
        )


def _linear(routes: Routes, products: Rows, rates: Rates) -> tuple[Floats, Floats]:
    """Parts the price of the usual shipment into a rate for a unit and a charge for an order.

    The rate is the band's. But where orders share vehicles or fill several, or a heavier band is
    the cheaper, it is the mean for a unit.
    """
    weight = products.weight[routes.product]
    load = products.load[routes.product]
    usual = quote(routes, rates, routes.usual_weight, routes.usual_load)
    further_vehicles = np.where(routes.fleet < 0, usual.vehicles - 1, 0)
    price = usual.price + further_vehicles * routes.shipment_cost
    part = _part_of_usual_shipment(routes, products, rates)

    fixed = price - usual.per_kg * routes.usual_weight - usual.per_load * routes.usual_load
    is_even = routes.shared | (usual.vehicles > 1) | (fixed < 0)
    by_band = usual.per_kg * weight + usual.per_load * load
    per_unit = np.where(is_even, price * part / routes.usual_units, by_band)
    return per_unit, np.where(is_even, 0, fixed * part)


def usual_unit_costs(routes: Routes, products: Rows, rates: Rates) -> Floats:
    """What a unit costs on each route's usual shipment, without the origin's handling."""
    usual = quote(routes, rates, routes.usual_weight, routes.usual_load)
    price = usual.price + usual.vehicles * routes.shipment_cost
    part = _part_of_usual_shipment(routes, products, rates)
    return routes.unit_cost + price * part / routes.usual_units


def _part_of_usual_shipment(routes: Routes, products: Rows, rates: Rates) -> Floats:
    by_weight = shares_by_weight(routes, rates)
    of_unit = np.where(by_weight, products.weight[routes.product], products.load[routes.product])
    whole = np.where(by_weight, routes.usual_weight, routes.usual_load)
    own = routes.usual_units * of_unit
    return np.asarray(np.divide(own, whole, out=np.ones(len(routes)), where=whole > 0))


def shares_by_weight(routes: Routes, rates: Rates) -> Bools:
    """Whether a shipment's products share its cost by weight, since that is how it is rated."""
    return np.isin(routes.zone, rates.zone[rates.goes_by_weight])
