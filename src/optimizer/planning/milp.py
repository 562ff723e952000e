"""The lot-sizing MILP, in Pyomo: one function for each family of constraints."""

from collections import defaultdict
from typing import Any

import numpy as np
import pyomo.core as pyo

from optimizer.planning.problem import Problem

COSTS = ("setup_cost", "production_cost", "purchase_cost", "transport_cost", "holding_cost", "shortage_cost")
FLOOR_URGE = 0.3
"""A unit below a floor for a bucket weighs so much of a unit short, so that customers come first."""


def _ceilings(problem: Problem) -> np.ndarray:
    """For each product, no less than a plan could ever need of it from each bucket on."""
    network, demand, stocks, routings = problem.network, problem.demand, problem.network.stocks, problem.routings
    direct = np.zeros((len(network.products), problem.buckets))
    later = demand.units[:, ::-1].cumsum(axis=1)[:, ::-1]
    np.add.at(direct, stocks.product[demand.stock], np.where(demand.is_lost[:, None], later, later[:, :1]))
    np.add.at(direct, stocks.product, problem.floors.max(axis=1, keepdims=True))
    np.add.at(direct, routings.product, routings.min_batch[:, None])
    np.add.at(direct, problem.routes.product, (problem.routes.min_order + problem.routes.multiple)[:, None])
    waste = np.ones(len(network.products))
    np.maximum.at(waste, routings.product, 1 / routings.columns["yield"])
    np.maximum.at(waste, problem.routes.product, 1 / problem.routes.good_share)
    recipes: dict[tuple[int, int], float] = defaultdict(float)
    for _, product, component, quantity in network.needs.each("product", "component", "quantity"):
        recipes[product, component] = max(recipes[product, component], quantity)
    (products, components), quantities = np.array(list(recipes), int).reshape(-1, 2).T, np.array(list(recipes.values()))
    ceilings = passing = direct * waste[:, None]
    while passing.any():
        passing, used = np.zeros_like(passing), passing[products] * (quantities * waste[components])[:, None]
        np.add.at(passing, components, used)
        ceilings = ceilings + passing
    return np.asarray(ceilings)


class Milp:
    """`costs` holds the objective's rates and variables, by kind of cost."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, pyo.ConcreteModel()
        self.model.rules = pyo.ConstraintList()
        self.costs: dict[str, list[tuple[float, Any]]] = {name: [] for name in (*COSTS, "urge")}
        self.lots: list[tuple[int, int, Any, Any, float]] = []
        """Each supply with a yes-or-no: its product, bucket of arrival, amount, that choice, and its yield."""
        self._require = self.model.rules.add
        self._flows: dict[tuple[int, int], list[Any]] = defaultdict(list)
        self._supplied: dict[tuple[int, int], list[Any]] = defaultdict(list)
        self._lacking: dict[tuple[int, int], list[Any]] = defaultdict(list)
        self._ceilings = _ceilings(problem)
        self.places: dict[int, tuple[int, int, int]] = {}
        """Each variable's product, bucket and line, by its id."""
        for name in ("make", "move", "hold", "short", "below", "supplied", "lacking"):
            self.model.add_component(name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeReals))
        for name in ("setup", "batches", "order", "multiples"):
            self.model.add_component(name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeIntegers))
        self._make()
        self._move()
        self._serve()
        self._balance()
        self._tally()
        self.delivery_cost = float(problem.demand.delivery_cost @ problem.demand.units.sum(axis=1))
        terms = (rate * variable for terms in self.costs.values() for rate, variable in terms)
        self.model.cost = pyo.Objective(expr=pyo.quicksum(terms) + self.delivery_cost)

    def _new(self, family: Any, row: int, bucket: int, product: int, most: float | None = None, line: int = -1) -> Any:
        variable = family[row, bucket]
        variable.setub(most if most is None else float(most))
        self.places[id(variable)] = product, bucket, line
        return variable

    def _charge(self, name: str, rate: float, variable: Any) -> None:
        if rate:
            self.costs[name].append((float(rate), variable))

    def _make(self) -> None:
        problem, model, network = self.problem, self.model, self.problem.network
        needs, lines = defaultdict(list), network.lines
        for _, stock, component, quantity in network.needs.each("stock", "component_stock", "quantity"):
            needs[stock].append((component, quantity))
        work: dict[tuple[int, int], list[Any]] = defaultdict(list)
        columns = (
            "line",
            "stock",
            "product",
            "lag",
            "yield",
            "unit_time",
            "batch_time",
            "setup_time",
            "min_batch",
            "max_batch",
        )
        for number, (_, line, stock, product, lag, good, unit, batch, setup, least, most) in enumerate(
            problem.routings.each(*columns)
        ):
            costs = [problem.routings.columns[name][number] for name in ("unit_cost", "batch_cost", "setup_cost")]
            is_limited = not problem.routings.is_endless[number]
            counts_batches = most < np.inf and (least > 0 or (batch > 0 and (is_limited or costs[1] > 0)))
            is_lumpy = bool(costs[1] or costs[2] or least or (is_limited and (setup or batch)))
            for bucket in range(problem.first_free * bool(problem.planned[stock]), problem.buckets - lag):
                room = problem.capacity[line, bucket] - setup - batch if is_limited else np.inf
                ceiling = min(self._ceilings[product, bucket + lag], room / unit if unit else np.inf)
                if room < 0 or problem.machine_days[line, bucket] <= 0 or ceiling <= 1e-9 or ceiling < least:
                    continue
                units = self._new(model.make, number, bucket, product, ceiling, line)
                self._charge("production_cost", costs[0], units)
                self._flows[stock, bucket + lag].append(good * units)
                self._supplied[product, bucket + lag].append(good * units)
                for component, quantity in needs[stock]:
                    self._flows[component, bucket].append(-quantity * units)
                work[line, bucket].append(unit * units)
                if is_lumpy:
                    jobs = is_made = self._new(model.setup, number, bucket, product, 1, line)
                    self._require(units <= float(ceiling) * is_made)
                    if counts_batches:
                        jobs = self._new(model.batches, number, bucket, product, np.ceil(ceiling / most), line)
                        self._require(units <= most * jobs)
                    if least:
                        self._require(units >= least * jobs)
                    self._charge("setup_cost", costs[2], is_made)
                    self._charge("production_cost", costs[1], jobs)
                    work[line, bucket] += [setup * is_made, batch * jobs]
                    self.lots.append((product, bucket + lag, units, is_made, good))
        staffed: dict[tuple[int, int], list[Any]] = defaultdict(list)
        for (line, bucket), terms in work.items():
            if np.isfinite(room := problem.capacity[line, bucket]):
                self._require(pyo.quicksum(terms) <= float(room))
            if lines.crew[line] >= 0:
                staffed[lines.crew[line], bucket].append(
                    float(lines.crew_size[line] / problem.pace[line]) * pyo.quicksum(terms)
                )
        for place, terms in staffed.items():
            self._require(pyo.quicksum(terms) <= float(problem.crew_capacity[place]))

    def _move(self) -> None:
        """A move is numbered by the bucket that it arrives in."""
        problem, model, network = self.problem, self.model, self.problem.network
        stocks, shared = len(network.stocks), defaultdict[tuple[str, int, int], list[Any]](list)
        columns = "source", "buyer", "origin", "product", "lag", "good_share", "shipment_cost", "min_order", "multiple"
        for number, (_, source, buyer, origin, product, lag, good, fee, least, multiple) in enumerate(
            problem.routes.each(*columns)
        ):
            route = problem.routes[np.array([number])]
            first = max(int(np.ceil(route.shut_for[0] / problem.bucket - 1e-9)), problem.first_free * route.planned[0])
            for bucket in range(first + lag, problem.buckets):
                units = self._new(model.move, number, bucket, product)
                self._charge("purchase_cost", route.purchase_cost[0], units)
                self._charge("transport_cost", route.unit_cost[0] * good, units)
                # Of equally cheap lanes, the usual one.
                self._charge("urge", 1e-6 * problem.demand.worth[buyer] * (not route.first_choice[0]), units)
                self._flows[buyer, bucket].append(good * units)
                shared["site", origin, bucket - lag].append(float(network.products.load[product]) * units)
                if source < stocks:
                    self._flows[source, bucket - lag].append(-units)
                else:
                    self._supplied[product, bucket].append(good * units)
                    shared["supply", source - stocks, bucket - lag].append(units)
                if not route.planned[0] and route.share[0] < 1:
                    shared["split", buyer, bucket].append((units, float(route.share[0])))
                if multiple:
                    self._require(units == multiple * self._new(model.multiples, number, bucket, product))
                if fee or least:
                    is_ordered = self._new(model.order, number, bucket, product, 1)
                    self._require(units <= float(self._ceilings[product, bucket]) * is_ordered)
                    self._require(units >= least * is_ordered)
                    self._charge("transport_cost", fee, is_ordered)
                    if source >= stocks:
                        self.lots.append((product, bucket, units, is_ordered, good))
        for (kind, owner, bucket), terms in shared.items():
            if kind == "split":
                for units, share in terms[1:]:
                    self._require(terms[0][1] * units == share * terms[0][0])
            elif np.isfinite(
                rate := (network.sites.throughput if kind == "site" else network.supplies.capacity)[owner]
            ):
                self._require(pyo.quicksum(terms) <= float(rate * (problem.edges[bucket + 1] - problem.edges[bucket])))

    def _serve(self) -> None:
        """What is `short` is lost in the bucket, or still owed at its close."""
        problem, demand, products = self.problem, self.problem.demand, self.problem.network.stocks.product
        for kind, (stock, is_lost, units) in enumerate(
            zip(demand.stock.tolist(), demand.is_lost, demand.units.tolist(), strict=True)
        ):
            before = None
            for bucket, due in enumerate(units):
                if due <= 0 and before is None:
                    continue
                short = self._new(self.model.short, kind, bucket, products[stock], due if before is None else None)
                is_final = is_lost or bucket == problem.buckets - 1
                self._charge("shortage_cost", demand.short_cost[kind] + is_final * demand.price[kind], short)
                self._charge("transport_cost", -demand.delivery_cost[kind] * is_final, short)
                self._charge("urge", demand.urge[kind], short)
                self._flows[stock, bucket].append(short)
                (self._supplied if is_lost else self._lacking)[products[stock], bucket].append(short)
                if before is not None:
                    self._flows[stock, bucket].append(-before)
                    self._require(short <= before + due)
                before = None if is_lost else short
        if problem.fill_rate is not None and len(self.model.short):
            self._require(
                pyo.quicksum(self.model.short.values()) <= float((1 - problem.fill_rate) * demand.units.sum())
            )

    def _floor_urges(self) -> np.ndarray:
        """Enough to pay for a unit and, over the whole floor, for a setup."""
        problem, demand, stocks = self.problem, self.problem.demand, self.problem.network.stocks
        short, setup = np.zeros(len(problem.network.products)), np.zeros(len(stocks))
        np.maximum.at(short, stocks.product[demand.stock], demand.short_cost + demand.price + demand.urge)
        np.maximum.at(setup, problem.routings.stock, problem.routings.setup_cost)
        np.maximum.at(setup, problem.routes.buyer, problem.routes.shipment_cost)
        firm = demand.worth / 5 + 2 * setup / np.maximum(stocks.safety_stock, 1e-9)
        return np.asarray(
            np.maximum(
                FLOOR_URGE * short[stocks.product] + 2 * stocks.holding_cost * problem.bucket,
                firm * (stocks.safety_stock > 0) * problem.planned,
            )
        )

    def _balance(self) -> None:
        problem, stocks = self.problem, self.problem.network.stocks
        due, urges, lengths = np.zeros_like(problem.arriving), self._floor_urges(), np.diff(problem.edges)
        np.add.at(due, problem.demand.stock, problem.demand.units)
        for stock, product in enumerate(stocks.product.tolist()):
            before: Any = 0
            for bucket, (change, floor) in enumerate(
                zip((problem.arriving - due)[stock].tolist(), problem.floors[stock].tolist(), strict=True)
            ):
                held = self._new(self.model.hold, stock, bucket, product)
                self._charge("holding_cost", stocks.holding_cost[stock] * lengths[bucket], held)
                self._require(pyo.quicksum([before, -held, *self._flows[stock, bucket]]) == -change)
                if floor > 0:
                    below = self._new(self.model.below, stock, bucket, product, floor)
                    self._charge("urge", urges[stock], below)
                    self._require(held + below >= floor)
                    self._lacking[product, bucket].append(below)
                before = held

    def _tally(self) -> None:
        """For each product with lots, its supply so far and what it lacks, which the cuts are written in."""
        for product in {lot[0] for lot in self.lots}:
            before: Any = 0
            for bucket in range(self.problem.buckets):
                supplied, lacking = (
                    self._new(family, product, bucket, product) for family in (self.model.supplied, self.model.lacking)
                )
                self._require(pyo.quicksum([before, -supplied, *self._supplied[product, bucket]]) == 0)
                self._require(pyo.quicksum([-lacking, *self._lacking[product, bucket]]) == 0)
                before = supplied

    def requirements(self) -> np.ndarray:
        """What each product's supply must reach by each bucket for nothing to lack, its use as a component aside."""
        problem, product = self.problem, self.problem.network.stocks.product
        needed = np.zeros((len(problem.network.products), problem.buckets))
        np.add.at(needed, product[problem.demand.stock], problem.demand.units.cumsum(axis=1))
        np.add.at(needed, product, problem.floors - problem.arriving.cumsum(axis=1))
        return needed
