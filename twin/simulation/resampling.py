"""Draws a replication's resampled demand, which the kernel then takes as listed orders."""

from collections.abc import Callable

import numpy as np

from twin.clock import ticks
from twin.kernel import NONE, SMALLEST_ORDER, Engine, records, table
from twin.network import FLAT, Network, Resampler
from twin.tables import Array, as_days


class _Source:
    """The rows that draw on one history. Arrays are by period, then row."""

    def __init__(self, network: Network, resampler: Resampler) -> None:
        self._resampler = resampler
        horizon = network.settings.horizon
        period = resampler.history.period
        self._numbers = np.flatnonzero(
            (network.demand.resampler == resampler) & network.demand.random
        )
        rows = self._rows = network.demand[self._numbers]
        self._first_day = np.floor(as_days(network.settings.start) + rows.first[:1].sum() % 1)
        self._placed = ticks(
            period * np.arange(horizon // period + 1)[:, None] + rows.first % period
        )
        is_open = (self._placed >= ticks(rows.first)) & (
            self._placed <= ticks(np.fmin(rows.last, horizon))
        )
        self._factors = is_open * rows.series_factor
        for number in np.unique(rows.profile):
            own = rows.profile == number
            self._factors[:, own] *= (network.profiles[number] if number >= 0 else FLAT).at(
                self._placed[:, own]
            )

    def draw(self, generator: Callable[..., np.random.Generator]) -> tuple[Array, Array, Array]:
        """Each order's tick, row of demand and units. Whole units stay whole, rounded up or down by chance."""
        resampler = self._resampler
        series = self._rows.series
        count = len(self._placed)
        periods = resampler.pick(generator("resample", resampler.table), count, self._first_day)
        units = resampler.levelled[periods][:, series] * self._factors
        if (is_whole := resampler.is_whole[series]).any():
            dice = generator("resample", resampler.table, "rounding").random(
                (count, len(resampler.is_whole))
            )
            units = np.where(is_whole, np.floor(units + dice[:, series]), units)
        period, row = np.nonzero(units >= SMALLEST_ORDER)
        return self._placed[period, row], self._numbers[row], units[period, row]


class ResampledDemand:
    def __init__(self, network: Network) -> None:
        resamplers = dict.fromkeys(
            each.resampler for each in network.inputs if network.replay is None
        )
        self._sources = [_Source(network, each) for each in resamplers if each]

    def place(self, engine: Engine, generator: Callable[..., np.random.Generator]) -> None:
        if not self._sources:
            return
        placed, demand, units = map(
            np.concatenate, zip(*(each.draw(generator) for each in self._sources), strict=True)
        )
        drawn = {
            "placed": placed,
            "due": placed + engine["demand"]["due_in"][demand],
            "units": units,
            "demand": demand,
        }
        fields = {name: np.append(engine["listed"][name], cells) for name, cells in drawn.items()}
        fields["bundle"] = np.append(engine["listed"]["bundle"], np.full(len(units), NONE))
        order = np.argsort(fields["placed"], kind="stable")
        engine.replace(
            "listed",
            table(
                records.ListedOrder,
                len(order),
                **{name: each[order] for name, each in fields.items()},
            ),
        )
