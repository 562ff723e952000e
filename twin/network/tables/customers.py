"""What customers order, and on what terms."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from twin.distributions import means
from twin.network.tables.base import Bools, Distributions, Floats, Ints, NetworkTable, Texts


class Demands(NetworkTable):
    """Random orders and the terms of all orders, in order of customer and product.

    `resampler` and the columns after it are there only if the model resamples a history.
    """

    customer: Ints
    """The site that orders."""
    product: Ints
    """What it orders."""
    key: Ints
    """The `pair` of customer and product, to `find` a row by."""
    random: Bools
    """Whether it places orders itself, or only gives the terms of listed ones."""
    interval: Distributions
    """The time between orders."""
    steady: Bools
    """Whether the interval is constant."""
    cadence: Ints
    """Is equal in the rows that order at the same moments, because they share a label."""
    paced: Bools
    """Whether a profile scales its order rate. Otherwise that scales the quantity."""
    quantity: Distributions
    """Of an order."""
    order: Texts
    """A customer's rows with one label are lines of the same orders."""
    probability: Floats
    """That the row's line is on an order."""
    consumed: Bools
    """Whether the known orders due in a week replace as much of its random demand."""
    forecasting: NDArray[np.object_]
    """The ForecastMethod by which policies expect it."""
    forecast_error: Distributions
    """A factor on what they expect."""
    rate: Floats
    """The mean units a day of its random orders as they are raised, before the profile."""
    first: Floats
    """The first order; blank is one interval after 0."""
    last: Floats
    """No order comes after this, if it is given."""
    profile: Ints
    """How it varies over time, in `Network.profiles`, or -1."""
    volume_profile: Ints
    """Likewise, but once its orders are raised to their lanes' multiples."""
    due_in: Floats
    """From an order until it is due to ship."""
    patience: Floats
    """How long after that the rest is lost."""
    deliver_in: Floats
    """From an order until it must have arrived, if that matters."""
    earliest: Floats
    """How long before it is due an order may ship; blank is any time."""
    min_life: Floats
    """The shelf life that must be left at shipping."""
    ship_complete: Bools
    """Whether an order leaves only when all its lines can."""
    priority: Floats
    """The lowest is served first, where a stock allocates by priority."""
    sourcing: Texts
    """How an order picks its routes."""
    price: Floats
    """Of a unit."""
    price_profile: Ints
    """The factor on that over time, in `Network.price_profiles`, or -1."""
    payment_terms: Floats
    """From shipping until the customer pays."""
    lost_cost: Floats
    """For a unit lost."""
    backorder_cost: Floats
    """For a unit a day overdue."""
    fine: Floats
    """For an order that isn't on time and in full."""
    fine_share: Floats
    """Likewise, as a share of the order's value."""
    resampler: NDArray[np.object_]
    """The Resampler that draws its orders from a history, or None."""
    own_profile: Ints
    """Its `profile` as it was written, without the course of that history."""
    series: Ints
    """Its series in that history."""
    series_factor: Floats
    """What that series is multiplied by."""

    @property
    def is_resampled(self) -> Bools:
        """Whether its orders are drawn from a history."""
        if "resampler" not in self.columns:
            return np.zeros(len(self), bool)
        return self.resampler.astype(bool)

    @cached_property
    def learns(self) -> Bools:
        """Whether its forecast follows what is ordered in the run."""
        return np.array([method.span > 0 for method in self.forecasting.tolist()], bool)

    @cached_property
    def has_live_forecast(self) -> Bools:
        """Whether its forecast learns, or has an error that is drawn."""
        is_drawn = [error.shape is not None for error in self.forecast_error.tolist()]
        return np.asarray(self.learns | np.array(is_drawn, bool))

    @property
    def bias(self) -> Floats:
        """The mean factor on its forecast."""
        return means(self.forecast_error)


class Orders(NetworkTable):
    """The lines of listed orders, in order of date. Those before 0 are the opening backlog."""

    date: Floats
    """When it is placed."""
    customer: Ints
    """The site that orders."""
    product: Ints
    """What it orders."""
    demand: Ints
    """The demand whose terms apply."""
    quantity: Floats
    """How many."""
    due: Floats
    """When it is due to ship, if the row says. See `due_dates`."""
    order: Texts
    """The order's reference."""
    priority: Floats
    """Its own, if the row says."""
    price: Floats
    """Of a unit, if the row says."""

    def due_dates(self, demand: Demands) -> Floats:
        """When each line is due to ship: as given, or else by the terms in `demand`."""
        by_terms = self.date + demand.due_in[self.demand]
        return np.where(np.isnan(self.due), by_terms, self.due)


class Forecasts(NetworkTable):
    """The demand that policies and planners expect, in order of customer, product and date."""

    customer: Ints
    """The site that is expected to order."""
    product: Ints
    """What it is expected to order."""
    key: Ints
    """The `pair` of customer and product."""
    demand: Ints
    """The demand that it stands in for, or -1 if there is none."""
    date: Floats
    """From when."""
    quantity: Floats
    """The total until the next row's date."""
