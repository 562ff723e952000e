"""Where goods come from, and how they travel."""

from functools import cached_property
from typing import Self

import numpy as np

from twin.network.arrays import lookup
from twin.network.tables.base import Bools, Distributions, Floats, Ints, NetworkTable, Texts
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


class Routes(NetworkTable):
    """Lanes, each for one product, in order of buyer and priority.

    A route leads from a stock or a supply to a stock or a customer's demand. The masks
    `from_supplier` and `to_customer` tell which, and `source_stock`, `supply`, `buyer_stock` and
    `demand` give the row.
    """

    origin: Ints
    """The site where goods leave."""
    destination: Ints
    """The site where they arrive."""
    product: Ints
    """What it carries."""
    mode: Texts
    """Tells apart two lanes between the same sites."""
    source: Ints
    """Counts through the stocks, and then on through the supplies."""
    buyer: Ints
    """Counts through the stocks, and then on through the demand."""
    draws: Bools
    """Whether its buyer orders through lanes: one that is made or never replenished doesn't."""
    priority: Floats
    """Orders go to the routes with the lowest."""
    first_choice: Bools
    """Whether no route of its buyer has a lower priority."""
    share: Floats
    """Of the buyer's orders at this priority. Those shares sum to 1."""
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
    fleet: Ints
    """Whose vehicles carry the goods, or -1."""
    min_load: Floats
    """Goods wait until they make this load."""
    max_wait: Floats
    """The longest that goods wait for `min_load`."""
    calendar: Ints
    """When both the lane and its origin are open, in `Network.calendars`."""
    shared: Bools
    """Whether orders share vehicles, because of a fleet or a `min_load`."""
    docked: Bools
    """Whether goods may have to wait to leave: for a vehicle, a load or the lane's calendar."""
    unit_cost: Floats
    """For a unit shipped. `Network.tariffs` adds the origin's handling."""
    shipment_cost: Floats
    """For a shipment."""
    emissions: Floats
    """For a unit shipped."""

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
