"""Runs replications of a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from twin.kernel import Engine, Image, codes, compile_kernel
from twin.model import Model
from twin.network import Network
from twin.simulation.accounts import Accounts, Ledger
from twin.simulation.environment import Environment
from twin.simulation.layout import lay_out
from twin.simulation.streams import digest
from twin.tables import Array


@dataclass(frozen=True)
class _Prepared:
    image: Image
    labels: dict[str, dict[str, pa.DictionaryArray]]


_prepared: WeakKeyDictionary[Model, _Prepared] = WeakKeyDictionary()


def prepare(model: Model) -> None:
    """Does the work that all of a model's replications share. Call it before starting threads."""
    compile_kernel()
    if model not in _prepared:
        _prepared[model] = _Prepared(Image(lay_out(model.network)), _labels(model.network))


@dataclass(frozen=True)
class Outcome:
    """One replication's KPIs, and their detail."""

    kpis: pd.Series
    stocks: pd.DataFrame
    lanes: pd.DataFrame
    lines: pd.DataFrame
    events: int


class Simulation:
    """One replication. `env` is its SimPy environment, to which processes of your own can be added."""

    def __init__(
        self, model: Model, seed: int = 0, replication: int = 0, *, heartbeat: Callable[[], None] = lambda: None
    ) -> None:
        """`heartbeat` is called many times a second while the kernel runs, and may raise to abandon the run."""
        prepare(model)
        self.model, self.seed, self.replication = model, seed, replication
        self._engine = engine = Engine(_prepared[model].image, digest(int(seed), int(replication)), heartbeat)
        self.env = Environment(self._engine)
        opening: list[Array] = []
        self._opening = opening
        warmed_up = self.env.event()
        warmed_up._ok, warmed_up._value = True, None
        warmed_up.callbacks.append(lambda _: opening.append(engine.snapshot()))
        self.env.schedule_at(warmed_up, int(self._engine.clock["warmup"]), codes.Phase.OPENING, priority=-2)

    def run(self) -> Outcome:
        """Runs what is left of the horizon."""
        accounts = Accounts(self.model.network, _prepared[self.model].image, [self._close()])
        frames = {name: rows.to_pandas() for name, rows in _as_arrow(self.model, accounts, [self.replication]).items()}
        frames = {name: frame.drop(columns="replication") for name, frame in frames.items()}
        return Outcome(kpis=frames.pop("kpis").iloc[0].rename(None), events=int(accounts.events[0]), **frames)

    def _close(self) -> Ledger:
        self.env.run()
        return Ledger(self._opening[0], self._engine.snapshot())


def replicate(
    model: Model, replications: Iterable[int], seed: int = 0, heartbeat: Callable[[], None] = lambda: None
) -> dict[str, pa.Table]:
    """The KPIs and detail of the numbered replications, run one after another on this thread."""
    numbers = list(replications)
    ledgers = [Simulation(model, seed, number, heartbeat=heartbeat)._close() for number in numbers]
    return _as_arrow(model, Accounts(model.network, _prepared[model].image, ledgers), numbers)


def _labels(network: Network) -> dict[str, dict[str, pa.DictionaryArray]]:
    sites, products = network.sites.site, network.products.product
    stocks, lanes, lines = network.stocks, network.lanes, network.lines
    labels = {
        "kpis": {},
        "stocks": {"site": sites[stocks.site], "product": products[stocks.product]},
        "lanes": {"origin": sites[lanes.origin], "destination": sites[lanes.destination], "mode": lanes.mode},
        "lines": {"line": lines.line, "site": sites[lines.site]},
    }
    return {
        name: {label: pa.array(names, pa.string()).dictionary_encode() for label, names in columns.items()}
        for name, columns in labels.items()
    }


def _as_arrow(model: Model, accounts: Accounts, replications: list[int]) -> dict[str, pa.Table]:
    tables = {}
    for name, columns in accounts.tables().items():
        rows = next(iter(columns.values()))[0].size
        each_row = np.tile(np.arange(rows), len(replications))
        labels = {label: names.take(each_row) for label, names in _prepared[model].labels[name].items()}
        figures = {column: pa.array(values.ravel(), from_pandas=True) for column, values in columns.items()}
        tables[name] = pa.table({"replication": np.repeat(replications, rows)} | labels | figures)
    return tables
