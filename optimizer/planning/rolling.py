"""The rolling planner: a SimPy process, installed under the name `planner`."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import simpy

import twin
from optimizer.goal import require_cost_of_shortage
from optimizer.planning.allowances import Allowances
from optimizer.planning.optimise import solve
from optimizer.planning.problem import Problem
from optimizer.planning.progress import SearchLimits
from twin import toolkit

Process = Generator[simpy.Event, object, None]
LOOKS_AHEAD = 10
"""Buckets, beyond the chain's lead time."""
GAP = 0.01


def planner(
    sim: twin.Simulation,
    every: float | str = 7,
    bucket: float | str | None = None,
    horizon: float | str | None = None,
    frozen: float | str | None = None,
    safety_time: float | str = 0,
    outage: float | str | None = None,
    effort: int = 2,
    log: list[pd.DataFrame] | None = None,
) -> Process:
    """Replans the stocks whose policy is `plan` every so often, from what can be known then.

    A scenario starts it with `processes: {planner: {every: 7}}`. Each length of time is in days, or
    text such as "1 w".

    Args:
        sim: The simulation to plan for.
        every: The time between plans, in whole buckets.
        bucket: The length of a period. By default `every`.
        horizon: How far a plan looks. By default the chain's lead time, and ten times `every`.
        frozen: What a plan starts within this is firm. In whole buckets; by default `every`.
        safety_time: How long before its demand supply should be in stock.
        outage: How much longer what is shut is taken to stay so, unless it has been shut for
            longer than that already. By default three times `every`.
        effort: The steps of improvement for each plan. They replace a time limit, so that a
            replication repeats exactly.
        log: A list to append each plan's firm rows to.

    Returns:
        The process, for `sim.env.process`.

    Raises:
        InputError: Once it starts, if the settings don't fit each other, no stock has the policy
            `plan`, the model has a `plan` table, or not serving customers costs nothing.
    """
    model = sim.model
    period = model.duration(every)
    width = _days(model, bucket, default=period)
    usual_horizon = model.longest_lead_time() + LOOKS_AHEAD * max(width, period)
    settings = _PlannerSettings(
        every=period,
        bucket=width,
        horizon=_days(model, horizon, default=usual_horizon),
        frozen=_days(model, frozen, default=period),
        safety_time=model.duration(safety_time),
        outage=_days(model, outage, default=3 * period),
        effort=effort,
        log=log,
    )
    settings.check()
    _check_model(model)
    yield from _RollingPlanner(sim, settings).run()


def _days(model: twin.Model, given: float | str | None, default: float) -> float:
    return default if given is None else model.duration(given)


@dataclass(frozen=True)
class _PlannerSettings:
    """The arguments of `planner`, in days."""

    every: float
    bucket: float
    horizon: float
    frozen: float
    safety_time: float
    outage: float
    effort: int
    log: list[pd.DataFrame] | None

    def check(self) -> None:
        """They may come from a scenario file, and so be of any type."""
        is_ordered = 0 < self.bucket <= self.every <= self.frozen <= self.horizon
        if not (is_ordered and self._is_whole(self.every) and self._is_whole(self.frozen)):
            raise twin.InputError(
                "The planner needs 0 < every ≤ frozen ≤ horizon, "
                "with every and frozen in whole buckets."
            )
        are_typed = isinstance(self.effort, int) and isinstance(self.log, list | None)
        if not are_typed or min(self.effort, self.safety_time, self.outage) < 0:
            raise twin.InputError(
                "The planner's safety_time, outage and effort are 0 or more, "
                "and only Python gives a log."
            )

    def _is_whole(self, days: float) -> bool:
        return abs(math.remainder(days, self.bucket)) <= 1e-9


def _check_model(model: twin.Model) -> None:
    if not (model.network.stocks.policy == "plan").any():
        raise twin.InputError(
            "The planner has nothing to plan. "
            "Give the stocks that it should supply the policy plan."
        )
    if len(model.network.plan):
        raise twin.InputError(
            "The planner makes its own plan. Remove the plan table, or move its rows to pipeline."
        )
    require_cost_of_shortage(model)


class _FirmOrder(NamedTuple):
    """A row of a plan that later plans must keep, with the columns of `schedule`."""

    start: float
    end: float
    stock: int
    product: str
    quantity: float
    good_units: float
    routing: int
    route: int
    line: str
    step: str
    origin: str
    mode: str


class _RollingPlanner:
    """Plans, releases what falls due before the next plan, and plans again."""

    def __init__(self, sim: twin.Simulation, settings: _PlannerSettings) -> None:
        self._sim = sim
        self._network = sim.model.network
        self._settings = settings
        self._unreleased: list[_FirmOrder] = []
        self._firm_until = 0.0
        self._last_undisrupted = 0.0

    def run(self) -> Process:
        """Until the horizon."""
        env = self._sim.env
        while env.now < env.horizon - 1e-9:
            self._replan()
            next_plan = min(env.now + self._settings.every, env.horizon)
            while self._unreleased and self._unreleased[0].start < next_plan - 1e-9:
                yield self._wait_until(self._unreleased[0].start)
                self._release(self._unreleased.pop(0))
            yield self._wait_until(next_plan)

    def _wait_until(self, moment: float) -> simpy.Event:
        env = self._sim.env
        return env.timeout(max(moment - env.now, 0))

    def _replan(self) -> None:
        settings = self._settings
        rows = solve(self._pose(), SearchLimits(gap=GAP, steps=settings.effort)).rows
        self._firm_until = self._sim.env.now + settings.frozen
        firm = rows[rows.start < self._firm_until - 1e-9]
        if settings.log is not None:
            settings.log.append(firm)
        cells = firm[list(_FirmOrder._fields)].itertuples(index=False)
        self._unreleased += map(_FirmOrder._make, cells)
        self._unreleased.sort(key=lambda order: order.start)

    def _pose(self) -> Problem:
        env = self._sim.env
        settings = self._settings
        position = self._position()
        is_disrupted = position.route_is_shut.any() or (position.line_speed < 1).any()
        if not is_disrupted:
            self._last_undisrupted = env.now
        outage = max(settings.outage, env.now - self._last_undisrupted)
        return Problem(
            self._sim.model,
            position,
            settings.bucket,
            end=min(env.now + settings.horizon, env.horizon),
            allowances=Allowances(safety_time=settings.safety_time, outage=outage),
            frozen_until=self._firm_until,
        )

    def _position(self) -> twin.Position:
        """Firm orders that aren't released yet count as open supply, and their inputs as owed."""
        position = self._sim.position()
        if not self._unreleased:
            return position
        owed = position.owed.copy()
        for order in self._unreleased:
            self._add_inputs(order, owed)
        orders = pd.DataFrame(self._unreleased)
        firm = toolkit.Receipts(
            orders.index.to_numpy(),
            stock=orders.stock.to_numpy(),
            units=orders.good_units.to_numpy(),
            arrives=orders.end.to_numpy(),
            routing=orders.routing.to_numpy(),
            route=orders.route.to_numpy(),
        )
        return replace(position, owed=owed, receipts=position.receipts + firm)

    def _add_inputs(self, order: _FirmOrder, owed: np.ndarray) -> None:
        network = self._network
        if order.routing >= 0:
            needs = network.needs[network.needs.stock == order.stock]
            np.add.at(owed, needs.component_stock, needs.quantity * order.quantity)
        elif network.routes.from_stock[order.route]:
            owed[network.routes.source_stock[order.route]] += order.quantity

    def _release(self, order: _FirmOrder) -> None:
        network = self._network
        site = network.sites.site[network.stocks.site[order.stock]]
        stock = self._sim.stock(site, order.product)
        step = int(order.step) if order.step else None
        stock.order(order.good_units, order.line or order.origin, order.mode or None, step)
