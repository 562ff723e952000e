"""Sites and their stocks, as a process sees them."""

import math
from typing import Any

import numpy as np
import simpy

from twin.clock import ticks
from twin.faults import InputError
from twin.kernel import NONE, SMALLEST_ORDER
from twin.kernel.codes import PolicyCode, Verb
from twin.network import Target, find, pair
from twin.simulation.arguments import as_amount, as_number
from twin.simulation.chain.lines import Line
from twin.simulation.chain.parts import Disruptable, Part, RunContext
from twin.simulation.signals import ON_HAND, POSITION, just_above, just_below
from twin.tables import Array


class Stock(Part):
    """A product at a factory or warehouse. Get one from `Simulation.stock`, or a site's `stocks`.

    A watch, such as `falls_below`, fires when the reading crosses its level. If the reading is
    already beyond, it must first come back.

    Attributes:
        name: Such as `Soap-1 at DC-1`.
    """

    _table = "stocks"

    def __init__(self, context: RunContext, number: int) -> None:
        super().__init__(context, number, context.network.stock_name(number))

    @property
    def site(self) -> Any:
        """The Factory or Warehouse that holds it."""
        return site_at(self._context, self._network.stocks.site[self._number])

    @property
    def product(self) -> str:
        """The name of what it holds."""
        product = self._network.stocks.product[self._number]
        return str(self._network.products.product[product])

    @property
    def on_hand(self) -> float:
        """The units at the site, those on a dock or in quality hold included."""
        return float(self._row["on_hand"]["amount"])

    @property
    def on_order(self) -> float:
        """The units ordered, in production or in transit, at their expected good output."""
        return max(float(self._row["on_order"]), 0.0)

    @property
    def work_in_progress(self) -> float:
        """The units between two steps of its routing, which aren't `on_hand`."""
        stocks = self._network.stocks
        between = stocks.stock[stocks.in_progress & (stocks.finished == self._number)]
        return float(self._env.engine["stocks"]["on_hand"]["amount"][between].sum())

    @property
    def position(self) -> float:
        """The inventory position: `on_hand` + `on_order` − `owed`."""
        return float(self._row["position"])

    @property
    def owed(self) -> float:
        """The units owed to waiting orders, and to jobs not yet started."""
        return max(self.on_hand + self.on_order - self.position, 0.0)

    @property
    def daily_demand(self) -> float:
        """The mean units a day, passed up through lanes and BOMs, before profiles."""
        return float(self._network.stocks.demand_rate[self._number])

    def order(
        self,
        units: float,
        source: str | None = None,
        mode: str | None = None,
        step: int | None = None,
    ) -> None:
        """Orders for the stock now, whatever its policy.

        Minimums, multiples and batch sizes apply as they do to the policy's own orders.

        Args:
            units: The good units wanted. More are ordered to allow for the mean yield.
            source: The site to order from, or the line to make them on. By default the stock is
                supplied as its policy would have it.
            mode: The lane's mode, where there are several.
            step: The step that the line is to run; by default the last. The output of an earlier
                one waits as work in progress until the next step is ordered.

        Raises:
            InputError: If the stock has no such source, `units` is no number from 0 up, or the run
                has reached its horizon.
        """
        units = as_amount("units", units)
        if units == 0:
            return
        if step is not None:
            self._make(self._routing_of(source, step), units)
            return
        row = self._row
        buyers = self._network.routes.buyer
        routes = range(*np.searchsorted(buyers, [self._number, self._number + 1]))
        routings = range(row["first_routing"], row["end_routing"])
        if source is None and mode is None and (routes or routings):
            self._act(Verb.REPLENISH, self._number, units)
            return
        lines = {self._line_name(routing): routing for routing in routings}
        if source in lines:
            self._make(lines[source], units)
            return
        for route in routes:
            is_from_source = source in (None, self._origin_name(route))
            if is_from_source and mode in (None, self._network.routes.mode[route]):
                self._buy(route, units)
                return
        known = {*lines, *map(self._origin_name, routes)}
        raise self._no_such_source(source, mode, known)

    def _routing_of(self, line: str | None, step: int) -> int:
        network = self._network
        routings = network.routings
        is_own = network.stocks.finished[routings.stock] == self._number
        fits = is_own & (network.lines.line[routings.line] == line) & (routings.step == step)
        if not fits.any():
            raise InputError(f"{self.name} has no step {step} on {line}. Name one of its routings.")
        return int(fits.argmax())

    def _line_name(self, routing: int) -> str:
        return str(self._network.lines.line[self._network.routings.line[routing]])

    def _origin_name(self, route: int) -> str:
        return str(self._network.sites.site[self._network.routes.origin[route]])

    def _make(self, routing: int, good_units: float) -> None:
        good_share = self._env.engine.row("routings", routing)["mean_yield"]
        self._act(Verb.MAKE_ON_LINE, routing, good_units / good_share)

    def _buy(self, route: int, good_units: float) -> None:
        routes = self._network.routes
        good_share = 1.0
        if routes.from_supplier[route]:
            good_share = self._network.supplies.good_share[routes.supply[route]].mean
        self._act(Verb.ORDER_ON_ROUTE, route, good_units / good_share)

    def _no_such_source(self, source: str | None, mode: str | None, known: set[str]) -> InputError:
        way = source or "anywhere"
        if mode:
            way += f" by {mode}"
        sources = ", ".join(sorted(known)) or "none"
        return InputError(f"{self.name} can't be ordered from {way}. Its sources: {sources}.")

    def falls_below(self, level: float) -> simpy.Event:
        """Waits until the stock on hand next goes from `level` or more to less.

        Args:
            level: In units.

        Returns:
            An event to yield.
        """
        return self._context.signals.falling(self._number, ON_HAND, just_below(level))

    def runs_out(self) -> simpy.Event:
        """Waits until the stock on hand next goes from something to nothing.

        Returns:
            An event to yield.
        """
        return self._context.signals.falling(self._number, ON_HAND, just_above(0))

    def rises_above(self, level: float) -> simpy.Event:
        """Waits until the stock on hand next goes from `level` or less to more.

        Args:
            level: In units.

        Returns:
            An event to yield.
        """
        return self._context.signals.rising(self._number, ON_HAND, just_above(level))

    def position_falls_below(self, level: float) -> simpy.Event:
        """Waits until the inventory position next goes from `level` or more to less.

        Args:
            level: In units. It may be negative.

        Returns:
            An event to yield.
        """
        return self._context.signals.falling(self._number, POSITION, just_below(level))

    def review(self, at_or_below: float = math.inf) -> simpy.Event:
        """Waits for the stock's next review, in the very turn that a built-in policy would have.

        Reviews are continuous or periodic, as the stock's `review_period` says.

        Args:
            at_or_below: Only a review that finds the position at or below this level counts.

        Returns:
            An event to yield.

        Raises:
            InputError: If the stock's policy isn't `custom`.
        """
        if self._row["policy"] != PolicyCode.CUSTOM:
            raise InputError(
                f"{self.name} is reviewed by its own policy. Set its policy to custom."
            )
        level = as_number("at_or_below", at_or_below)
        return self._context.signals.review(self._number, level)


class Site(Disruptable):
    """A place of the chain: a Supplier, Factory, Warehouse or Customer.

    Attributes:
        name: As in the `sites` table.
    """

    _table = "sites"

    def _target(self) -> Target:
        return Target("site", np.arange(len(self._network.sites)) == self._number)

    @property
    def is_shut(self) -> bool:
        """Whether a disruption has taken all its capacity."""
        return self._number in self._context.conditions.shut_sites

    @property
    def is_open(self) -> bool:
        """Whether it is neither shut nor outside its hours."""
        return self._is_in_hours() and not self.is_shut

    def shuts(self) -> simpy.Event:
        """Waits until a disruption next shuts the site. Closing for the day doesn't count.

        Returns:
            An event to yield.
        """
        return self._context.signals.switch(self._number, shut=True)

    def reopens(self) -> simpy.Event:
        """Waits until the site next stops being shut.

        Returns:
            An event to yield.
        """
        return self._context.signals.switch(self._number, shut=False)

    def _total(self, field: str, on_route: Array) -> float:
        """The sum of one of the kernel's counters, over the routes in a mask."""
        return float(self._env.engine["routes"][field][on_route].sum())

    def _open_units(self, on_route: Array, *, only_customers: bool) -> float:
        """The units of the open orders on the routes in a mask."""
        orders = self._env.engine["orders"]
        is_open = orders["units"] > 0
        if only_customers:
            is_open &= orders["line"] != NONE
        units = orders["units"][is_open]
        routes = orders["route"][is_open]
        return float(units[on_route[routes]].sum())


class _Origin(Site):
    @property
    def _outbound(self) -> Array:
        return np.asarray(self._network.routes.origin == self._number)

    @property
    def shipped_units(self) -> float:
        """The units that have left it since the start, warm-up included."""
        return self._total("shipped", self._outbound)


class Supplier(_Origin):
    """A site that sells to the chain. Get one from `Simulation.site`.

    Attributes:
        name: As in the `sites` table.
    """

    @property
    def open_units(self) -> float:
        """The units ordered from it, and not yet shipped."""
        return self._open_units(self._outbound, only_customers=False)


class _StockingSite(_Origin):
    @property
    def stocks(self) -> dict[str, Stock]:
        """Its stocks, by the name of the product."""
        rows = self._network.stocks.without_steps()
        numbers = rows.stock[rows.site == self._number]
        stocks = [Stock(self._context, number) for number in numbers.tolist()]
        return {stock.product: stock for stock in stocks}

    @property
    def backlog(self) -> float:
        """The units that it owes to customers, due or not."""
        return self._open_units(self._outbound, only_customers=True)

    @property
    def lines(self) -> dict[str, Line]:
        """Its lines, by name."""
        lines = self._network.lines
        found = {}
        for number in np.flatnonzero(lines.site == self._number).tolist():
            name = lines.line[number]
            found[name] = Line(self._context, number, name)
        return found


class Warehouse(_StockingSite):
    """A site that holds stock. Get one from `Simulation.site`.

    Attributes:
        name: As in the `sites` table.
    """


class Factory(_StockingSite):
    """A site that holds stock and makes goods. Get one from `Simulation.site`.

    Attributes:
        name: As in the `sites` table.
    """


class Customer(Site):
    """A site that buys from the chain. Get one from `Simulation.site`.

    Attributes:
        name: As in the `sites` table.
    """

    @property
    def _inbound(self) -> Array:
        return np.asarray(self._network.routes.destination == self._number)

    @property
    def backlog(self) -> float:
        """The units that it has ordered and that have yet to ship, due or not."""
        return self._open_units(self._inbound, only_customers=True)

    @property
    def ordered_units(self) -> float:
        """The units that it has ordered since the warm-up, and that are due before the horizon."""
        return self._total("prompt", self._inbound) + self._total("ordered", self._inbound)

    @property
    def filled_units(self) -> float:
        """Of `ordered_units`, those shipped on time so far."""
        return self._total("prompt", self._inbound) + self._total("filled", self._inbound)

    def order(self, product: str, units: float, due_in: float | None = None) -> None:
        """Places a customer order now, on the terms of the product's row in `demand`.

        Args:
            product: The name of the product.
            units: How many.
            due_in: The days until it is due to ship; by default as the terms say.

        Raises:
            InputError: If `demand` has no row for the customer and product, a number is out of
                range, or the run has reached its horizon.
        """
        terms = self._network.demand
        demand = row_of(terms.key, self._number, self._context.number("products", product))
        if demand < 0:
            raise InputError(
                f"{self.name} has no terms for {product}. "
                "Add a row to demand, with a quantity of 0."
            )
        if due_in is None:
            due = self._env.tick + int(ticks(terms.due_in[demand]))
        else:
            due = self._tick_after("due_in", due_in)
        units = as_amount("units", units)
        if units >= SMALLEST_ORDER:
            self._act(Verb.CUSTOMER_ORDER, demand, units, due)


_SITE_KINDS: dict[str, type[Site]] = {
    "supplier": Supplier,
    "factory": Factory,
    "warehouse": Warehouse,
    "customer": Customer,
}


def site_at(context: RunContext, number: int) -> Site:
    """The object for a row of the network's sites."""
    sites = context.network.sites
    kind = _SITE_KINDS[sites.kind[number]]
    return kind(context, number, sites.site[number])


def row_of(keys: Array, site: int, product: int) -> int:
    """The row for a site and a product in a table with these `keys`, or -1."""
    key = pair(np.array([site]), np.array([product]))
    return int(find(keys, key)[0])
