"""What it costs to ship along a route: as the simulation charges it, and as planners see it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from twin.network.arrays import lookup
from twin.network.tables import Bools, Fleets, Floats, Products, Routes, Sites


@dataclass(frozen=True)
class Tariffs:
    """The costs of shipping, with an entry for each of some routes.

    A shipment costs `per_shipment` + units × `per_unit`. A planner doesn't know which orders will
    share a vehicle, so it counts `fixed_charge` + units × `linear_rate` for an order.

    Attributes:
        freight: The lane's cost for a unit.
        handling: The origin's cost for a unit.
        per_shipment: The lane's cost for a shipment.
        shared: Whether orders share shipments.
        unit_load: The room that a unit takes.
        usual_load: Of a shared shipment: a full vehicle, or else `min_load`, or else infinity.
    """

    freight: Floats
    handling: Floats
    per_shipment: Floats
    shared: Bools
    unit_load: Floats
    usual_load: Floats

    @classmethod
    def of(cls, routes: Routes, sites: Sites, products: Products, fleets: Fleets) -> Self:
        """Those of `routes`, which refer to the other three tables."""
        vehicle_load = lookup(fleets.capacity, routes.fleet, np.inf)
        least_load = np.where(routes.min_load > 0, routes.min_load, np.inf)
        return cls(
            freight=routes.unit_cost,
            handling=sites.handling_cost[routes.origin],
            per_shipment=routes.shipment_cost,
            shared=routes.shared,
            unit_load=products.load[routes.product],
            usual_load=np.where(np.isfinite(vehicle_load), vehicle_load, least_load),
        )

    @property
    def per_unit(self) -> Floats:
        """What each unit shipped is charged."""
        return self.freight + self.handling

    @property
    def linear_rate(self) -> Floats:
        """`per_unit`, with a unit's part of a shared shipment of the usual load."""
        shared_cost = np.where(self.shared, self.per_shipment, 0)
        return self.per_unit + shared_cost * self.unit_load / self.usual_load

    @property
    def fixed_charge(self) -> Floats:
        """What `linear_rate` leaves out: the shipment of an order that travels alone."""
        return np.where(self.shared, 0, self.per_shipment)

    def scaled(self, on_lane: Floats, on_handling: Floats) -> Self:
        """The tariffs under a disruption's factors on the lanes' costs and on handling."""
        return replace(
            self,
            freight=self.freight * on_lane,
            handling=self.handling * on_handling,
            per_shipment=self.per_shipment * on_lane,
        )
