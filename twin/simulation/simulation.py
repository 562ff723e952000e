"""One replication of a model."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from twin.clock import ticks
from twin.faults import InputError, ModelError
from twin.kernel import Engine, OpeningState, compile_engine
from twin.kernel.codes import Phase
from twin.model import Model
from twin.options import option
from twin.simulation.arguments import as_number
from twin.simulation.chain import RunningChain
from twin.simulation.environment import Environment
from twin.simulation.layout import digest, inlets, lay_out
from twin.simulation.outcome import Outcome
from twin.simulation.pipeline import PipelineDraws
from twin.simulation.processes import ProcessFunction, active_processes
from twin.simulation.reports import ON_REQUEST, Reporter, RunLedger
from twin.simulation.resampling import ResampledDemand
from twin.simulation.series import group_series
from twin.simulation.surges import shape_demand
from twin.simulation.timeline import Episode, draw_episodes
from twin.tables import Array

_BEFORE_ALL_EVENTS = -2
"""A SimPy priority ahead of URGENT."""


class _Prepared:
    """What a model's replications share."""

    def __init__(self, model: Model, daily_by: tuple[str, ...]) -> None:
        series = group_series(model.network, daily_by)
        self.inlets = inlets(model)
        self.opening = OpeningState(lay_out(model, series))
        self.reporter = Reporter(model.network, self.opening, series, self.inlets)
        self.resampled = ResampledDemand(model.network)
        self.pipeline = PipelineDraws(model.network)
        self.trace_rows = 10_000


_prepared: WeakKeyDictionary[Model, dict[tuple[str, ...], _Prepared]] = WeakKeyDictionary()


def _prepare(model: Model, daily_by: str | Sequence[str]) -> _Prepared:
    by = (daily_by,) if isinstance(daily_by, str) else tuple(daily_by)
    ready = _prepared.setdefault(model, {})
    if by not in ready:
        if model.tolerated:
            raise ModelError(model.tolerated)
        compile_engine()
        ready[by] = _Prepared(model, by)
    return ready[by]


def prepare(
    model: Model,
    daily_by: str | Sequence[str] = (),
    processes: Mapping[str, ProcessFunction] | None = None,
) -> dict[str, partial[Any]]:
    """Does the work that a model's replications share, so that threads don't each do it.

    Args:
        model: What will be simulated.
        daily_by: The columns of sites and products that will split the daily series.
        processes: The functions that will be given to `Simulation`, by name.

    Returns:
        The processes and playbooks that will run, by name, with their settings bound.

    Raises:
        InputError: If a column or a process is unknown, or a process doesn't fit its settings.
    """
    _prepare(model, daily_by)
    return active_processes(model, processes or {})


class Simulation(RunningChain):
    """One replication, in a SimPy environment to which you can add processes of your own.

    Find the chain's objects with `site`, `stock`, `line` and `lane`. Move through time with
    `env.run(until=...)` or `env.step()`, and finish with `run`.

    Args:
        model: What to simulate, with any scenario applied.
        seed: Sets all random draws, together with `replication`.
        replication: Its number. It draws as the same replication of a batch with this seed does.
        trace: Whether to keep every event, for the outcome's `events`.
        daily_by: The columns of sites and products that split the daily series, such as `site`;
            or `customer`, or `customer_` and a column of the customers.
        processes: Generator functions by name, each called with the simulation and the scenario's
            settings. One that no scenario names always runs.
        heartbeat: Called many times a second during a run. It may raise to abandon the run.

    Attributes:
        env: The SimPy environment. Time is in days, and ends at the model's horizon.
        model: As given.
        seed: As given.
        replication: As given.

    Raises:
        InputError: If a column or a process is unknown, or a process is no generator.
    """

    def __init__(
        self,
        model: Model,
        seed: int = 0,
        replication: int = 0,
        *,
        trace: bool = False,
        daily_by: str | Sequence[str] = (),
        processes: Mapping[str, ProcessFunction] | None = None,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self.model = model
        self.seed = int(seed)
        self.replication = int(replication)
        self._shared = _prepare(model, daily_by)
        self._generators: dict[str, np.random.Generator] = {}
        key = digest(self.seed, self.replication)
        self._engine = Engine(self._shared.opening, key, heartbeat)
        episodes = self._draw_ahead()
        if trace:
            self._engine.keep_trace(self._shared.trace_rows)
        self._engine.execute()

        super().__init__(Environment(self._engine), model.network, self._shared.inlets)
        self._after_warmup = _snapshot_after(self.env, model.network.settings.warmup)
        if episodes:
            self._context.conditions.disrupt(episodes)
        if len(model.network.later_policies):
            self.env.process(self._context.conditions.follow_dated_policies())
        if processes or model.applied.processes or model.applied.playbooks:
            self._start_processes(processes or {})

    def _draw_ahead(self) -> list[Episode]:
        """Draws what doesn't depend on the chain: disruptions, resampled demand, the pipeline."""
        horizon = int(self._engine.clock["horizon"])
        episodes = draw_episodes(self.model.disruptions, horizon, self._generator)
        self._shared.resampled.place(self._engine, self._generator)
        self._shared.pipeline.place(self._engine, int(self._engine.clock["key"]))
        shape_demand(self._engine, self.model.network, episodes)
        return episodes

    def _start_processes(self, given: Mapping[str, ProcessFunction]) -> None:
        for name, function in active_processes(self.model, given).items():
            steps = function(self)
            if not hasattr(steps, "throw"):
                raise InputError(
                    f"The process {name!r} never yields. Write it as a SimPy generator."
                )
            self.env.process(steps)

    def _generator(self, *names: str) -> np.random.Generator:
        return np.random.default_rng(digest(self.seed, self.replication, *names))

    def random(self, name: str) -> np.random.Generator:
        """Gives a process a random stream of its own.

        Args:
            name: Keys the stream, with the seed and the replication. So scenarios share its draws.

        Returns:
            A NumPy generator: the same one, whenever the name is.
        """
        if name not in self._generators:
            self._generators[name] = self._generator("process", name)
        return self._generators[name]

    def run(self) -> Outcome:
        """Runs what is left of the horizon.

        Returns:
            The KPIs and the other tables of results.

        Raises:
            ConservationError: If units have appeared or vanished, which is a fault in chaintwin.
        """
        reporter = self._shared.reporter
        ledger = self._close()
        tables = reporter.tables([ledger], wanted=())
        with_the_rest = partial(reporter.tables, [replace(ledger, entries=None)])
        return Outcome(tables, int(self._engine.clock["events"]), with_the_rest)

    def _close(self) -> RunLedger:
        """Runs to the horizon, and copies out what the reports need."""
        self.env.run()
        engine = self._engine
        closing = engine.snapshot()
        self._shared.opening = engine.next_opening()
        entries = None
        if engine.clock["tracing"]:
            entries = engine.trace()
            # The next replication starts with room for about as many.
            self._shared.trace_rows = int(1.1 * engine.clock["entries"])
        conditions = self._context.conditions if self._context.has_conditions else None
        return RunLedger(
            replication=self.replication,
            opening=self._after_warmup[0],
            closing=closing,
            days=_copy(engine["days"]),
            blames=_copy(engine["blames"][: engine.clock["blames"]]),
            misses=_copy(engine["misses"][: engine.clock["misses"]]),
            weekly=engine["weekly"].copy(),
            entries=entries,
            surcharges=conditions.surcharges if conditions else [],
            disruptions=list(conditions.trace_numbers) if conditions else [],
        )


def _snapshot_after(env: Environment, warmup: float) -> list[Array]:
    """A list that gets the kernel's counters at the end of the warm-up."""
    engine = env.engine
    if warmup == 0:
        return [engine.snapshot()]
    snapshots: list[Array] = []
    warmed_up = env.at(engine.clock["warmup"], Phase.OPENING, priority=_BEFORE_ALL_EVENTS)
    warmed_up.callbacks.append(lambda _: snapshots.append(engine.snapshot()))
    return snapshots


def _copy(rows: Array) -> Array:
    """Copies as bytes, which is many times faster than NumPy's copy field by field."""
    return rows.view(np.uint8).copy().view(rows.dtype)


def replicate(
    model: Model,
    replications: Iterable[int],
    seed: int = 0,
    *,
    wanted: Collection[str] = ON_REQUEST,
    **options: Any,
) -> dict[str, pa.Table]:
    """Runs replications one after another on this thread. `scenarios.run` does whole batches.

    Args:
        model: What to simulate, with any scenario applied.
        replications: Their numbers, such as `range(10)`.
        seed: Sets all random draws, together with each replication's number.
        wanted: `customers`, `known_orders`, `limits`, `accuracy` and `bullwhip` are left out
            unless they are among these.
        **options: `trace`, `daily_by`, `processes` and `heartbeat`, as for `Simulation`.

    Returns:
        The tables that an Outcome has, by name, as Arrow tables with a column `replication`.
    """
    ledgers = []
    for number in replications:
        simulation = Simulation(model, seed, number, **options)
        ledgers.append(simulation._close())
        simulation._engine.close()
    reporter = _prepare(model, options.get("daily_by", ())).reporter
    return reporter.tables(ledgers, wanted)


def mrp_table(
    model: Model,
    site: str | None = None,
    product: str | None = None,
    *,
    day: float = 0,
    days: int | None = None,
    seed: int = 0,
    replication: int = 0,
) -> pd.DataFrame:
    """What `mrp` plans at the start, or on a later day of one replication.

    Args:
        model: What to plan, with any scenario applied.
        site: A name, a filter such as `kind=factory`, or by default all.
        product: Likewise.
        day: When to plan: after that moment's receipts, and before its orders and reviews.
        days: How many to show, up to the horizon. By default 28, or the look-ahead if longer.
        seed: Sets what has happened until that `day`, together with `replication`.
        replication: Its number.

    Returns:
        As `Simulation.mrp_table` does.

    Raises:
        InputError: If no such stock has the policy `mrp` then, or the day isn't in the run.

    Example:
        table = twin.mrp_table(model, "DC", "Soap")
        print(table[table.planned_orders > 0])
    """
    horizon = model.network.settings.horizon
    if not 0 <= as_number("day", day) < horizon:
        raise InputError(f"{option('day')} must be from 0 to before the horizon, {horizon:g}.")
    simulation = Simulation(model, seed, replication)
    simulation.env.run(until=simulation.env.at(int(ticks(day)), Phase.ORDER))
    # Nothing of that phase has happened yet.
    simulation._engine.clock["moment"] -= 1
    return simulation.mrp_table(site, product, days)
