"""Finds the short days of an outage, by holding each replication against its undisturbed twin."""

import datetime as dt
import math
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
"""Daily demand is the mean expected over so many days around the day, so that it doesn't depend on the horizon."""
CHANCE_OF_A_FALSE_SPELL = 0.0002
"""For one day, over all products."""
CLEAR_DAYS = 7
WINDOW_CELLS = 2_000_000


@dataclass(frozen=True)
class Impact:
    """`curve` has a row for each day, `unfilled` a value for each replication, and `short` is by day and product."""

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


class Undisturbed:
    """The run that every outage is held against."""

    def __init__(self, model: twin.Model, results: Results) -> None:
        self._results, self._name, settings = results, results.scenarios[0], model.network.settings
        self._products = pd.Index(model.network.products.product)
        self._midnight = pd.Timestamp(settings.start.date())
        self._offset = (settings.start - self._midnight) / dt.timedelta(days=1)
        self._days = math.ceil(round(settings.horizon + self._offset, 9))
        self._whole_days = math.floor(round(settings.horizon + self._offset, 9))
        demand = model.expected_demand().rolling(DEMAND_DAYS, 1, center=True).mean().to_numpy()
        demand = demand[np.minimum(np.arange(self._days), len(demand) - 1)]
        # If all products together are short, so is one of them, though noise may hide which.
        self._allowed = SHORT * (1 + 1e-9) * np.column_stack([demand, demand.sum(axis=1)]) + 1e-9
        self._sold = int(demand.any(axis=0).sum()) + 1
        self._size = max(WINDOW_CELLS // self._allowed.size, 1)
        self._reach = model.longest_lead_time()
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
        product = misses["product"].combine_chunks()
        places = self._products.get_indexer(product.dictionary.to_pylist())[
            product.indices.to_numpy()
        ]
        row = (misses["replication"].to_numpy() - first) * self._days + misses["day"].to_numpy()
        units, width = misses["units"].to_numpy(), self._allowed.shape[1]
        cells = np.append(row * width + places, row * width + width - 1)
        return np.bincount(cells, np.tile(units, 2), count * self._allowed.size).reshape(
            count, *self._allowed.shape
        )

    def impact(self, scenario: str) -> Impact:
        results, count, unfilled = self._results, self._results.replications, []
        sums, squares = np.zeros((2, 2, *self._allowed.shape))
        columns = ["day", "product", "units"]
        windows = (
            results.scan("misses", name, columns, self._size) for name in (scenario, self._name)
        )
        for first, shut, undisturbed in zip(range(0, count, self._size), *windows, strict=True):
            length = min(self._size, count - first)
            extra = self._missed(shut, first, length) - self._missed(undisturbed, first, length)
            for place, amounts in enumerate((extra, _by_week(extra))):
                sums[place] += amounts.sum(axis=0)
                squares[place] += np.einsum("ijk,ijk->jk", amounts, amounts)
            unfilled.append(extra[:, :, -1].sum(axis=1))
        means, errors = sums / count, estimates.standard_errors(sums, squares, count)
        short, suspect = self._judge(means, errors)
        mean, margin = means[0], estimates.critical(count) * errors[0, :, -1]
        curve = {
            "day": np.arange(self._days),
            "date": self._midnight + pd.to_timedelta(np.arange(self._days), "D"),
            "fill_rate": self._daily_fill_rate(scenario),
            "undisturbed_fill_rate": self._fill_rate,
            "unfilled_units": mean[:, -1],
            "unfilled_units_low": mean[:, -1] - margin,
            "unfilled_units_high": mean[:, -1] + margin,
            "short": short.any(axis=1),
        }
        return Impact(pd.DataFrame(curve), np.concatenate(unfilled), short[:, :-1], suspect)

    def _judge(self, means: Array, errors: Array) -> tuple[Array, Array]:
        """The short days of each product, and the suspect days. `means` and `errors` are by the day, then by the week.

        Days that pass a lenient test are short if a day or week of their spell passes a strict one. A strict test of
        every day would put the first short day too late, and a lenient one would find it anywhere.
        """
        count = self._results.replications
        day_above, week_above = above = means > self._allowed
        if count == 1:
            return day_above, day_above.any(axis=1)
        likely = day_above & (means[0] > estimates.critical(count) * errors[0])
        sure_day, sure_week = above & (
            means > estimates.critical(count, CHANCE_OF_A_FALSE_SPELL / self._sold) * errors
        )
        short = _spells_with(likely, sure_day | (_by_week(sure_week) > 0))
        return short, likely.any(axis=1) | (day_above & week_above)[:, -1]

    def time_to_survive(self, short: Array, start: float) -> float:
        return max(float(short.argmax()) - self._offset - start, 0.0) if short.any() else math.nan

    def recovery(self, short: Array, reopening: float) -> tuple[float, bool]:
        """The time to recover, and whether it is short again later.

        A shortage may begin only after the reopening, so none is ruled out until goods can have crossed the chain.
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
