"""Draws a replication's resampled demand, which the kernel then takes as listed orders."""

import numpy as np

from twin.clock import ticks
from twin.kernel import SMALLEST_ORDER, Engine, concatenate, records, table
from twin.network import Demands, Network, Resampler, profile_at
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
        self._placed = _order_ticks(rows, resampler.history.period, network.settings.horizon)
        self._factors = _factors(network, rows, self._placed)

    def draw(self, generator: NamedGenerator) -> tuple[Array, Array, Array]:
        """Each order's tick, row of demand and units."""
        resampler = self._resampler
        picker = generator("resample", resampler.table)
        periods = resampler.pick(picker, len(self._placed), self._first_day)
        units = resampler.levelled[periods][:, self._series] * self._factors
        units = self._kept_whole(units, generator)
        period, row = np.nonzero(units >= SMALLEST_ORDER)
        return self._placed[period, row], self._numbers[row], units[period, row]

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


def _order_ticks(rows: Demands, period: float, horizon: float) -> Array:
    """When each row would order in each period of the run. They are the ticks of a steady row."""
    period_starts = ticks(period) * np.arange(int(horizon // period) + 1)
    return np.asarray(period_starts[:, None] + ticks(rows.first) % ticks(period))


def _factors(network: Network, rows: Demands, placed: Array) -> Array:
    """What the history is multiplied by at those ticks: 0 outside a row's `first` to `last`."""
    last = np.fmin(rows.last, network.settings.horizon)
    is_ordering = (placed >= ticks(rows.first)) & (placed <= ticks(last))
    factors = is_ordering * rows.series_factor
    for number in np.unique(rows.profile):
        follows = rows.profile == number
        factors[:, follows] *= profile_at(network.profiles, number).at(placed[:, follows])
    return factors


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
