"""One replication of a model."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa
import simpy

from twin import spelling
from twin.faults import InputError
from twin.kernel import Engine, OpeningState, codes, compile_engine
from twin.model import Model
from twin.network import Position, find, pair
from twin.simulation import chain
from twin.simulation.conditions import Conditions, shape_demand
from twin.simulation.environment import Environment
from twin.simulation.layout import digest, inlets, lay_out
from twin.simulation.position import read_position
from twin.simulation.processes import ProcessFunction, active_processes
from twin.simulation.reports import Ledger, Reporter
from twin.simulation.resampling import ResampledDemand
from twin.simulation.series import group_series
from twin.simulation.signals import Signals
from twin.simulation.timeline import draw_episodes


class _Prepared:
    """What a model's replications share."""

    def __init__(self, model: Model, daily_by: tuple[str, ...]) -> None:
        series = group_series(model.network, daily_by)
        self.inlets = inlets(model)
        self.image = OpeningState(lay_out(model, series))
        self.reporter = Reporter(model.network, self.image, series, self.inlets)
        self.resampled = ResampledDemand(model.network)
        self.trace_rows = 10_000


_prepared: WeakKeyDictionary[Model, dict[tuple[str, ...], _Prepared]] = WeakKeyDictionary()


def _prepare(model: Model, daily_by: str | Sequence[str]) -> _Prepared:
    by = (daily_by,) if isinstance(daily_by, str) else tuple(daily_by)
    ready = _prepared.setdefault(model, {})
    if by not in ready:
        compile_engine()
        ready[by] = _Prepared(model, by)
    return ready[by]


def prepare(
    model: Model,
    daily_by: str | Sequence[str] = (),
    processes: Mapping[str, ProcessFunction] | None = None,
) -> dict[str, partial[Any]]:
    """Does the work that a model's replications share, ahead of any threads. Returns the processes that will run."""
    _prepare(model, daily_by)
    return active_processes(model, processes or {})


class Outcome:
    """One replication's results: `kpis`, and each table of the results as a DataFrame of the same name."""

    def __init__(self, tables: Mapping[str, pa.Table], event_count: int) -> None:
        self._tables = tables
        self.event_count = event_count
        """Customer orders, replenishment orders and agenda entries, warm-up included."""

    @cached_property
    def kpis(self) -> pd.Series:
        return self.__getattr__("kpis").iloc[0].rename(None)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in self._tables:
            raise AttributeError(
                "There are no events without trace=True." if name == "events" else name
            )
        return self._tables[name].drop_columns("replication").to_pandas()

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._tables]


class Simulation:
    """One replication. `env` is its SimPy environment, to which processes of your own can be added.

    `daily_by` names the columns of sites and products that split the daily series. `processes` gives functions for the
    names that scenarios use. `heartbeat` is called many times a second, and may raise to abandon the run.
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
        self._engine = engine = Engine(
            self._shared.image, digest(self.seed, self.replication), heartbeat
        )
        self._generators: dict[str, np.random.Generator] = {}
        episodes = draw_episodes(model.disruptions, int(engine.clock["horizon"]), self._generator)
        self._shared.resampled.place(engine, self._generator)
        shape_demand(engine, model.network, episodes)
        if trace:
            engine.keep_trace(self._shared.trace_rows)
        engine.execute()

        self.env = Environment(engine)
        self._opening = opening = [engine.snapshot()] if model.network.settings.warmup == 0 else []
        if not opening:
            warmed_up = self.env.at(engine.clock["warmup"], codes.Phase.OPENING, priority=-2)
            warmed_up.callbacks.append(lambda _: opening.append(engine.snapshot()))
        if episodes:
            self._conditions.disrupt(episodes)
        if len(model.network.later_policies):
            self.env.process(self._conditions.follow_dated_policies())
        if processes or model.applied.processes or model.applied.playbooks:
            for name, function in active_processes(model, processes or {}).items():
                if not hasattr(steps := function(self), "throw"):
                    raise InputError(
                        f"The process {name!r} never yields. Write it as a SimPy generator."
                    )
                self.env.process(steps)

    @cached_property
    def _conditions(self) -> Conditions:
        return Conditions(self.env, self.model.network, self._shared.inlets)

    @cached_property
    def _signals(self) -> Signals:
        return Signals(self.env, self._conditions)

    def _generator(self, *names: str) -> np.random.Generator:
        return np.random.default_rng(digest(self.seed, self.replication, *names))

    def random(self, name: str) -> np.random.Generator:
        """A stream of your own, keyed by the seed, the replication and the name, and so shared between scenarios."""
        if name not in self._generators:
            self._generators[name] = self._generator("process", name)
        return self._generators[name]

    def _number(self, table: str, name: str) -> int:
        names = self.model.network.selectors.names[table]
        place = int(np.searchsorted(names, name))
        if place == len(names) or names[place] != name:
            raise InputError(
                f"{name!r} is not in {table}. {spelling.suggest(name, names.tolist(), 'Check the name.')}"
            )
        return place

    def site(self, name: str) -> Any:
        """A Supplier, Factory, Warehouse or Customer."""
        number = self._number("sites", name)
        return chain.SITE_KINDS[self.model.network.sites.kind[number]](self, number, name)

    def sites(self, selector: str = "*") -> list[Any]:
        network = self.model.network
        return [
            self.site(name)
            for name in network.sites.site[network.selectors.pick("sites", selector)]
        ]

    def stock(self, site: str, product: str) -> chain.Stock:
        key = pair(
            np.array([self._number("sites", site)]), np.array([self._number("products", product)])
        )
        if (number := find(self.model.network.stocks.key, key)[0]) < 0:
            raise InputError(
                f"{site} doesn't stock {product}. Give it an inventory row that names both."
            )
        return chain.Stock(self, number, f"{product} at {site}")

    def stocks(self, sites: str = "*", products: str = "*") -> list[chain.Stock]:
        """Those that two selectors pick."""
        network = self.model.network
        pick = self.model.network.selectors.pick
        chosen = network.stocks[
            pick("sites", sites)[network.stocks.site]
            & pick("products", products)[network.stocks.product]
        ]
        return [
            self.stock(network.sites.site[site], network.products.product[product])
            for _, site, product in chosen.each("site", "product")
        ]

    def line(self, name: str, site: str | None = None) -> chain.Line:
        lines = self.model.network.lines
        found = (lines.line == name) & (site is None or lines.site == self._number("sites", site))
        return chain.Line(self, _only(found, f"line {name}", "site"), name)

    def lane(self, origin: str, destination: str, mode: str | None = None) -> chain.Lane:
        lanes = self.model.network.lanes
        name = f"{origin}>{destination}"
        found = (lanes.origin == self._number("sites", origin)) & (
            lanes.destination == self._number("sites", destination)
        )
        return chain.Lane(
            self, _only(found & (mode is None or lanes.mode == mode), f"lane {name}", "mode"), name
        )

    def disrupt(self, target: str, factor: float, duration: float) -> simpy.Process:
        """Multiplies a capacity from now on. `target` is written as in the disruptions table."""
        return chain.Targeted(self, target).disrupt(factor, duration)

    def position(self) -> Position:
        """What a planner may know now."""
        return read_position(self._engine, self.model.network, self.env.now)

    def run(self) -> Outcome:
        """Runs what is left of the horizon."""
        return Outcome(
            self._shared.reporter.tables([self._close()]), int(self._engine.clock["events"])
        )

    def _close(self) -> Ledger:
        self.env.run()
        engine = self._engine
        closing = self._engine.snapshot()
        entries = None
        if engine.clock["tracing"]:
            entries = engine.trace()
            # The next replication starts with room for about as many.
            self._shared.trace_rows = int(1.1 * engine.clock["entries"])
        days, blames, misses = (
            rows.view(np.uint8).copy().view(rows.dtype)
            for rows in (
                engine["days"],
                *(engine[name][: engine.clock[name]] for name in ("blames", "misses")),
            )
        )
        conditions = vars(self).get("_conditions")
        surcharges, noted = (
            (conditions.surcharges, list(conditions.noted)) if conditions else ([], [])
        )
        return Ledger(
            self.replication,
            self._opening[0],
            closing,
            days,
            blames,
            misses,
            entries,
            surcharges,
            noted,
        )


def _only(found: Any, what: str, distinction: str) -> int:
    if found.sum() != 1:
        raise InputError(
            f"The {what} is one of several. Give its {distinction}."
            if found.any()
            else f"There is no {what} in use."
        )
    return int(found.argmax())


def replicate(
    model: Model, replications: Iterable[int], seed: int = 0, **options: Any
) -> dict[str, pa.Table]:
    """The tables of the numbered replications, run one after another on this thread. `options` are Simulation's."""
    ledgers = []
    for number in replications:
        simulation = Simulation(model, seed, number, **options)
        ledgers.append(simulation._close())
        simulation._engine.close()
    return _prepare(model, options.get("daily_by", ())).reporter.tables(ledgers)
