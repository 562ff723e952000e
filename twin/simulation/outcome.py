"""The results of one replication."""

from collections.abc import Callable, Mapping
from functools import cached_property

import pandas as pd
import pyarrow as pa

from twin.options import option
from twin.simulation.reports import ON_REQUEST

Tables = Mapping[str, pa.Table]


class Outcome:
    """One replication's results, as `Simulation.run` returns them.

    Each table is a DataFrame, with the columns that a batch's results have.

    Attributes:
        kpis: A Series with a value for each KPI.
        stocks: Service, stock and holding cost, by site and product.
        lanes: Shipments, units and costs, by lane.
        lines: Machine hours, output and cost, by line.
        fleets: The vehicles in use, by fleet.
        crews: The hours worked, by crew.
        sites: The overflow of each site whose storage is limited.
        pipeline: When each row of the pipeline that has a reference was promised, and came.
        customers: Service, revenue and cost to serve, by customer and product.
        known_orders: What became of each line of an order that has a reference.
        limits: The units a day of each lane and site that has a limit on them.
        accuracy: How well each row of demand was forecast, week by week.
        bullwhip: How much the weekly orders of each tier vary, beside the demand.
        days: The daily series.
        shortages: The units that missed their due moment, by month and cause.
        misses: The same units, by day and stock.
        events: The trace, if one was kept.
        event_count: The customer orders, replenishment orders and agenda entries that were
            handled, warm-up included.
    """

    def __init__(
        self, tables: Tables, event_count: int, with_the_rest: Callable[[], Tables]
    ) -> None:
        self._tables = tables
        self._with_the_rest: Callable[[], Tables] = with_the_rest
        self.event_count = event_count

    @cached_property
    def kpis(self) -> pd.Series:
        """The value of each KPI, by name."""
        return self._frame("kpis").iloc[0].rename(None)

    def _complete(self) -> None:
        """Makes the tables that wait until they are asked for."""
        self._tables = {**self._with_the_rest(), **self._tables}
        self._with_the_rest = dict

    def __getstate__(self) -> dict[str, object]:
        self._complete()
        return vars(self)

    def _frame(self, name: str) -> pd.DataFrame:
        return self._tables[name].drop_columns("replication").to_pandas()

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name in ON_REQUEST:
            self._complete()
        if not name.startswith("_") and name in self._tables:
            return self._frame(name)
        if name == "events":
            raise AttributeError(f"There are no events without {option('trace', True)}.")
        raise AttributeError(name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *{*self._tables, *ON_REQUEST}]
