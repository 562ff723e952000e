"""Draws a replication's resampled demand, which the kernel then takes as listed orders."""

import numpy as np

from twin.clock import DAY
from twin.forecasting import Sampler
from twin.kernel import SMALLEST_ORDER, Engine, concatenate, records, table
from twin.network import Network, Resampler, order_factors, order_ticks
from twin.simulation.timeline import NamedGenerator
from twin.tables import Array, as_days


class _HistoryRows:
    """The rows of demand that draw on one history. Arrays are by period, then row."""

    def __init__(self, network: Network, resampler: Resampler) -> None:
        demand = network.demand
        draws_on_it = demand.resampler == resampler
        self._resampler = resampler
        self._numbers = np.flatnonzero(draws_on_it & demand.random)
        rows = demand[self._numbers]
        self._series = rows.series
        time_of_day = rows.first[0] % 1 if len(rows) else 0.0
        self._first_day = np.floor(as_days(network.settings.start) + time_of_day)
        horizon = network.settings.horizon
        self._placed = order_ticks(rows, resampler.history.period, horizon)
        self._moves = resampler.moves[rows.series]
        # A forecast's draws have their seasons already.
        profiles = np.where(self._moves, rows.own_profile, rows.profile)
        self._factors = order_factors(rows, network.profiles, profiles, self._placed, horizon)
        self._sampler = None
        if self._moves.any():
            dates = as_days(network.settings.start) + self._placed[:, self._moves] / DAY
            law, periods = resampler.law_at(dates)
            self._sampler = Sampler(law.take(periods, rows.series[self._moves]))

    def draw(self, generator: NamedGenerator) -> tuple[Array, Array, Array]:
        """Each order's tick, row of demand and units."""
        resampler = self._resampler
        picker = generator("resample", resampler.table)
        periods = resampler.pick(picker, len(self._placed), self._first_day)
        units = resampler.levelled[periods][:, self._series]
        if self._sampler:
            units[:, self._moves] = self._from_forecast(self._sampler, periods, generator)
        units = self._kept_whole(units * self._factors, generator)
        period, row = np.nonzero(units >= SMALLEST_ORDER)
        return self._placed[period, row], self._numbers[row], units[period, row]

    def _from_forecast(self, sampler: Sampler, periods: Array, generator: NamedGenerator) -> Array:
        """Each of the `periods` lends its rank in the history to the forecast's distribution."""
        below, beside = self._resampler.ranks
        series = self._series[self._moves]
        dice = generator("resample", self._resampler.table, "ranks")
        chances = dice.random((len(periods), 2, below.shape[1]))
        shares = below[periods] + beside[periods] * chances[:, 0]
        return sampler.draw(shares[:, series], chances[:, 1, series])

    def _kept_whole(self, units: Array, generator: NamedGenerator) -> Array:
        """A history of whole units stays whole, rounded up or down by chance."""
        resampler = self._resampler
        is_whole = resampler.is_whole[self._series]
        if not is_whole.any():
            return units
        rounder = generator("resample", resampler.table, "rounding")
        chances = rounder.random((len(units), len(resampler.is_whole)))
        rounded = np.floor(units + chances[:, self._series])
        return np.where(is_whole, rounded, units)


class ResampledDemand:
    """A model's rows of demand that are drawn from histories."""

    def __init__(self, network: Network) -> None:
        inputs = network.inputs if network.replay is None else ()
        resamplers = dict.fromkeys(each.resampler for each in inputs)
        self._histories = [_HistoryRows(network, each) for each in resamplers if each]

    def place(self, engine: Engine, generator: NamedGenerator) -> None:
        """Draws one replication's orders, and merges them into its listed orders."""
        if not self._histories:
            return
        draws = [history.draw(generator) for history in self._histories]
        placed, demand, units = map(np.concatenate, zip(*draws, strict=True))
        drawn = table(
            records.ListedOrder,
            len(units),
            placed=placed,
            due=placed + engine["demand"]["due_in"][demand],
            units=units,
            demand=demand,
            is_resampled=True,
        )
        listed = concatenate([engine["listed"], drawn])
        engine.replace("listed", listed.take(np.argsort(listed["placed"], kind="stable")))
