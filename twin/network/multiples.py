"""What customers' orders come to, once they are raised to their lanes' multiples."""

from dataclasses import dataclass

import numpy as np

from twin.distributions import Distribution
from twin.distributions.distribution import Curve, Steps
from twin.network.arrays import mask_of, spans, total, unroll
from twin.network.profiles import Profile
from twin.network.tables import Bools, Demands, Floats, Orders, Routes
from twin.units import rounded_up

CHANCES = (np.arange(256) + 0.5) / 256
"""A random quantity is raised at these quantiles. That adds under one multiple, even in a tail."""
MOST_FACTORS = 32
"""A random quantity is raised at so many of its profile's factors, and interpolated between."""


def _raised(units: Floats, multiple: Floats | float) -> Floats:
    """The `units`, rounded up to a `multiple`. One of 0 leaves them as they are."""
    size = np.where(multiple > 0, multiple, 1)
    return np.where(multiple > 0, rounded_up(units / size) * size, units)


def raised_orders(orders: Orders, routes: Routes) -> Orders:
    """The `orders` with the mean quantities that they come to on their usual `routes`."""
    usual = _usual(routes)
    if not usual.multiple.any():
        return orders
    route, line = unroll(*spans(usual.demand, orders.demand))
    units = orders.quantity[line]
    added = usual.share[route] * (_raised(units, usual.multiple[route]) - units)
    return orders.with_columns(quantity=orders.quantity + total(line, added, len(orders)))


def raised_demand(
    demand: Demands, routes: Routes, whole: Bools, profiles: list[Profile]
) -> Demands:
    """Raises each `rate` by what its usual `routes`' multiples add, and sets `volume_profile`.

    Where a profile scales the quantity, what is added differs from factor to factor. `profiles`
    then gains the one that the units follow. `whole` has a flag for each product.
    """
    usual = _usual(routes)
    # A draw is made whole without bias, so a whole product's multiple of 1 adds nothing.
    raises = usual.multiple > np.where(whole[usual.product], 1, 0)
    has_multiple = mask_of(usual.demand[raises], len(demand))
    rows = np.flatnonzero(has_multiple & (demand.rate > 0))
    is_resampled = demand.is_resampled
    quantiles = _Quantiles()
    growth = np.ones(len(demand))
    volume_profile = demand.profile.copy()

    known: dict[object, tuple[float, int]] = {}
    for row, first, end in zip(rows.tolist(), *spans(usual.demand, rows), strict=True):
        cell = demand.quantity[row]
        lanes = _Lanes(
            multiples=tuple(usual.multiple[first:end]),
            shares=tuple(usual.share[first:end]),
            whole=whole[demand.product[row]],
        )
        on_quantity = -1 if demand.paced[row] else demand.profile[row]
        key = (row if is_resampled[row] else cell.law, lanes, on_quantity)
        if key not in known:
            sizes = _of_history(demand, row) if is_resampled[row] else quantiles.of(cell)
            known[key] = _growth(_Order(cell.mean, *sizes, lanes), on_quantity, profiles)
        growth[row], number = known[key]
        if number >= 0:
            volume_profile[row] = number
    return demand.with_columns(rate=demand.rate * growth, volume_profile=volume_profile)


def _usual(routes: Routes) -> Routes:
    """Customers' first choices, in order of their demand."""
    return routes[routes.to_customer & routes.first_choice]


@dataclass(frozen=True)
class _Lanes:
    """The usual routes of a row of demand, and whether its product is whole."""

    multiples: tuple[float, ...]
    shares: tuple[float, ...]
    whole: bool

    def added(self, draws: Floats) -> Floats:
        """The mean units by which each draw is raised. It is first made whole, without bias."""
        if not self.whole:
            return self._added(draws)
        below, fraction = np.divmod(draws, 1)
        if_down = self._added(below)
        if_up = self._added(below + 1)
        return np.asarray(if_down + fraction * (if_up - if_down))

    def _added(self, units: Floats) -> Floats:
        added = np.zeros(units.shape)
        for multiple, share in zip(self.multiples, self.shares, strict=True):
            added += share * (_raised(units, multiple) - units)
        return added


@dataclass(frozen=True)
class _Order:
    """A row's orders: their `mean` units as drawn, some `sizes`, and the `chances` of those."""

    mean: float
    sizes: Floats
    chances: Floats
    lanes: _Lanes

    def mean_at(self, factors: Floats) -> Floats:
        """The mean units that it comes to, with each of these factors on the quantity."""
        tried = np.unique(factors[factors > 0])
        if not len(tried):
            return np.zeros(len(factors))
        if len(self.sizes) > 1 and len(tried) > MOST_FACTORS:
            tried = np.quantile(tried, np.linspace(0, 1, MOST_FACTORS))
        added = self.lanes.added(np.outer(tried, self.sizes)) @ self.chances
        return np.where(factors > 0, self.mean * factors + np.interp(factors, tried, added), 0)


def _growth(order: _Order, on_quantity: int, profiles: list[Profile]) -> tuple[float, int]:
    """The factor by which an order grows, and the profile that its units then follow, or -1."""
    plain = float(order.mean_at(np.ones(1))[0])
    if on_quantity < 0:
        return plain / order.mean, -1
    profile = profiles[on_quantity]
    profiles.append(Profile(profile.ends, order.mean_at(profile.factors) / plain))
    return plain / order.mean, len(profiles) - 1


class _Quantiles:
    """Works out each shape only once, since many cells differ only in their scale."""

    def __init__(self) -> None:
        self._standard: dict[Curve, Floats] = {}

    def of(self, cell: Distribution) -> tuple[Floats, Floats]:
        """Sizes that stand for the cell's draws, and their chances."""
        shape = cell.shape
        if shape is None:
            return np.array([cell.shift]), np.ones(1)
        if isinstance(shape, Steps):
            standard, chances = shape.outcomes()
        else:
            if shape not in self._standard:
                self._standard[shape] = shape.at(CHANCES)
            standard = self._standard[shape]
            chances = np.full(len(CHANCES), 1 / len(CHANCES))
        return (cell.shift + cell.scale * standard).clip(0), chances


def _of_history(demand: Demands, row: int) -> tuple[Floats, Floats]:
    """The sizes of a resampled row's orders, and their chances."""
    resampler = demand.resampler[row]
    series = demand.series[row]
    scale = demand.quantity[row].mean / resampler.means[series]
    sizes, counts = np.unique(resampler.sizes(series), return_counts=True)
    return scale * sizes, counts / counts.sum()
