"""The chain as SimPy processes see it. Readings are properties; actions take effect at once; the rest are events."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import simpy

from twin.clock import DAY, MAX_DAYS, ticks
from twin.faults import CellError, InputError
from twin.kernel import SMALLEST_ORDER
from twin.kernel.codes import PolicyCode, Sequencing, Verb
from twin.network import Effect, Target, find, find_reach, find_target, pair
from twin.simulation.arguments import as_amount, as_number
from twin.simulation.signals import with_tolerance
from twin.simulation.timeline import Episode

if TYPE_CHECKING:
    from twin.simulation.simulation import Simulation


class _Part:
    """A row of one of the network's tables, in one simulation."""

    _table: ClassVar[str]

    def __init__(self, simulation: "Simulation", number: int, name: str) -> None:
        self._simulation = simulation
        self._number = int(number)
        self.name = name
        self._env = simulation.env
        self._network = simulation.model.network

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @property
    def _row(self) -> Any:
        return self._env.engine.row(self._table, self._number)

    def _cell(self, column: str) -> Any:
        return getattr(self._network, self._table).columns[column][self._number]

    def _require_time(self) -> None:
        if self._env.now >= self._env.horizon:
            raise InputError("The run has reached its horizon, so nothing more can be done in it.")

    def _tick_after(self, name: str, days: float) -> int:
        delay = self._env.as_delay(name, days)
        if delay < 0:
            raise InputError(f"{name} is {days}. Give a number from 0 up.")
        return self._env.tick_after(delay)

    def _act(self, verb: Verb, subject: int, amount: float = 0.0, time: int = 0) -> None:
        self._require_time()
        self._env.engine.queue(verb, subject, amount, time)
        self._env.act()


class _Disruptable(_Part):
    def _target(self) -> Target:
        return Target(
            self._table[:-1], np.arange(len(getattr(self._network, self._table))) == self._number
        )

    def disrupt(
        self,
        factor: float = 0.0,
        duration: float = math.inf,
        effect: str = "capacity",
        product: str = "*",
        ramp: float = 0.0,
    ) -> simpy.Process:
        """Starts a disruption now; a factor above 1 is a boost. Yield the result to await its end."""
        if effect not in ("capacity", "stock", "time", "cost"):
            raise InputError(
                f"A process can disrupt capacity, stock, time or cost, not {effect!r}."
            )
        factor = as_amount("factor", factor)
        ramp = as_amount("ramp", ramp, most=MAX_DAYS)
        try:
            reach = find_reach(self._network, self._target(), product, effect, factor)
        except CellError as error:
            raise InputError(f"{self.name}: {error}") from None
        self._require_time()
        end = self._tick_after("duration", 0 if effect == "stock" else duration)
        episode = Episode.of(
            self.name, Effect(self.name, effect, factor, ramp, reach), self._env.tick, end
        )
        return self._simulation._conditions.disrupt([episode])


class Targeted(_Disruptable):
    """Whatever a disruption's target names."""

    def __init__(self, simulation: "Simulation", target: str) -> None:
        super().__init__(simulation, 0, target)

    def _target(self) -> Target:
        return find_target(self._network, self.name)


class Stock(_Part):
    """A product at a factory or warehouse."""

    _table = "stocks"

    @property
    def site(self) -> Any:
        return self._simulation.site(self._network.sites.site[self._cell("site")])

    @property
    def product(self) -> str:
        return str(self._network.products.product[self._cell("product")])

    @property
    def on_hand(self) -> float:
        return float(self._row["on_hand"]["amount"])

    @property
    def on_order(self) -> float:
        """Ordered, in production or in transit, at its expected good output."""
        return max(float(self._row["on_order"]), 0.0)

    @property
    def position(self) -> float:
        return float(self._row["position"])

    @property
    def owed(self) -> float:
        """To waiting orders, and to jobs not yet started."""
        return max(self.on_hand + self.on_order - self.position, 0.0)

    @property
    def daily_demand(self) -> float:
        """The mean, passed up through lanes and BOMs, before profiles."""
        return float(self._cell("demand_rate"))

    def order(self, units: float, source: str | None = None, mode: str | None = None) -> None:
        """Orders good units as the policy would, or from the site or line named `source`."""
        network = self._network
        row = self._row
        units = as_amount("units", units)
        if units == 0:
            return
        routes = range(row["first_route"], row["end_route"])
        routings = range(row["first_routing"], row["end_routing"])
        if source is None and mode is None and (routes or routings):
            return self._act(Verb.REPLENISH, self._number, units)
        lines = {
            network.lines.line[network.routings.line[routing]]: routing for routing in routings
        }
        if source in lines:
            return self._act(
                Verb.MAKE_ON_LINE,
                lines[source],
                units / self._env.engine.row("routings", lines[source])["mean_yield"],
            )
        origins = {route: network.sites.site[network.routes.origin[route]] for route in routes}
        for route, origin in origins.items():
            if source in (None, origin) and mode in (None, network.routes.mode[route]):
                supply = network.routes.source[route] - len(network.stocks)
                good_share = network.supplies.columns["yield"][supply].mean if supply >= 0 else 1
                return self._act(Verb.ORDER_ON_ROUTE, route, units / good_share)
        known = ", ".join(sorted({*lines, *origins.values()})) or "none"
        way = (source or "anywhere") + (f" by {mode}" if mode else "")
        raise InputError(f"{self.name} can't be ordered from {way}. Its sources: {known}.")

    def falls_below(self, level: float) -> simpy.Event:
        """When the stock on hand next crosses from `level` or more to less."""
        return self._simulation._signals.crossing(
            self._number, "on_hand_gauge", 1, with_tolerance(level, -1)
        )

    def runs_out(self) -> simpy.Event:
        return self._simulation._signals.crossing(
            self._number, "on_hand_gauge", 1, with_tolerance(0, 1)
        )

    def rises_above(self, level: float) -> simpy.Event:
        return self._simulation._signals.crossing(
            self._number, "on_hand_gauge", -1, with_tolerance(level, 1)
        )

    def position_falls_below(self, level: float) -> simpy.Event:
        return self._simulation._signals.crossing(
            self._number, "position_gauge", 1, with_tolerance(level, -1)
        )

    def review(self, at_or_below: float = math.inf) -> simpy.Event:
        """The next review that finds the position at or below a level, in the very turn that a built-in policy has."""
        if self._row["policy"] != PolicyCode.CUSTOM:
            raise InputError(
                f"{self.name} is reviewed by its own policy. Set its policy to custom."
            )
        return self._simulation._signals.review(self._number, as_number("at_or_below", at_or_below))


@dataclass(frozen=True)
class Job:
    """A batch that a line could start now. `due` and `ordered` are in days."""

    product: str
    quantity: float
    due: float
    ordered: float


class Line(_Disruptable):
    _table = "lines"

    @property
    def machines(self) -> float:
        return float(self._row["machines"])

    @property
    def busy_machines(self) -> int:
        """Running or setting up."""
        return int(self._row["running"] + self._row["in_setup"])

    @property
    def broken_machines(self) -> int:
        return int(self._row["in_repair"])

    @property
    def is_open(self) -> bool:
        return bool(
            self._env.engine.row("calendars", self._row["calendar"])["is_open"]
            and self._row["speed"] > 0
        )

    @property
    def ready_jobs(self) -> list[Job]:
        """For each product, the next batch if it could start now, oldest first."""
        return list(self._survey())

    def _require_custom(self) -> None:
        if self._row["sequencing"] != Sequencing.CUSTOM:
            raise InputError(f"{self.name} picks its own jobs. Set its sequencing to custom.")

    def _survey(self) -> dict[Job, int]:
        self._require_custom()
        self._act(Verb.SURVEY, self._number)
        engine = self._env.engine
        network = self._network
        jobs = {}
        routings = engine["routings"]
        ready = np.flatnonzero(
            routings["queued"] & (routings["line"] == self._number) & self._row["can_start"]
        )
        for routing in ready[np.argsort(routings["serial"][ready])]:
            receipt = engine.row(
                "receipts", engine.row("jobs", routings["next_job"][routing])["receipt"]
            )
            product = network.products.product[network.routings.product[routing]]
            units = float(routings["next_units"][routing])
            jobs[Job(product, units, int(receipt["due"]) / DAY, int(receipt["placed"]) / DAY)] = (
                int(routing)
            )
        return jobs

    def dispatch(self) -> simpy.Event:
        """When a machine is free and a job is ready. If none is started, the line asks again at its next change."""
        self._require_custom()
        return self._simulation._signals.dispatch(self._number)

    def start(self, job: Job) -> None:
        if (routing := self._survey().get(job)) is None:
            raise InputError(f"{self.name} can't start {job} now. Pick one of its ready_jobs.")
        self._act(Verb.START_JOB, routing)


class Lane(_Disruptable):
    _table = "lanes"

    def _target(self) -> Target:
        return Target("lane", self._network.routes.lane == self._number)

    @property
    def waiting_load(self) -> float:
        """On the dock."""
        return float(self._row["load"])

    @property
    def shipped_units(self) -> float:
        return float(self._env.engine["routes"]["shipped"][self._target().chosen].sum())

    def send(self) -> None:
        """Lets what is on the dock leave without waiting for `min_load`, as vehicles and calendars allow."""
        self._act(Verb.SEND_NOW, self._number)


class Site(_Disruptable):
    _table = "sites"

    @property
    def is_shut(self) -> bool:
        return self._number in self._simulation._conditions.shut_sites

    @property
    def is_open(self) -> bool:
        """Neither shut nor outside its hours."""
        return (
            bool(self._env.engine.row("calendars", self._row["calendar"])["is_open"])
            and not self.is_shut
        )

    def shuts(self) -> simpy.Event:
        return self._simulation._signals.wait("shuts", self._number)

    def reopens(self) -> simpy.Event:
        return self._simulation._signals.wait("reopens", self._number)

    def _routes_total(self, end: str, field: str) -> float:
        return float(
            self._env.engine["routes"][field][
                self._network.routes.columns[end] == self._number
            ].sum()
        )

    def _waiting_units(self, end: str, of_customers: bool) -> float:
        orders = self._env.engine["orders"]
        orders = orders[
            (orders["units"] > 0) & ((orders["customer_order"] >= 0) | (not of_customers))
        ]
        return float(
            orders["units"][
                self._network.routes.columns[end][orders["route"]] == self._number
            ].sum()
        )


class _Origin(Site):
    @property
    def shipped_units(self) -> float:
        return self._routes_total("origin", "shipped")


class Supplier(_Origin):
    @property
    def open_units(self) -> float:
        """Ordered from it, and not yet shipped."""
        return self._waiting_units("origin", of_customers=False)


class _Store(_Origin):
    @property
    def stocks(self) -> dict[str, Stock]:
        """By product."""
        products = self._network.products.product[
            self._network.stocks.product[self._network.stocks.site == self._number]
        ]
        return {product: self._simulation.stock(self.name, product) for product in products}

    @property
    def backlog(self) -> float:
        """Owed to customers."""
        return self._waiting_units("origin", of_customers=True)

    @property
    def lines(self) -> dict[str, Line]:
        names = self._network.lines.line[self._network.lines.site == self._number]
        return {name: self._simulation.line(name, self.name) for name in names}


class Warehouse(_Store):
    """A site that holds stock."""


class Factory(_Store):
    """A site that holds stock and makes goods."""


class Customer(Site):
    @property
    def backlog(self) -> float:
        return self._waiting_units("destination", of_customers=True)

    @property
    def ordered_units(self) -> float:
        """Since the warm-up, in orders that are due before the horizon."""
        return self._routes_total("destination", "ordered")

    @property
    def filled_units(self) -> float:
        """Of `ordered_units`, those shipped on time so far."""
        return self._routes_total("destination", "filled")

    def order(self, product: str, units: float, due_in: float | None = None) -> None:
        """Places an order, on the terms in `demand`."""
        network = self._network
        key = pair(
            np.array([self._number]), np.array([self._simulation._number("products", product)])
        )
        if (demand := int(find(network.demand.key, key)[0])) < 0:
            raise InputError(
                f"{self.name} has no terms for {product}. Add a row to demand, with a quantity of 0."
            )
        if due_in is None:
            due = self._env.tick + int(ticks(network.demand.due_in[demand]))
        else:
            due = self._tick_after("due_in", due_in)
        units = as_amount("units", units)
        if units >= SMALLEST_ORDER:
            self._act(Verb.CUSTOMER_ORDER, demand, units, due)


SITE_KINDS: dict[str, type[Site]] = {
    "supplier": Supplier,
    "factory": Factory,
    "warehouse": Warehouse,
    "customer": Customer,
}
