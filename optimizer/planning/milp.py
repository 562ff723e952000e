"""The lot-sizing MILP, in Pyomo: one function for each family of constraints."""

from collections import defaultdict
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyomo.core as pyo

from optimizer.planning.bounds import floor_urges, product_ceilings
from optimizer.planning.problem import Problem

COSTS = (
    "setup_cost",
    "production_cost",
    "purchase_cost",
    "transport_cost",
    "holding_cost",
    "shortage_cost",
)

Terms = dict[tuple[int, int], list[Any]]
"""By a row of some table, and a bucket."""


def _records(rows: Any) -> list[SimpleNamespace]:
    names = ["good" if name == "yield" else name for name in rows.columns]
    return [
        SimpleNamespace(**dict(zip(names, cells, strict=True)), index=index)
        for index, (_, *cells) in enumerate(rows.each(*rows.columns))
    ]


class Milp:
    """`costs` holds the objective's rates and variables, by kind of cost."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.model = problem, pyo.ConcreteModel()
        self.model.rules = pyo.ConstraintList()
        self.costs: dict[str, list[tuple[float, Any]]] = {name: [] for name in (*COSTS, "urge")}
        self.lots: list[tuple[int, int, Any, Any, float]] = []
        """Each supply with a yes-or-no: its product, bucket of arrival, amount, that choice, and its yield."""
        self._require = self.model.rules.add
        self._flows: Terms = defaultdict(list)
        self._supplied: Terms = defaultdict(list)
        self._lacking: Terms = defaultdict(list)
        self._loads: Terms = defaultdict(list)
        self._ceilings = product_ceilings(problem)
        self.places: dict[int, tuple[int, int, int]] = {}
        """Each variable's product, bucket and line, by its id."""
        for name in (
            "make",
            "move",
            "hold",
            "lost",
            "late",
            "below",
            "spare",
            "supplied",
            "lacking",
        ):
            self.model.add_component(
                name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeReals)
            )
        for name in ("setup", "spread", "batches", "order", "multiples"):
            self.model.add_component(
                name, pyo.Var(pyo.Any, dense=False, within=pyo.NonNegativeIntegers)
            )
        self._make()
        self._move()
        self._serve()
        self._limit_rate(self._loads, problem.throughput)
        self._balance()
        self._tally()
        demand = problem.demand
        self.fixed_costs = {
            "transport_cost": float(demand.delivery_cost @ demand.units.sum(axis=1)),
            "shortage_cost": float((demand.lost_cost + demand.price) @ demand.missed),
        }
        terms = (rate * variable for terms in self.costs.values() for rate, variable in terms)
        self.model.cost = pyo.Objective(expr=pyo.quicksum(terms) + sum(self.fixed_costs.values()))

    def _new(
        self,
        family: Any,
        row: int,
        bucket: int,
        product: int,
        most: float | None = None,
        line: int = -1,
    ) -> Any:
        variable = family[row, bucket]
        variable.setub(most if most is None else float(most))
        self.places[id(variable)] = product, bucket, line
        return variable

    def _charge(self, name: str, rate: float, variable: Any) -> None:
        if rate:
            self.costs[name].append((float(rate), variable))

    def _make(self) -> None:
        problem, needs = self.problem, defaultdict(list)
        work: Terms = defaultdict(list)
        for _, stock, component, quantity in problem.network.needs.each(
            "stock", "component_stock", "quantity"
        ):
            needs[stock].append((component, quantity))
        for routing in _records(problem.routings):
            line, product = routing.line, routing.product
            for bucket in range(
                problem.first_free * bool(problem.planned[routing.stock]),
                problem.buckets - routing.lag,
            ):
                if not (most := self._most_made(routing, bucket)):
                    continue
                units = self._new(self.model.make, routing.index, bucket, product, most, line)
                self._charge("production_cost", routing.unit_cost, units)
                self._flows[routing.stock, bucket + routing.lag].append(routing.good * units)
                self._supplied[product, bucket + routing.lag].append(routing.good * units)
                for component, quantity in needs[routing.stock]:
                    self._flows[component, bucket].append(-quantity * units)
                work[line, bucket] += [
                    routing.unit_time * units,
                    *self._lot(routing, bucket, units),
                ]
        self._limit_work(work)

    def _most_made(self, routing: SimpleNamespace, bucket: int) -> float:
        capacity = np.inf if routing.is_endless else self.problem.capacity[routing.line, bucket]
        room = capacity - routing.setup_time - routing.batch_time
        if room < 0 or self.problem.machine_days[routing.line, bucket] <= 0:
            return 0.0
        most = self._ceilings[routing.product, bucket + routing.lag]
        most = min(most, room / routing.unit_time) if routing.unit_time else most
        return float(most) if most > 1e-9 and most >= routing.min_batch else 0.0

    def _lot(self, routing: SimpleNamespace, bucket: int, units: Any) -> list[Any]:
        """The setup and the batches, where those matter. Returns the time that they take."""
        has_batches = (
            routing.min_batch
            or routing.batch_cost
            or (routing.batch_time and not routing.is_endless)
        )
        if not (
            has_batches or routing.setup_cost or (routing.setup_time and not routing.is_endless)
        ):
            return []
        place = routing.index, bucket, routing.product
        jobs = is_made = self._new(self.model.setup, *place, 1, routing.line)
        self._require(units <= units.ub * is_made)
        if has_batches and routing.max_batch < np.inf:
            jobs = self._new(
                self.model.batches, *place, np.ceil(units.ub / routing.max_batch), routing.line
            )
            self._require(units <= routing.max_batch * jobs)
        if routing.min_batch:
            self._require(units >= routing.min_batch * jobs)
        self._charge("setup_cost", routing.setup_cost, is_made)
        self._charge("production_cost", routing.batch_cost, jobs)
        self.lots.append((routing.product, bucket + routing.lag, units, is_made, routing.good))
        machines = is_made + self._further_machines(routing, bucket, units, is_made, jobs)
        return [routing.setup_time * machines, routing.batch_time * jobs]

    def _further_machines(
        self, routing: SimpleNamespace, bucket: int, units: Any, is_made: Any, jobs: Any
    ) -> Any:
        """A lot that is too long for one machine takes the time of a setup on each."""
        machines = self.problem.network.lines.machines[routing.line]
        room = float(self.problem.machine_days[routing.line, bucket]) - routing.setup_time
        longest = routing.unit_time * units.ub + routing.batch_time * jobs.ub
        if not (1 < machines < np.inf and routing.setup_time and longest > room):
            return 0
        further = self._new(
            self.model.spread, routing.index, bucket, routing.product, machines - 1, routing.line
        )
        self._require(
            routing.unit_time * units + routing.batch_time * jobs <= room * (is_made + further)
        )
        return further

    def _limit_work(self, work: Terms) -> None:
        problem, lines, staffed = self.problem, self.problem.network.lines, defaultdict(list)
        for (line, bucket), terms in work.items():
            if np.isfinite(room := problem.capacity[line, bucket]):
                self._require(pyo.quicksum(terms) <= float(room))
            if lines.crew[line] >= 0:
                machine_days = pyo.quicksum(terms) / float(problem.pace[line])
                staffed[lines.crew[line], bucket].append(
                    (float(lines.crew_size[line]), machine_days)
                )
        for (crew, bucket), teams in staffed.items():
            size, days = (
                problem.network.crews.columns["size"][crew],
                problem.crew_days[crew, bucket],
            )
            self._require(
                pyo.quicksum(people * time for people, time in teams) <= float(size * days)
            )
            # Only whole teams can work: three people run one machine that takes two.
            for team in {people for people, _ in teams if size / people % 1 > 1e-9}:
                counted = (np.floor(people / team + 1e-9).item() * time for people, time in teams)
                self._require(pyo.quicksum(counted) <= float(np.floor(size / team + 1e-9) * days))

    def _move(self) -> None:
        """A move is numbered by the bucket that it arrives in."""
        problem, network = self.problem, self.problem.network
        bought, splits = defaultdict(list), defaultdict(list)
        for route in _records(problem.routes):
            first = max(
                int(np.ceil(route.shut_for / problem.bucket - 1e-9)),
                problem.first_free * route.planned,
            )
            for bucket in range(first + route.lag, problem.buckets):
                units = self._order(route, bucket)
                self._flows[route.buyer, bucket].append(route.good_share * units)
                self._ship(route.origin, route.product, bucket - route.lag, units)
                if (supply := route.source - len(network.stocks)) < 0:
                    self._flows[route.source, bucket - route.lag].append(-units)
                else:
                    self._supplied[route.product, bucket].append(route.good_share * units)
                    bought[supply, bucket - route.lag].append(units)
                if not route.planned and route.share < 1:
                    splits[route.buyer, bucket].append((units, route.share))
        self._limit_rate(bought, network.supplies.capacity[:, None] * np.diff(problem.edges))
        for (leader, leading_share), *others in splits.values():
            for units, share in others:
                self._require(leading_share * units == share * leader)

    def _order(self, route: SimpleNamespace, bucket: int) -> Any:
        problem, place = self.problem, (route.index, bucket, route.product)
        units = self._new(self.model.move, *place)
        self._charge("purchase_cost", route.purchase_cost, units)
        self._charge("transport_cost", route.unit_cost * route.good_share, units)
        # Of equally cheap lanes, the usual one.
        self._charge(
            "urge", 1e-6 * problem.demand.worth[route.buyer] * (not route.first_choice), units
        )
        if route.multiple:
            self._require(units == route.multiple * self._new(self.model.multiples, *place))
        if route.shipment_cost or route.min_order:
            is_ordered = self._new(self.model.order, *place, 1)
            self._require(units <= float(self._ceilings[route.product, bucket]) * is_ordered)
            self._require(units >= route.min_order * is_ordered)
            self._charge("transport_cost", route.shipment_cost, is_ordered)
            if route.source >= len(problem.network.stocks):
                self.lots.append((route.product, bucket, units, is_ordered, route.good_share))
        return units

    def _ship(self, site: int, product: int, bucket: int, units: Any) -> None:
        network = self.problem.network
        if network.sites.throughput[site] < np.inf and (
            load := float(network.products.load[product])
        ):
            self._loads[site, bucket].append(load * units)

    def _limit_rate(self, amounts: Terms, most: np.ndarray) -> None:
        for place, terms in amounts.items():
            if np.isfinite(most[place]):
                self._require(pyo.quicksum(terms) <= float(most[place]))

    def _serve(self) -> None:
        """Of a bucket's demand some is `lost`; and `late` is all that is still owed at its close."""
        problem, demand, stocks = self.problem, self.problem.demand, self.problem.network.stocks
        unfilled, timely = [], demand.timely
        for kind, (stock, units) in enumerate(
            zip(demand.stock.tolist(), demand.units.tolist(), strict=True)
        ):
            before: Any = 0
            for bucket, due in enumerate(units):
                owed = sum(units[max(bucket + 1 - demand.waits[kind], 0) : bucket + 1])
                lost = (
                    self._lose(kind, bucket, due)
                    if due > 0 and demand.waits[kind] < problem.buckets
                    else 0
                )
                late = self._owe(kind, bucket, owed) if owed > 0 else 0
                if due > 0 or owed > 0 or not isinstance(before, int):
                    self._flows[stock, bucket].append(lost + late - before)
                    self._ship(
                        stocks.site[stock],
                        stocks.product[stock],
                        bucket,
                        due + before - lost - late,
                    )
                    if owed > 0:
                        self._require(lost + late <= due + before)
                    is_given_up = timely[kind, bucket] <= 0 or (kind, bucket) in problem.given_up
                    unfilled.append(float(timely[kind, bucket]) if is_given_up else lost + late)
                before = late
        if problem.fill_rate is not None:
            self._limit_shortage(unfilled, problem.fill_rate)

    def _limit_shortage(self, unfilled: list[Any], fill_rate: float) -> None:
        """Older orders go first, so all that is owed counts against a bucket, unless it is given up whole."""
        demand, spare = self.problem.demand, self._new(self.model.spare, 0, 0, 0)
        allowed = (1 - fill_rate) * (
            demand.units.sum() + demand.missed.sum()
        ) - demand.overdue.sum()
        self._require(pyo.quicksum([spare, *unfilled]) == float(allowed))

    def _lose(self, kind: int, bucket: int, most: float) -> Any:
        demand = self.problem.demand
        product = self.problem.network.stocks.product[demand.stock[kind]]
        lost = self._new(self.model.lost, kind, bucket, product, most)
        self._charge("shortage_cost", demand.lost_cost[kind] + demand.price[kind], lost)
        self._charge("transport_cost", -demand.delivery_cost[kind], lost)
        self._charge("urge", demand.lost_urge[kind], lost)
        self._supplied[product, bucket].append(lost)
        return lost

    def _owe(self, kind: int, bucket: int, most: float) -> Any:
        demand, is_final = self.problem.demand, bucket == self.problem.buckets - 1
        product = self.problem.network.stocks.product[demand.stock[kind]]
        late = self._new(self.model.late, kind, bucket, product, most)
        self._charge("shortage_cost", demand.late_cost[kind] + is_final * demand.price[kind], late)
        self._charge("transport_cost", -demand.delivery_cost[kind] * is_final, late)
        self._charge("urge", demand.late_urge[kind], late)
        self._lacking[product, bucket].append(late)
        return late

    def _balance(self) -> None:
        problem, stocks = self.problem, self.problem.network.stocks
        due, urges, lengths = (
            np.zeros_like(problem.arriving),
            floor_urges(problem),
            np.diff(problem.edges),
        )
        np.add.at(due, problem.demand.stock, problem.demand.units)
        for stock, product in enumerate(stocks.product.tolist()):
            before: Any = 0
            for bucket, (change, floor) in enumerate(
                zip(
                    (problem.arriving - due)[stock].tolist(),
                    problem.floors[stock].tolist(),
                    strict=True,
                )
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
                    self._new(family, product, bucket, product)
                    for family in (self.model.supplied, self.model.lacking)
                )
                self._require(
                    pyo.quicksum([before, -supplied, *self._supplied[product, bucket]]) == 0
                )
                self._require(pyo.quicksum([-lacking, *self._lacking[product, bucket]]) == 0)
                before = supplied
