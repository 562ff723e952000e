"""Rounds the cumulative output of a plan that was solved in continuous quantities.

1. Every lot of a whole product is rounded down, which breaks no capacity. Lots that then miss
   the minimum of their lane or site get units back.
2. From the customers upstream, a stock that would then run short gets the units back, in its latest
   lots that have room for them. What those units take of other stocks is netted in their turn.
3. From the suppliers downstream, a lot whose inputs can't be had in time is cut.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from optimizer import solving
from optimizer.planning.columns import PlanColumns
from optimizer.planning.milp import Milp
from optimizer.planning.problem import Problem
from optimizer.planning.sources import components_by_stock

_NOISE = solving.TOLERANCE / 10
"""A lot may exceed a limit by so many units, which the solver still takes for none."""


class _Input(NamedTuple):
    """What a unit of a lot takes of a stock, in a bucket."""

    stock: int
    bucket: int
    quantity: float


class _Lot(NamedTuple):
    """A job or an order that the MILP has a column for, whether it is used or not.

    Attributes:
        column: Its units started or ordered.
        stock: What it supplies.
        arrival: In which bucket.
        good_share: The yield.
        step: What its units are a multiple of; 0 if anything goes.
        most: The most whole units that the line's machines can make side by side.
        inputs: The components of a job, or the origin's stock of a transfer.
    """

    column: int
    stock: int
    arrival: int
    good_share: float
    step: float
    most: float
    inputs: list[_Input]


def _jobs(milp: Milp, columns: PlanColumns) -> Iterator[_Lot]:
    problem = milp.problem
    routings = problem.routings
    components = components_by_stock(problem.network)
    steps = problem.whole[routings.stock].astype(float)
    most = _whole_units_on_machines(problem)
    for (routing, bucket), units in milp.model.make.items():
        stock = int(routings.stock[routing])
        yield _Lot(
            column=columns.number(units),
            stock=stock,
            arrival=bucket + int(routings.lag[routing]),
            good_share=routings.good_share[routing],
            step=steps[routing],
            most=most[routing, bucket],
            inputs=[_Input(each, bucket, quantity) for each, quantity in components[stock]],
        )


def _whole_units_on_machines(problem: Problem) -> np.ndarray:
    """By routing and bucket. Three machines with time for 16.7 units each make 48, not 50."""
    routings = problem.routings
    is_bound = problem.whole[routings.stock] & ~routings.is_unlimited & (routings.unit_time > 0)
    bound = routings[is_bound]
    fixed_time = bound.setup_time + bound.batch_time
    room = problem.capacity.machine_days[bound.line] - fixed_time[:, None]
    on_each = np.floor(room / bound.unit_time[:, None] + _NOISE).clip(0)
    # A crew may be all that limits a line with unlimited machines.
    machines = np.nan_to_num(problem.network.lines.machines[bound.line], posinf=1e9)

    most = np.full((len(routings), problem.buckets), np.inf)
    most[is_bound] = machines[:, None] * on_each
    return most


def _orders(milp: Milp, columns: PlanColumns) -> Iterator[_Lot]:
    problem = milp.problem
    routes = problem.routes
    steps = np.maximum(routes.multiple, problem.whole[routes.buyer])
    for (route, arrival), units in milp.model.move.items():
        departure = int(problem.departures[route, arrival])
        origin = _Input(int(routes.source_stock[route]), departure, quantity=1)
        yield _Lot(
            column=columns.number(units),
            stock=int(routes.buyer[route]),
            arrival=arrival,
            good_share=routes.good_share[route],
            step=steps[route],
            most=math.inf,
            inputs=[origin] if routes.from_stock[route] else [],
        )


class _Limits:
    """The lots' units, within the MILP's inequalities: capacities, setups and batch sizes."""

    def __init__(self, program: solving.Program, values: np.ndarray) -> None:
        is_inequality = program.row_low < program.row_high
        self._matrix = program.matrix[np.flatnonzero(is_inequality)].tocsc()
        self._matrix.eliminate_zeros()
        self._row_low = program.row_low[is_inequality]
        self._row_high = program.row_high[is_inequality]
        self._high = program.high
        self._activity = self._matrix @ values
        self.values = values.copy()

    def room(self, lot: _Lot, direction: int) -> float:
        """By how many units a lot can rise (1) or fall (-1), in whole steps."""
        rows, rates = self._entries(lot.column)
        rates = direction * rates
        bounds = np.where(rates > 0, self._row_high[rows], self._row_low[rows])
        by_rows = (bounds - self._activity[rows]) / rates
        units = self.values[lot.column]
        highest = min(self._high[lot.column], lot.most)
        by_bound = highest - units if direction > 0 else units
        return _steps_within(lot, by_rows.min(initial=by_bound))

    def add(self, column: int, units: float) -> None:
        rows, rates = self._entries(column)
        self._activity[rows] += rates * units
        self.values[column] += units

    def waive(self, column: int) -> None:
        """Drops the inequalities that a column is in."""
        rows, _ = self._entries(column)
        self._row_low[rows] = -np.inf
        self._row_high[rows] = np.inf

    def _entries(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        matrix = self._matrix
        entries = slice(matrix.indptr[column], matrix.indptr[column + 1])
        return matrix.indices[entries], matrix.data[entries]


def _steps_within(lot: _Lot, units: float) -> float:
    """The most that is a multiple of the lot's step, and no more than so many units."""
    units = max(units, 0.0)
    return lot.step * float(np.floor((units + _NOISE) / lot.step)) if lot.step else units


def _steps_covering(lot: _Lot, units: float) -> float:
    """The least that is a multiple of the lot's step, and no less than so many units."""
    return lot.step * math.ceil((units - _NOISE) / lot.step) if lot.step else units


class Netting:
    """One rounding of one solution.

    Attributes:
        in_steps: Whether each column is a lot that must be whole, or keep to a multiple.
        most: The highest value that each column may have once it is whole.
    """

    def __init__(self, milp: Milp, columns: PlanColumns, solved: np.ndarray) -> None:
        self._problem = problem = milp.problem
        self._solved = solved
        self._columns = columns
        self._minimums = milp.minimums
        self._lots = [*_jobs(milp, columns), *_orders(milp, columns)]
        self._limits = _Limits(columns.program, solved)
        self._held = columns.table(milp.model.hold, solved, len(problem.network.stocks))
        self._closing = self._held.copy()
        self._served = _served_so_far(milp, columns, solved)

        self.in_steps = np.zeros(len(columns), bool)
        self.most = columns.program.high.copy()
        self._supplying: dict[int, list[_Lot]] = defaultdict(list)
        self._drawing: dict[int, list[tuple[_Input, _Lot]]] = defaultdict(list)
        for lot in self._lots:
            self.in_steps[lot.column] = lot.step > 0
            self.most[lot.column] = min(self.most[lot.column], lot.most)
            self._supplying[lot.stock].append(lot)
            for each in lot.inputs:
                self._drawing[each.stock].append((each, lot))

    def run(self) -> np.ndarray:
        """The solution with its lots rounded. Its other columns are as they were."""
        for lot in self._lots:
            units = self._solved[lot.column]
            if lot.step and units:
                self._add(lot, _steps_within(lot, min(units, lot.most)) - units)
        self._meet_minimums()
        from_customers = np.argsort(self._problem.network.stocks.tier, kind="stable").tolist()
        for stock in from_customers:
            self._net(stock)
        # No minimum can be met with inputs that aren't there.
        for minimum in self._minimums:
            self._limits.waive(self._columns.number(minimum.under))
        for stock in reversed(from_customers):
            self._cut_users(stock)
        values = self._limits.values
        return np.where(self.in_steps, values.round(9), values)

    def _add(self, lot: _Lot, units: float) -> None:
        self._limits.add(lot.column, units)
        self._closing[lot.stock, lot.arrival :] += lot.good_share * units
        for stock, bucket, quantity in lot.inputs:
            self._closing[stock, bucket:] -= quantity * units

    def _meet_minimums(self) -> None:
        """Raises the lots that were rounded down most, until each sum is as the solution needs."""
        number = self._columns.number
        by_column = {lot.column: lot for lot in self._lots}
        for minimum in self._minimums:
            lots = [by_column[number(units)] for units in minimum.lots]
            missing = minimum.units - self._solved[number(minimum.under)]
            missing -= sum(lot.good_share * self._limits.values[lot.column] for lot in lots)
            for lot in sorted(lots, key=self._rounded_off, reverse=True):
                if missing <= solving.TOLERANCE:
                    break
                wanted = _steps_covering(lot, missing / lot.good_share)
                added = min(wanted, self._limits.room(lot, 1))
                self._add(lot, added)
                missing -= lot.good_share * added

    def _net(self, stock: int) -> None:
        """Keeps a stock from closing short, or a whole step above what the solution held."""
        problem = self._problem
        closing = self._closing[stock]
        held = self._held[stock]
        least = np.minimum(held, problem.floors[stock])
        waits = problem.demand.waits[problem.demand.stock == stock]
        loses_at_once = not (waits.any() or self._drawing[stock])

        by_arrival = defaultdict(list)
        for lot in sorted(self._supplying[stock], key=self._rounded_off):
            by_arrival[lot.arrival].append(lot)
        used: list[_Lot] = []
        unused: list[_Lot] = []
        for bucket in range(problem.buckets):
            for lot in by_arrival[bucket]:
                is_used = self._solved[lot.column] > solving.TOLERANCE
                (used if is_used else unused).append(lot)
                if is_used:
                    self._trim(lot, surplus=closing[bucket] - held[bucket])
            for lots in (used, unused):
                self._top_up(lots, closing[bucket:], least[bucket])
            if loses_at_once and closing[bucket] < 0:
                closing[bucket:] -= closing[bucket]

    def _rounded_off(self, lot: _Lot) -> float:
        return float(self._solved[lot.column] - self._limits.values[lot.column])

    def _trim(self, lot: _Lot, surplus: float) -> None:
        if surplus > solving.TOLERANCE:
            spare = _steps_within(lot, surplus / lot.good_share)
            self._add(lot, -min(spare, self._limits.room(lot, -1)))

    def _top_up(self, lots: list[_Lot], closing: np.ndarray, least: float) -> None:
        """Raises the last lots until the first `closing` is enough, and drops the full ones."""
        while lots and closing[0] < least - solving.TOLERANCE:
            lot = lots[-1]
            wanted = _steps_covering(lot, (least - closing[0]) / lot.good_share)
            room = self._limits.room(lot, 1)
            self._add(lot, min(wanted, room))
            if room < wanted:
                lots.pop()

    def _cut_users(self, stock: int) -> None:
        """Lowers the latest lots that draw on a stock, while it would close below 0."""
        closing = self._closing[stock]
        draws = sorted(self._drawing[stock], key=lambda draw: -draw[0].bucket)
        for bucket in np.flatnonzero(closing < -solving.TOLERANCE).tolist():
            for (_, drawn_in, quantity), lot in draws:
                if closing[bucket] >= -solving.TOLERANCE:
                    break
                if drawn_in > bucket or not (quantity and self._limits.values[lot.column]):
                    continue
                wanted = _steps_covering(lot, -closing[bucket] / quantity)
                self._add(lot, -min(wanted, self._limits.room(lot, -1)))
            self._drop_users(stock, bucket, draws)

    def _drop_users(self, stock: int, bucket: int, draws: list[tuple[_Input, _Lot]]) -> None:
        """Lots at their minimum go altogether, unless serving customers less would do."""
        for (_, drawn_in, quantity), lot in draws:
            if self._closing[stock, bucket] + self._served[stock, bucket] >= -solving.TOLERANCE:
                return
            if drawn_in <= bucket and quantity:
                self._add(lot, -self._limits.values[lot.column])


def _served_so_far(milp: Milp, columns: PlanColumns, solved: np.ndarray) -> np.ndarray:
    """What each stock has given its customers by the close of each bucket."""
    problem = milp.problem
    demand = problem.demand
    lost = columns.table(milp.model.lost, solved, len(demand.stock))
    late = columns.table(milp.model.late, solved, len(demand.stock))
    served = np.zeros_like(problem.arriving)
    np.add.at(served, demand.stock, (demand.units - lost).cumsum(axis=1) - late)
    return served
