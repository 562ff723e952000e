"""Draws a replication's resampled demand, which the kernel then takes as listed orders."""

import numpy as np

from twin.clock import ticks
from twin.kernel import SMALLEST_ORDER, Engine, concatenate, records, table
from twin.network import (
    Consumption,
    Demands,
    Network,
    Resampler,
    consumption_of,
    find,
    profile_at,
    raised,
    unroll,
)
from twin.simulation.layout import mixed, stream_keys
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
        self._probability = rows.probability
        self._is_whole = resampler.is_whole[rows.series] | network.products.whole[rows.product]
        self._multiple = _usual_multiples(network, self._numbers)
        names = network.sites.site[rows.customer], network.products.product[rows.product]
        self._keys = stream_keys("demand.quantity", *names)
        time_of_day = rows.first[0] % 1 if len(rows) else 0.0
        self._first_day = np.floor(as_days(network.settings.start) + time_of_day)
        self._placed = _order_ticks(rows, resampler.history.period, network.settings.horizon)
        self._factors = _factors(network, rows, self._placed)
        self._left = None
        if rows.consumed.any():
            self._left = _left(consumption_of(network), self._numbers, self._placed)

    def draw(self, generator: NamedGenerator) -> tuple[Array, Array, Array]:
        """Each order's tick, row of demand and units."""
        resampler = self._resampler
        picker = generator("resample", resampler.table)
        periods = resampler.pick(picker, len(self._placed), self._first_day)
        units = resampler.levelled[periods][:, self._series] * self._factors
        units = self._kept_whole(units, generator)
        if self._left is not None:
            units = self._unconsumed(units, self._left, generator)
        if (self._probability < 1).any():
            units *= self._chances(generator, "probability") < self._probability
        period, row = np.nonzero(units >= SMALLEST_ORDER)
        return self._placed[period, row], self._numbers[row], units[period, row]

    def _kept_whole(self, units: Array, generator: NamedGenerator) -> Array:
        """A whole product, or a history of whole units, stays whole: rounded by chance."""
        resampler = self._resampler
        if not self._is_whole.any():
            return units
        rounder = generator("resample", resampler.table, "rounding")
        chances = rounder.random((len(units), len(resampler.is_whole)))
        rounded = np.floor(units + chances[:, self._series])
        return np.where(self._is_whole, rounded, units)

    def _unconsumed(self, units: Array, left: Array, generator: NamedGenerator) -> Array:
        """What known orders leave is rounded by chance, since raising it would undo them."""
        size = np.where(self._multiple > 0, self._multiple, self._is_whole)
        remainder = left * raised(units, self._multiple)
        count = remainder / np.where(size > 0, size, 1)
        rounded = size * np.floor(count + self._chances(generator, "consumed"))
        return np.where(left < 1, np.where(size > 0, rounded, remainder), units)

    def _chances(self, generator: NamedGenerator, purpose: str) -> Array:
        """Even draws from 0 to 1. A row's go by its names, so other rows don't shift them."""
        source = generator("resample", self._resampler.table, purpose)
        by_period = source.bit_generator.random_raw((len(self._placed), 1))
        return mixed(self._keys, by_period) / 2.0**64


def _usual_multiples(network: Network, numbers: Array) -> Array:
    """That of the first route of each of these rows of demand."""
    routes = network.routes
    return np.asarray(routes.multiple[np.searchsorted(routes.demand, numbers)])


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


def _left(weeks: Consumption, numbers: Array, placed: Array) -> Array:
    """The share of each order that known orders leave, in the rows of these `numbers`."""
    row = find(numbers, weeks.demand)
    is_ours = row >= 0
    row = row[is_ours]
    since_first = placed[:, 0] - placed[0, 0]
    first = np.searchsorted(since_first, weeks.start[is_ours] - placed[0, row])
    end = np.searchsorted(since_first, weeks.end[is_ours] - placed[0, row])
    period, week = unroll(first, end)
    left = np.ones(placed.shape)
    left[period, row[week]] = weeks.left[is_ours][week]
    return left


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
        )
        listed = concatenate([engine["listed"], drawn])
        engine.replace("listed", listed.take(np.argsort(listed["placed"], kind="stable")))
