"""Where goods come from, and how they travel."""

from functools import cached_property
from typing import Self

import numpy as np

from twin.network.arrays import lookup
from twin.network.tables.base import Bools, Distributions, Floats, Ints, NetworkTable, Texts
from twin.network.working_days import Objects
from twin.tables import Array, Rows


class Supplies(NetworkTable, reserved=("yield",)):
    """What suppliers sell, in order of supplier and product."""

    supplier: Ints
    """The site that sells."""
    product: Ints
    """What it sells."""
    key: Ints
    """The `pair` of supplier and product, to `find` a row by."""
    lead_time: Distributions
    """From the end of an order's turn at `capacity` until it ships."""
    working_days: Objects
    """The WorkingDays that `lead_time` counts, or None if it is in calendar days."""
    mean_lead_time: Floats
    """In calendar days."""
    delay: Distributions
    """How much later than promised a purchase of the pipeline is."""
    capacity: Floats
    """Units a day."""
    unit_cost: Floats
    """For a unit ordered, good or not."""
    min_order: Floats
    """Smaller orders are raised to this."""
    multiple: Floats
    """Orders are raised to a multiple of this, if it is given."""
    payment_terms: Floats
    """From shipping until the supplier is paid."""

    @property
    def in_working_days(self) -> Bools:
        """Whether its lead time is."""
        return self.working_days.astype(bool)

    @property
    def good_share(self) -> Distributions:
        """The column `yield`: the share of an order that is good."""
        return self.columns["yield"]


class Fleets(NetworkTable):
    """Vehicles that lanes share, in order of name."""

    fleet: Texts
    """Its name."""
    vehicles: Floats
    """How many it has."""
    capacity: Floats
    """The load of a vehicle."""
    daily_cost: Floats
    """For a vehicle a day."""


class Modes(NetworkTable):
    """Ways to carry goods, in order of name."""

    mode: Texts
    """Its name."""
    speed: Floats
    """In km a day, if it is given."""
    circuity: Floats
    """The distance travelled ÷ the great circle."""
    capacity: Floats
    """The load of a vehicle."""
    max_weight: Floats
    """The kg that a vehicle carries."""
    emissions_per_km: Floats
    """For a vehicle."""
    emissions_per_tonne_km: Floats
    """For the goods on it."""


class Rates(NetworkTable):
    """The modes' rate bands, in order of mode, distance and weight."""

    mode: Ints
    """Its row in `Network.modes`."""
    zone: Ints
    """Numbers the sets of bands with one mode and one `from_distance`."""
    from_weight: Floats
    """The least kg of the band."""
    from_distance: Floats
    """The least km."""
    per_shipment: Floats
    """For a shipment."""
    per_km: Floats
    """For a km."""
    per_kg: Floats
    """For a kg."""
    per_kg_km: Floats
    """For a kg and km."""
    per_load: Floats
    """For a load of 1."""
    per_load_km: Floats
    """For a load of 1 and a km."""
    minimum: Floats
    """The least that a shipment pays."""

    @property
    def goes_by_weight(self) -> Bools:
        """Whether a shipment's weight decides what it pays, or that the band applies."""
        return (self.per_kg > 0) | (self.per_kg_km > 0) | (self.from_weight > 0)

    @property
    def goes_by_distance(self) -> Bools:
        """Likewise, its distance."""
        return (self.per_km + self.per_kg_km + self.per_load_km + self.from_distance) > 0


class Routes(NetworkTable):
    """Lanes, each for one product, in order of buyer and priority, but lateral ones last.

    A route leads from a stock or a supply to a stock or a customer's demand. The masks
    `from_supplier` and `to_customer` tell which, and `source_stock`, `supply`, `buyer_stock` and
    `demand` give the row. After a buyer's other routes come the modes of those that choose one.
    """

    origin: Ints
    """The site where goods leave."""
    destination: Ints
    """The site where they arrive."""
    product: Ints
    """What it carries."""
    mode: Texts
    """Tells apart two lanes between the same sites."""
    distance: Floats
    """In km: as given, or from the sites' coordinates, or else NaN."""
    source: Ints
    """Counts through the stocks, and then on through the supplies."""
    buyer: Ints
    """Counts through the stocks, and then on through the demand."""
    draws: Bools
    """Whether its buyer orders through lanes: one that is never replenished doesn't."""
    priority: Floats
    """Orders go to the routes with the lowest."""
    given_priority: Floats
    """As it was written. Under `closest` and `cheapest`, `priority` is a rank."""
    is_ranked: Bools
    """Whether it is such a rank, and holds throughout the run unless a disruption changes costs."""
    first_choice: Bools
    """Whether no route or routing of its buyer has a lower priority."""
    on_cycle: Bools
    """Whether its buyer supplies its source, directly or through others."""
    lateral: Bools
    """Whether it is a backup on a cycle, which gives only what its source can spare."""
    share: Floats
    """Of the buyer's orders at this priority. With that of its lines, those shares sum to 1."""
    switch_after: Floats
    """How long it must have been shut before orders pass it over."""
    multiple: Floats
    """What orders are a multiple of, to suit both lane and supplier; 0 if anything goes."""
    transit_time: Distributions
    """Drawn for each shipment."""
    return_time: Distributions
    """A vehicle's way back; blank is the transit time drawn."""
    mean_lead_time: Floats
    """From order to receipt, when the source has the goods."""
    partial: Bools
    """Whether part of an order may ship ahead of the rest."""
    overtaking: Bools
    """Whether a shipment may arrive before one that left earlier."""
    lane: Ints
    """Its row in `Network.lanes`. Routes share one if their goods can travel together."""
    choice: Ints
    """Is equal for lanes that differ only in mode, and for the route that chooses; or else -1."""
    chooses: Bools
    """Whether it takes orders for its modes, and carries nothing. It is a copy of the usual one."""
    is_mode: Bools
    """Whether it is one of those modes. It has no share, and an infinite priority."""
    dock: Ints
    """Its row in `Network.docks`: its lane, unless it chooses."""
    fleet: Ints
    """Whose vehicles carry the goods, or -1."""
    min_load: Floats
    """Goods wait until they make this load."""
    max_wait: Floats
    """The longest that goods wait for `min_load`."""
    calendar: Ints
    """When both the lane and its origin are open, in `Network.calendars`."""
    min_flow: Floats
    """The least units a day that a plan sends. `Network.limits` has the routes that share it."""
    max_flow: Floats
    """The most."""
    shared: Bools
    """Whether orders share vehicles, because of a fleet or a `min_load`."""
    docked: Bools
    """Whether goods may have to wait to leave: for a vehicle, a load, a mode or a calendar."""
    unit_cost: Floats
    """For a unit shipped. `Network.tariffs` adds the origin's handling."""
    shipment_cost: Floats
    """For a shipment."""
    zone: Ints
    """The `zone` of its bands in `Network.rates`, or -1."""
    vehicle_load: Floats
    """The load of a vehicle: the lesser of its fleet's and its mode's."""
    vehicle_weight: Floats
    """The kg that a vehicle carries."""
    usual_units: Floats
    """Of an order, as far as can be told beforehand. It is 1 if no price depends on it."""
    usual_weight: Floats
    """Of the shipment that such an order is on, with the other products' goods."""
    usual_load: Floats
    """Likewise."""
    duty: Floats
    """For a unit, on average over the measured days. `Network.duties` has it by date."""
    emissions: Floats
    """For a unit shipped, with its mode's tonne-km."""
    vehicle_emissions: Floats
    """For a vehicle that makes the trip."""

    _stock_count: int

    @classmethod
    def among(cls, stock_count: int, rows: Rows, /, **columns: Array) -> Self:
        """Like `of`, for plain rows whose `source` and `buyer` count through so many stocks."""
        routes = super().of(rows, **columns)
        routes._stock_count = stock_count
        return routes

    @classmethod
    def of(cls, rows: Rows, /, **columns: Array) -> Self:
        """The declared columns of other routes, with `columns` added or replaced."""
        if not isinstance(rows, Routes):
            raise TypeError("Plain rows become routes through `among`")
        return cls.among(rows._stock_count, rows, **columns)

    def _like(self, row: Array, columns: dict[str, Array]) -> Self:
        routes = super()._like(row, columns)
        routes._stock_count = self._stock_count
        return routes

    @cached_property
    def from_stock(self) -> Bools:
        """Whether the source is a stock."""
        return self.source < self._stock_count

    @cached_property
    def from_supplier(self) -> Bools:
        """Whether the source is a supplier."""
        return self.source >= self._stock_count

    @cached_property
    def to_stock(self) -> Bools:
        """Whether the buyer is a stock."""
        return self.buyer < self._stock_count

    @cached_property
    def to_customer(self) -> Bools:
        """Whether the buyer is a customer."""
        return self.buyer >= self._stock_count

    @cached_property
    def usual(self) -> Bools:
        """Whether orders take it while nothing is shut or short."""
        return self.draws & self.first_choice

    @cached_property
    def is_rated(self) -> Bools:
        """Whether a shipment's size decides its rate, or how many vehicles it fills."""
        mode_limits_load = (self.fleet < 0) & np.isfinite(self.vehicle_load)
        return (self.zone >= 0) | mode_limits_load | np.isfinite(self.vehicle_weight)

    @cached_property
    def source_stock(self) -> Ints:
        """The stock that ships, or -1 for a supplier."""
        return np.where(self.from_stock, self.source, -1)

    @cached_property
    def supply(self) -> Ints:
        """The supply that ships, or -1 for a stock."""
        return np.where(self.from_supplier, self.source - self._stock_count, -1)

    @cached_property
    def buyer_stock(self) -> Ints:
        """The stock that orders, or -1 for a customer."""
        return np.where(self.to_stock, self.buyer, -1)

    @cached_property
    def demand(self) -> Ints:
        """The demand that orders, or -1 for a stock."""
        return np.where(self.to_customer, self.buyer - self._stock_count, -1)

    def are_oversized(self, products: Rows) -> Bools:
        """Whether a unit of each route's product is whole, and more than a vehicle holds."""
        is_too_heavy = products.weight[self.product] > self.vehicle_weight
        is_too_large = products.load[self.product] > self.vehicle_load
        return np.asarray(products.whole[self.product] & (is_too_heavy | is_too_large))

    def of_source_stock(self, column: Array, otherwise: float) -> Array:
        """Each route's cell in a column of the stocks, or `otherwise` where a supplier ships."""
        return lookup(column, self.source_stock, otherwise)

    def of_supply(self, column: Array, otherwise: float) -> Array:
        """Each route's cell in a column of the supplies, or `otherwise` where a stock ships."""
        return lookup(column, self.supply, otherwise)

    def of_buyer_stock(self, column: Array, otherwise: float) -> Array:
        """Each route's cell in a column of the stocks, or `otherwise` where a customer orders."""
        return lookup(column, self.buyer_stock, otherwise)

    def of_demand(self, column: Array, otherwise: float) -> Array:
        """Each route's cell in a column of the demand, or `otherwise` where a stock orders."""
        return lookup(column, self.demand, otherwise)
