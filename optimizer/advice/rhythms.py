"""When each stock orders, and how long an order should last."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

import twin
from optimizer.advice.capacity import Capacities
from optimizer.advice.sources import Sources
from twin import toolkit
from twin.toolkit import Floats, Ints

LONGEST_PERIOD = 366.0
LONGEST_CYCLE = 120.0
"""In days. A fixed cost never makes an order last longer."""
RATE_DAYS = 91.0
SPARE_TIME_FOR_SETUPS = 0.5
LONGEST_WHEEL = 28.0
"""In days. Setups on a busy line never make a job last longer."""


@dataclass(frozen=True)
class Rhythms:
    """An entry for each stock.

    Attributes:
        first: Its next review.
        period: The days between reviews. Advice is given at most once a day.
        rate: The good units that it is expected to need in a day.
        charge: Its part of the fixed cost of an order.
        shipment: Is equal for the stocks whose orders share that cost.
        reviews: The number of periods that an order should cover.
        cycle: The days from one order to the next, with its lots.
    """

    first: Floats
    period: Floats
    rate: Floats
    charge: Floats
    shipment: Ints
    reviews: Floats
    cycle: Floats

    @property
    def is_today(self) -> toolkit.Bools:
        """Whether it is reviewed on the model's first day."""
        return self.first < 1


def find_rhythms(model: twin.Model, sources: Sources, capacities: Capacities) -> Rhythms:
    """The cycle is that of the economic order quantity, for all that shares a fixed cost."""
    network = model.network
    stocks = network.stocks
    review_period = stocks.review_period
    in_rhythm = stocks.first_review % np.where(review_period > 0, review_period, 1)
    first = np.where(stocks.first_review < 0, in_rhythm * (review_period > 0), stocks.first_review)
    period = review_period.clip(1, LONGEST_PERIOD)
    rate = _rates(model, sources)

    fixed, shipment = _fixed_costs(network, sources)
    holding = stocks.holding_cost * rate * sources.orders
    together = toolkit.total(shipment, holding)[shipment]
    is_held_free = together <= 0
    by_rate = rate / toolkit.total(shipment, rate)[shipment].clip(1e-300)
    part = np.where(is_held_free, by_rate, holding / together.clip(1e-300))
    alone = np.bincount(shipment)[shipment] == 1
    economic = np.sqrt(2 * fixed / together.clip(1e-12)) * (rate > 0)
    wanted = np.maximum(economic.clip(max=LONGEST_CYCLE), _wheel(capacities, sources, rate))
    wanted = np.minimum(wanted, network.products.shelf_life[stocks.product] / 2)
    # Of two whole numbers of periods, the larger is the cheaper from their geometric mean on.
    reviews = np.floor(0.5 + np.sqrt(0.25 + (wanted / period) ** 2))
    reviews = np.where(stocks.policy == "on_demand", 1, reviews)

    lot = np.where(sources.least > 1, sources.least * sources.mean_yield, 0)
    lot_days = np.divide(lot, rate, out=np.zeros(len(lot)), where=rate > 0).clip(max=LONGEST_CYCLE)
    return Rhythms(
        first=first.clip(max=LONGEST_PERIOD),
        period=period,
        rate=rate,
        charge=fixed * np.where(alone, 1, part),
        shipment=shipment,
        reviews=reviews,
        cycle=np.maximum(reviews * period, lot_days),
    )


def _rates(model: twin.Model, sources: Sources) -> Floats:
    network = model.network
    routes = network.routes[network.routes.to_customer & network.routes.from_stock]
    shares = routes.share * routes.first_choice
    shape = (len(network.stocks), len(network.demand))
    served = sparse.csr_array((shares, (routes.source, routes.demand)), shape)
    days = min(RATE_DAYS, network.settings.horizon)
    direct = model.expected_due(served, np.array([0, days]))[:, 0] / days
    return sources.graph.explode(direct)


def _fixed_costs(network: twin.Network, sources: Sources) -> tuple[Floats, Ints]:
    """What an order costs whatever its size, and a number for those that pay it together."""
    count = len(network.stocks)
    routings = network.routings
    hours = 24 * (twin.means(routings.setup_time) + twin.means(routings.batch_time))
    per_job = routings.setup_cost + hours * network.lines.hourly_cost[routings.line]
    # A line that makes one thing sets up only once.
    has_others = np.bincount(routings.line)[routings.line] > 1
    makers = network.stocks.finished[routings.stock]
    setups = toolkit.total(makers, per_job * has_others * sources.jobs, count)

    tariffs = network.tariffs()
    is_moved = sources.route >= 0
    lane = toolkit.lookup(network.routes.lane, sources.route, -1)
    row = np.where(is_moved, toolkit.lookup(network.routes.row, sources.route, 0), np.arange(count))
    shipment = toolkit.groups(lane, row)
    by_lane = toolkit.lookup(tariffs.fixed_charge - tariffs.rated_per_order, sources.route, 0)
    by_rates = toolkit.total(shipment, toolkit.lookup(tariffs.rated_per_order, sources.route, 0))
    fixed = np.where(is_moved, by_lane + by_rates[shipment], setups)
    return fixed, toolkit.groups(shipment, np.where(fixed > 0, -1, np.arange(count)))


def _wheel(capacities: Capacities, sources: Sources, rate: Floats) -> Floats:
    """For each stock, the days between jobs at which its lines have time for their setups."""
    load = capacities.per_unit @ (rate / sources.mean_yield)
    setups = capacities.per_order @ (rate > 0).astype(float)
    spare = SPARE_TIME_FOR_SETUPS * (capacities.usual - load)
    days = (setups / spare.clip(1e-12)).clip(max=LONGEST_WHEEL)
    resource, stock = capacities.per_order.nonzero()
    return toolkit.greatest(stock, days[resource], len(rate))
