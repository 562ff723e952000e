"""Finds the short days of an outage, by holding each replication against its undisturbed pair."""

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
from scenarios.statistics.estimates import Array

SHORT = 0.05
"""Of a product's daily demand."""
DEMAND_DAYS = 57
"""Daily demand is the mean expected over so many days around the day, whatever the horizon."""
CHANCE_OF_A_FALSE_SPELL = 0.0002
"""For one day, over all products."""
CLEAR_DAYS = 7
WINDOW_CELLS = 2_000_000


@dataclass(frozen=True)
class Impact:
    """What an outage does.

    Attributes:
        curve: A row for each day.
        unfilled: The extra units that missed their due moment, in each replication.
        short: By day and product, whether it is short.
    """

    curve: pd.DataFrame
    unfilled: Array
    short: Array
    suspect: Array
    """The days that may be short, were there less noise."""


def _by_week(amounts: Array) -> Array:
    """The mean of the seven days around each day. The last two axes are the day and the product."""
    so_far = np.pad(amounts, [*[(0, 0)] * (amounts.ndim - 2), (4, 3), (0, 0)]).cumsum(axis=-2)
    return np.asarray((so_far[..., 7:, :] - so_far[..., :-7, :]) / 7)


def _spells_with(days: Array, marked: Array) -> Array:
    """Of each product's runs of `days` in a row, those that hold a marked day."""
    begins = np.diff(days.astype(np.int8), axis=0, prepend=0) > 0
    spell = begins.cumsum(axis=0) + np.arange(days.shape[1]) * (len(days) + 1)
    return np.asarray(days & np.isin(spell, spell[days & marked]))


def _daily_demand(model: twin.Model, days: int) -> Array:
    """By day and product. A last, partial day has the demand of the one before."""
    around_each_day = model.expected_demand().rolling(DEMAND_DAYS, 1, center=True)
    demand = around_each_day.mean().to_numpy()
    rows = np.minimum(np.arange(days), len(demand) - 1)
    return np.asarray(demand[rows])


class Undisturbed:
    """The run that every outage is held against."""

    def __init__(self, model: twin.Model, results: Results) -> None:
        settings = model.network.settings
        self._results = results
        self._name = results.scenarios[0]
        self._products = pd.Index(model.network.products.product)
        self._reach = model.longest_lead_time()

        # Days run from midnight, though the run may start later.
        self._midnight = pd.Timestamp(settings.start.date())
        self._offset = (settings.start - self._midnight) / dt.timedelta(days=1)
        end = round(settings.horizon + self._offset, 9)
        self._days = math.ceil(end)
        self._whole_days = math.floor(end)

        demand = _daily_demand(model, self._days)
        # If all products together are short, so is one of them, though noise may hide which.
        with_total = np.column_stack([demand, demand.sum(axis=1)])
        self._allowed = SHORT * (1 + 1e-9) * with_total + 1e-9
        is_sold = demand.any(axis=0)
        self._tests_a_day = int(is_sold.sum()) + 1
        self._size = max(WINDOW_CELLS // self._allowed.size, 1)
        self._fill_rate = self._daily_fill_rate(self._name)

    def _daily_fill_rate(self, scenario: str) -> Array:
        sums = np.zeros((2, self._days))
        for window in self._results.scan("days", scenario, ["day", "due_units", "missed_units"]):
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
        missed = np.bincount(cells, units, count * self._allowed.size)
        return missed.reshape(count, *self._allowed.shape)

    def _cells(self, misses: pa.Table, first: int) -> Array:
        """The flat index of each miss under its own product, and then of each under the total."""
        product = misses["product"].combine_chunks()
        names = product.dictionary.to_pylist()
        known = self._products.get_indexer(names)
        column = known[product.indices.to_numpy()]
        replication = misses["replication"].to_numpy() - first
        row = replication * self._days + misses["day"].to_numpy()
        width = self._allowed.shape[1]
        own_cells = row * width + column
        total_cells = row * width + width - 1
        return np.append(own_cells, total_cells)

    def _extra_misses(self, scenario: str) -> Iterator[Array]:
        """What an outage adds to `_missed`, some replications at a time."""
        count = self._results.replications
        columns = ["day", "product", "units"]
        shut_windows = self._results.scan("misses", scenario, columns, self._size)
        usual_windows = self._results.scan("misses", self._name, columns, self._size)
        firsts = range(0, count, self._size)
        for first, shut, usual in zip(firsts, shut_windows, usual_windows, strict=True):
            length = min(self._size, count - first)
            yield self._missed(shut, first, length) - self._missed(usual, first, length)

    def impact(self, scenario: str) -> Impact:
        """Holds the outage of that name against the undisturbed run."""
        count = self._results.replications
        # The first axis is for single days, then for the weeks around them.
        sums = np.zeros((2, *self._allowed.shape))
        squares = np.zeros_like(sums)
        unfilled = []
        for extra in self._extra_misses(scenario):
            for span, amounts in enumerate((extra, _by_week(extra))):
                sums[span] += amounts.sum(axis=0)
                squares[span] += np.einsum("ijk,ijk->jk", amounts, amounts)
            of_all_products = extra[:, :, -1]
            unfilled.append(of_all_products.sum(axis=1))

        means = sums / count
        errors = estimates.standard_errors(sums, squares, count)
        short, suspect = self._judge(means, errors)
        daily_units = means[0, :, -1]
        margin = estimates.critical(count) * errors[0, :, -1]
        days = np.arange(self._days)
        curve = {
            "day": days,
            "date": self._midnight + pd.to_timedelta(days, "D"),
            "fill_rate": self._daily_fill_rate(scenario),
            "undisturbed_fill_rate": self._fill_rate,
            "unfilled_units": daily_units,
            "unfilled_units_low": daily_units - margin,
            "unfilled_units_high": daily_units + margin,
            "short": short.any(axis=1),
        }
        return Impact(pd.DataFrame(curve), np.concatenate(unfilled), short[:, :-1], suspect)

    def _judge(self, means: Array, errors: Array) -> tuple[Array, Array]:
        """The short days of each product, and the suspect days.

        Days that pass a lenient test are short if a day or week of their spell passes a strict
        one. A strict test of every day would put the first short day too late, and a lenient one
        would find it anywhere. `means` and `errors` are by the day, then by the week.
        """
        count = self._results.replications
        above = means > self._allowed
        day_above, week_above = above
        if count == 1:
            return day_above, day_above.any(axis=1)
        lenient = estimates.critical(count)
        strict = estimates.critical(count, CHANCE_OF_A_FALSE_SPELL / self._tests_a_day)
        likely = day_above & (means[0] > lenient * errors[0])
        sure_day, sure_week = above & (means > strict * errors)
        near_sure_week = _by_week(sure_week) > 0
        short = _spells_with(likely, sure_day | near_sure_week)
        total_above = day_above[:, -1] & week_above[:, -1]
        return short, likely.any(axis=1) | total_above

    def time_to_survive(self, short: Array, start: float) -> float:
        """The days from an outage's `start` to the first short day; blank if there is none."""
        if not short.any():
            return math.nan
        first_short = float(short.argmax()) - self._offset
        return max(first_short - start, 0.0)

    def recovery(self, short: Array, reopening: float) -> tuple[float, bool]:
        """The time to recover, and whether it is short again later.

        A shortage may begin only after the reopening, so none is ruled out until goods can have
        crossed the chain.
        """
        first = max(math.floor(round(reopening + self._offset, 9)), int(short.argmax()))
        if not short.any() and first + self._reach + CLEAR_DAYS > self._whole_days:
            return math.nan, False
        so_far = np.append(0, short[first : self._whole_days].cumsum())
        clear = np.flatnonzero(so_far[CLEAR_DAYS:] == so_far[:-CLEAR_DAYS])
        if not len(clear):
            return math.nan, False
        day = first + int(clear[0])
        return max(day - self._offset - reopening, 0.0), bool(short[day:].any())
