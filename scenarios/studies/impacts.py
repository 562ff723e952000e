"""Measures what an outage does, by holding each replication against its undisturbed pair."""

import datetime as dt
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array, Estimate
from scenarios.studies.short_days import Excess, ExtraMisses
from scenarios.studies.survival import Timeline, Times, measure_times

DEMAND_DAYS = 57
"""Daily demand is the mean expected over so many days around the day, whatever the horizon."""
WINDOW_CELLS = 500_000


@dataclass(frozen=True)
class Impact:
    """What an outage does.

    Attributes:
        times: To survive and to recover.
        unfilled: The extra units that miss their due moment.
        products_short: How many products have a short day.
        days: A row for each day: its extra `unfilled_units`, and whether it is `short`.
    """

    times: Times
    unfilled: Estimate
    products_short: int
    days: pd.DataFrame


def _daily_demand(model: twin.Model, days: int) -> Array:
    """By day and product. A last, partial day has the demand of the one before."""
    around_each_day = model.expected_demand().rolling(DEMAND_DAYS, 1, center=True)
    demand = around_each_day.mean().to_numpy()
    rows = np.minimum(np.arange(days), len(demand) - 1)
    return np.asarray(demand[rows])


def _has_noise(results: Results) -> bool:
    """Whether the replications of any scenario differ in any KPI."""
    by_kpi = (results.matrix(kpi).fillna(0) for kpi in twin.KPIS)
    samples = (column for matrix in by_kpi for column in matrix.to_numpy().T)
    return not all(map(estimates.is_constant, samples))


class Impacts:
    """Measures outages that begin on the day `start` of a model's run.

    A *pair* is the results of two scenarios: the undisturbed run, and then an outage. A single
    replication can't show noise, so `is_random` says whether the model is known to have some.
    """

    def __init__(self, model: twin.Model, start: float, *, is_random: bool) -> None:
        self._is_random = is_random
        settings = model.network.settings
        self._products = pd.Index(model.network.products.product)
        self._reach = model.longest_lead_time()

        # Days run from midnight, though the run may start later.
        self._midnight = pd.Timestamp(settings.start.date())
        offset = (settings.start - self._midnight) / dt.timedelta(days=1)
        self._shutdown = start + offset
        end = round(settings.horizon + offset, 9)
        self._days = math.ceil(end)
        self._whole_days = math.floor(end)

        demand = _daily_demand(model, self._days)
        # If all products together are short, so is one of them, though noise may hide which.
        self._demand = np.column_stack([demand, demand.sum(axis=1)])
        self._usual_fill_rates: dict[int, Array] = {}

    def measure(self, pair: Results, duration: float) -> Impact:
        """What the pair's outage does, which lasts so many days."""
        reopening = self._shutdown + duration
        timeline = Timeline(self._shutdown, reopening, self._whole_days, self._reach)
        misses = ExtraMisses(self._demand, timeline.first_day)
        unfilled = []
        for extra in self._extra_misses(pair):
            misses.add(extra)
            of_all_products = extra[:, :, -1]
            unfilled.append(of_all_products.sum(axis=1))
        short = misses.bounded() if self._is_random or _has_noise(pair) else misses.exact()
        is_ever_short = short.estimated[:, :-1].any(axis=0)
        return Impact(
            measure_times(short, timeline),
            estimates.mean(np.concatenate(unfilled)),
            int(is_ever_short.sum()),
            _units_by_day(misses.daily).assign(short=short.estimated.any(axis=1)),
        )

    def curve(self, pair: Results, impact: Impact) -> pd.DataFrame:
        """The impact's `days`, with their dates and fill rates."""
        usual, shut = pair.scenarios
        if pair.replications not in self._usual_fill_rates:
            self._usual_fill_rates[pair.replications] = self._daily_fill_rate(pair, usual)
        days = np.arange(self._days)
        service = {
            "day": days,
            "date": self._midnight + pd.to_timedelta(days, "D"),
            "fill_rate": self._daily_fill_rate(pair, shut),
            "undisturbed_fill_rate": self._usual_fill_rates[pair.replications],
        }
        return pd.DataFrame(service).join(impact.days)

    def _daily_fill_rate(self, pair: Results, scenario: str) -> Array:
        sums = np.zeros((2, self._days))
        for window in pair.scan("days", scenario, ["day", "due_units", "missed_units"]):
            day = window["day"].to_numpy()
            sums += [
                np.bincount(day, window[name].to_numpy(), self._days)
                for name in ("due_units", "missed_units")
            ]
        return np.asarray(1 - sums[1] / np.where(sums[0] > 0, sums[0], np.nan)).clip(0, 1)

    def _missed(self, misses: pa.Table, first: int, count: int) -> Array:
        """By replication, day and product, with all products together last."""
        cells = self._cells(misses, first)
        units = np.tile(misses["units"].to_numpy(), 2)
        missed = np.bincount(cells, units, count * self._demand.size)
        return missed.reshape(count, *self._demand.shape)

    def _cells(self, misses: pa.Table, first: int) -> Array:
        """The flat index of each miss under its own product, and then of each under the total."""
        product = misses["product"].combine_chunks()
        names = product.dictionary.to_pylist()
        known = self._products.get_indexer(names)
        column = known[product.indices.to_numpy()]
        replication = misses["replication"].to_numpy() - first
        row = replication * self._days + misses["day"].to_numpy()
        width = self._demand.shape[1]
        own_cells = row * width + column
        total_cells = row * width + width - 1
        return np.append(own_cells, total_cells)

    def _extra_misses(self, pair: Results) -> Iterator[Array]:
        """What the outage adds to `_missed`, some replications at a time."""
        count = pair.replications
        size = max(WINDOW_CELLS // self._demand.size, 1)
        columns = ["day", "product", "units"]
        windows = [pair.scan("misses", scenario, columns, size) for scenario in pair.scenarios]
        for first, usual, shut in zip(range(0, count, size), *windows, strict=True):
            length = min(size, count - first)
            yield self._missed(shut, first, length) - self._missed(usual, first, length)


def _units_by_day(daily: Excess) -> pd.DataFrame:
    """Of all products together."""
    units = daily.mean[:, -1]
    margin = estimates.critical(daily.count) * daily.error[:, -1]
    return pd.DataFrame(
        {
            "unfilled_units": units,
            "unfilled_units_low": units - margin,
            "unfilled_units_high": units + margin,
        }
    )
