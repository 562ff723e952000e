"""The planning problem in buckets of time, from the Network and what is known at its start."""

import math
from dataclasses import dataclass, field

import numpy as np

import twin
from optimizer.planning.demand import Demand, gather_demand, gross_demand

MOST_CELLS = 2_000_000
"""Of stocks, lanes and routings, times buckets."""


@dataclass(frozen=True)
class Allowances:
    """What a plan sets aside for chance. Each is one number, or one for each stock, line or route."""

    safety_time: np.ndarray | float = 0.0
    """Days of coming demand to hold, on top of `safety_stock`."""
    buffer: np.ndarray | float = 0.0
    """Days of mean demand to hold at the end, and less before: a plan drifts from demand with the root of time."""
    efficiency: np.ndarray | float = 1.0
    """The share of a line's working time that the plan may use."""
    delay: np.ndarray | float = 0.0
    """Days added to a lane's mean lead time."""
    outage: float = 0.0
    """How much longer what is shut or slowed now is taken to stay so."""


def planned_stocks(network: twin.Network) -> np.ndarray:
    """Those whose policy is `plan`; failing that, those that are made; failing that, all that are replenished."""
    stocks = network.stocks
    choices = stocks.policy == "plan", stocks.made & stocks.replenished, stocks.replenished
    if (chosen := next((each for each in choices if each.any()), None)) is None:
        raise twin.InputError("The model has no stock to plan. Give some the policy plan.")
    return np.asarray(chosen)


def _buckets(days: np.ndarray, bucket: float) -> np.ndarray:
    return np.asarray(np.ceil(days / bucket - 1e-9).clip(0).astype(int))


@dataclass
class Problem:
    """Arrays by bucket have it as their last axis. A `lag` is the buckets from a start or an order to the goods."""

    model: twin.Model
    position: twin.Position
    bucket: float
    end: float
    allowances: Allowances = field(default_factory=Allowances)
    fill_rate: float | None = None
    frozen_until: float = 0.0
    """Nothing new starts before this."""
    given_up: frozenset[tuple[int, int]] = frozenset()
    """The classes of demand and buckets that count as wholly unfilled, for the sake of `fill_rate`."""

    def __post_init__(self) -> None:
        self.network = network = self.model.network
        count = math.ceil((self.end - self.position.now) / self.bucket - 1e-9)
        if (
            count
            * (
                len(network.stocks)
                + len(network.routings)
                + (network.routes.buyer < len(network.stocks)).sum()
            )
            > MOST_CELLS
        ):
            raise twin.InputError(
                f"{count:,} buckets are too many for a model of this size. Give a longer bucket."
            )
        self.edges = np.minimum(self.position.now + self.bucket * np.arange(count + 1), self.end)
        self.buckets, self.planned = count, planned_stocks(network)
        self.first_free = int(np.searchsorted(self.edges, self.frozen_until - 1e-9))
        self.demand: Demand = gather_demand(
            self.model, self.position, self.edges, self.fill_rate is not None
        )
        self._set_out_routings()
        self._set_out_routes()
        self.gross = gross_demand(network, self.demand, self.routes, self.routings)
        self._set_out_capacity()
        self._set_out_throughput()
        self._set_out_floors()

    def _set_out_routings(self) -> None:
        """A setup is the mean of the changeovers into the product. Unlimited machines make work a lead time."""
        network, routings, changeovers = (
            self.network,
            self.network.routings,
            self.network.changeovers,
        )
        lines = network.lines[routings.line]
        others = (
            np.maximum(np.bincount(routings.line)[routings.line] - 1, 1)
            if len(routings)
            else np.ones(0)
        )
        times = {
            name: twin.means(routings.columns[name])
            for name in ("unit_time", "batch_time", "setup_time", "yield")
        }
        setup_cost = routings.setup_cost.copy()
        for usual, given in (
            (times["setup_time"], twin.means(changeovers.time)),
            (setup_cost, changeovers.cost),
        ):
            usual += (
                np.bincount(
                    changeovers.next, np.nan_to_num(given - usual[changeovers.next]), len(routings)
                )
                / others
            )
        is_endless = np.isinf(lines.machines) & (lines.crew < 0)
        least_work = routings.min_batch * times["unit_time"]
        lead = times["setup_time"] + times["batch_time"] + least_work * (least_work > self.bucket)
        waiting = routings.hold + np.where(is_endless, lead, 0)
        hourly = 24 * lines.hourly_cost
        self.routings = routings.assign(
            **times,
            is_endless=is_endless,
            waiting=waiting,
            lag=_buckets(waiting, self.bucket),
            setup_cost=setup_cost + hourly * times["setup_time"],
            batch_cost=hourly * times["batch_time"],
            unit_cost=routings.unit_cost + hourly * times["unit_time"],
        )

    def _set_out_routes(self) -> None:
        """A stock that keeps its own policy uses its usual lanes, in any amounts."""
        network, routes, count = self.network, self.network.routes, len(self.network.stocks)
        planned = np.append(self.planned, np.zeros(len(network.demand), bool))[routes.buyer]

        def of_supply(values: np.ndarray, otherwise: float) -> np.ndarray:
            return np.asarray(np.append(np.full(count, otherwise), values)[routes.source])

        lead_time = routes.mean_lead_time + self.allowances.delay
        vehicle = np.append(network.fleets.capacity, np.inf)[routes.fleet]
        usual_load = np.where(
            np.isfinite(vehicle), vehicle, np.where(routes.min_load > 0, routes.min_load, np.inf)
        )
        by_load = (
            routes.shared
            * routes.shipment_cost
            * network.products.load[routes.product]
            / usual_load
        )
        self.routes = routes.assign(
            number=np.arange(len(routes)),
            planned=planned,
            lead_time=lead_time,
            lag=np.where(
                planned,
                _buckets(lead_time, self.bucket),
                np.round(lead_time / self.bucket).astype(int),
            ),
            good_share=of_supply(twin.means(network.supplies.columns["yield"]), 1),
            capacity=of_supply(network.supplies.capacity, np.inf),
            purchase_cost=of_supply(network.supplies.unit_cost, 0),
            unit_cost=routes.unit_cost + network.sites.handling_cost[routes.origin] + by_load,
            shipment_cost=routes.shipment_cost * planned * ~routes.shared,
            min_order=of_supply(network.supplies.min_order, 0) * planned,
            multiple=routes.multiple * planned,
            shut_for=np.where(self.position.route_is_shut, self.allowances.outage, 0),
        )[(routes.buyer < count) & routes.draws & (planned | routes.first_choice)]

    def open_days(self, calendar: int, days: np.ndarray) -> np.ndarray:
        """From time 0 to each of `days`."""
        return self.network.accruals[calendar].until(days * twin.DAY)

    def _set_out_capacity(self) -> None:
        """In machine days. The jobs that a line already has come first, and so set when their output arrives."""
        network, lines, position, receipts = (
            self.network,
            self.network.lines,
            self.position,
            self.position.receipts,
        )
        uptime = 1 / (
            1
            + np.nan_to_num(twin.means(lines.repair_time) / twin.means(lines.time_between_failures))
        )
        self.pace = uptime * self.allowances.efficiency
        back = np.minimum(self.edges, position.now + self.allowances.outage)
        hours, slowed = (
            np.array([np.diff(self.open_days(each, days)) for each in lines.calendar]).reshape(
                -1, self.buckets
            )
            for days in (self.edges, back)
        )
        self.machine_days = self.pace[:, None] * (
            hours - slowed * (1 - position.line_speed.clip(max=1))[:, None]
        )
        finite = np.isfinite(lines.machines)
        so_far = (np.where(finite, lines.machines, 0)[:, None] * self.machine_days).cumsum(axis=1)

        arrives = np.maximum(
            receipts.arrives,
            position.now
            + np.append(position.route_is_shut, False)[receipts.route] * self.allowances.outage,
        )
        queued = np.zeros(len(lines))
        for job in sorted(np.flatnonzero(receipts.routing >= 0), key=receipts.arrives.__getitem__):
            routing = receipts.routing[job]
            if finite[line := self.routings.line[routing]]:
                queued[line] += (
                    receipts.units[job]
                    / self.routings.columns["yield"][routing]
                    * self.routings.unit_time[routing]
                )
                arrives[job] = max(
                    arrives[job], self.edges[np.searchsorted(so_far[line], queued[line])]
                )
        self.queued = queued
        self.capacity = np.where(
            finite[:, None], np.diff((so_far - queued[:, None]).clip(0), axis=1, prepend=0), np.inf
        )
        self.crew_days = np.array(
            [np.diff(self.open_days(each, self.edges)) for each in network.crews.calendar]
        )
        self.arriving = np.zeros((len(network.stocks), self.buckets + 1))
        np.add.at(
            self.arriving,
            (receipts.stock, np.searchsorted(self.edges, arrives + 1e-9, side="right") - 1),
            receipts.units,
        )
        self.arriving = self.arriving[:, :-1]
        self.arriving[:, 0] += position.on_hand

    def _set_out_throughput(self) -> None:
        """A site has its day's worth on each day that it opens."""
        sites, days = (
            self.network.sites,
            np.arange(math.floor(self.edges[0]), math.ceil(self.end) + 1.0),
        )
        self.throughput = np.full((len(sites), self.buckets), np.inf)
        for site in np.flatnonzero(np.isfinite(sites.throughput)):
            opened = np.append(
                0, (np.diff(self.open_days(sites.calendar[site], days)) > 0).cumsum()
            )
            self.throughput[site] = sites.throughput[site] * np.diff(
                np.interp(self.edges, days, opened)
            )

    def _coming(self, days: np.ndarray) -> np.ndarray:
        """Each stock's gross demand in so many days after each bucket."""
        so_far = np.hstack([np.zeros((len(days), 1)), self.gross.cumsum(axis=1)])
        ahead = [
            np.interp(self.edges[1:] + each, self.edges, row)
            for each, row in zip(days, so_far, strict=True)
        ]
        return np.asarray(np.reshape(ahead, self.gross.shape) - so_far[:, 1:])

    def _set_out_floors(self) -> None:
        """The least that each stock should close with. One that the plan only feeds holds what its policy would."""
        stocks, routes, needs = self.network.stocks, self.routes, self.network.needs
        fed, inner = self.planned.copy(), routes[routes.source < len(stocks)]
        # Safety against chance goes where the plan's control of a product ends, nearest the customers.
        lanes = self.network.routes
        serves_customers = np.isin(
            stocks.stock, lanes.source[(lanes.buyer >= len(stocks)) & lanes.first_choice]
        )
        self.is_last = self.planned & (
            serves_customers | ~np.isin(stocks.stock, inner.source[inner.planned])
        )
        sources, buyers = (
            np.append(inner.source, needs.component_stock),
            np.append(inner.buyer, needs.stock),
        )
        while not fed[buyers[fed[sources]]].all():
            fed[buyers[fed[sources]]] = True
        lead_time = np.bincount(routes.buyer, routes.share * routes.lag * self.bucket, len(stocks))
        idle = lead_time + stocks.review_period / 2
        level = np.where(
            np.isnan(stocks.reorder_point),
            stocks.top_level,
            (stocks.reorder_point + stocks.top_level) / 2,
        )
        cover = np.where(stocks.policy == "days_of_cover", stocks.cover, 0)
        usual = level[:, None] + self._coming(cover) - self._coming(idle)
        safe = stocks.safety_stock[:, None] + self._coming(
            self.is_last * self.allowances.safety_time
        )
        length = self.edges[1:] - self.edges[0]
        safe += (
            (self.is_last * self.allowances.buffer * self.gross.sum(axis=1))[:, None]
            * np.sqrt(length / length[-1])
            / length[-1]
        )
        self.beyond_the_plan = (usual * ~fed[:, None]).clip(0)
        """What the stocks upstream would hold by their policies. The plan only counts on them."""
        self.floors = np.where(self.planned[:, None], safe, usual * fed[:, None]).clip(0).round(9)
