"""What lines, crews and sites can do in each bucket, and what is on its way already."""

import math
from collections.abc import Collection

import numpy as np

import twin
from optimizer.planning.allowances import Allowances
from optimizer.planning.sources import MeanRoutings
from twin import toolkit


def _open_days(network: twin.Network, calendars: Collection[int], edges: np.ndarray) -> np.ndarray:
    """For each of the calendars, its open time between each two edges."""
    days = np.zeros((len(calendars), len(edges) - 1))
    for row, calendar in enumerate(calendars):
        so_far = network.accruals[calendar].until(edges * twin.DAY)
        days[row] = np.diff(so_far)
    return days


class LineCapacity:
    """Working time, in days. The jobs that a line has already come first.

    Attributes:
        pace: The share of each line's open time that is work, after breakdowns and allowances.
        machine_days: The work that one machine of each line can do in each bucket.
        queued: The work that each line has already.
        available: The work that is left for the plan, on all of a line's machines.
        crew_days: How long each crew is at work in each bucket.
        arrivals: When each of the position's receipts comes, after outages and queues.
    """

    def __init__(
        self,
        network: twin.Network,
        position: twin.Position,
        routings: MeanRoutings,
        edges: np.ndarray,
        allowances: Allowances,
    ) -> None:
        lines = network.lines
        self.pace = _uptime(lines) * allowances.efficiency
        running = _running_days(network, position, edges, allowances.outage)
        self.machine_days = self.pace[:, None] * running
        self.crew_days = _open_days(network, network.crews.calendar, edges)

        self._is_limited = np.isfinite(lines.machines)
        machines = np.where(self._is_limited, lines.machines, 0)
        self._cumulative = (machines[:, None] * self.machine_days).cumsum(axis=1)
        self.queued = np.zeros(len(lines))
        self.arrivals = _after_outages(position, allowances.outage)
        self._queue_open_jobs(position, routings, edges)

        left = (self._cumulative - self.queued[:, None]).clip(0)
        self.available = np.diff(left, axis=1, prepend=0)
        self.available[~self._is_limited] = np.inf

    def _queue_open_jobs(
        self, position: twin.Position, routings: MeanRoutings, edges: np.ndarray
    ) -> None:
        """A job's output comes no sooner than the bucket in which its line gets through it."""
        receipts = position.receipts
        jobs = np.flatnonzero(receipts.routing >= 0)
        for job in jobs[np.argsort(receipts.arrives[jobs], kind="stable")]:
            routing = receipts.routing[job]
            line = routings.line[routing]
            if not self._is_limited[line]:
                continue
            started = receipts.units[job] / routings.good_share[routing]
            self.queued[line] += started * routings.unit_time[routing]
            bucket = np.searchsorted(self._cumulative[line], self.queued[line])
            self.arrivals[job] = max(self.arrivals[job], edges[bucket])


def _uptime(lines: toolkit.Lines) -> np.ndarray:
    repair_time = twin.means(lines.repair_time)
    time_between_failures = twin.means(lines.time_between_failures)
    # Both are blank for a line that never fails.
    repair_a_day = np.nan_to_num(repair_time / time_between_failures)
    return np.asarray(1 / (1 + repair_a_day))


def _running_days(
    network: twin.Network, position: twin.Position, edges: np.ndarray, outage: float
) -> np.ndarray:
    """Each line's open time, less what it loses while it stays as slow as it is now."""
    calendars = network.lines.calendar
    open_days = _open_days(network, calendars, edges)
    slowed_days = _open_days(network, calendars, np.minimum(edges, position.now + outage))
    lost_share = 1 - position.line_speed.clip(max=1)
    return np.asarray(open_days - slowed_days * lost_share[:, None])


def _after_outages(position: twin.Position, outage: float) -> np.ndarray:
    receipts = position.receipts
    is_held_up = toolkit.lookup(position.route_is_shut, receipts.route, False)
    earliest = position.now + np.where(is_held_up, outage, 0)
    return np.asarray(np.maximum(receipts.arrives, earliest))


def bucket_of(moments: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The one that each moment lies in; after the last, their number."""
    return np.asarray(np.searchsorted(edges, moments + 1e-9, side="right") - 1)


def scheduled_receipts(
    position: twin.Position, capacity: LineCapacity, edges: np.ndarray
) -> np.ndarray:
    """What each stock gets in each bucket from open orders and jobs, and its stock on hand."""
    receipts = position.receipts
    bucket = bucket_of(capacity.arrivals, edges)
    # The last column takes what comes after the plan's end.
    arriving = np.zeros((len(position.on_hand), len(edges)))
    np.add.at(arriving, (receipts.stock, bucket), receipts.units)
    arriving[:, 0] += position.on_hand
    return arriving[:, :-1]


def site_throughput(network: twin.Network, edges: np.ndarray) -> np.ndarray:
    """The load that each site can ship in each bucket: a day's worth on each day that it opens."""
    sites = network.sites
    throughput = np.full((len(sites), len(edges) - 1), np.inf)
    for site in np.flatnonzero(np.isfinite(sites.throughput)):
        days = opening_dates(network, [sites.calendar[site]], edges)
        throughput[site] = sites.throughput[site] * days
    return throughput


def opening_dates(
    network: twin.Network, calendars: Collection[int], edges: np.ndarray
) -> np.ndarray:
    """How many dates any of the calendars opens on in each bucket, and what parts of a date."""
    first_day = math.floor(edges[0])
    last_day = math.ceil(edges[-1])
    midnights = np.arange(first_day, last_day + 1.0)
    open_time = _open_days(network, calendars, midnights).sum(axis=0)
    dates_so_far = np.append(0, np.cumsum(open_time > 0))
    by_edge: np.ndarray = np.interp(edges, midnights, dates_so_far)
    return np.diff(by_edge)
